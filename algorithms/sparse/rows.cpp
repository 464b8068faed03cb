#include "algorithms/sparse/rows.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <numeric>

#include "runtime/collectives.hpp"
#include "runtime/shared_loop.hpp"

namespace tesela::sparse {
namespace {

using runtime::share_loop;

std::string entry_name(Index row, Index column) {
  return "entry (" + std::to_string(row + 1) + ", " + std::to_string(column + 1) + ")";
}

constexpr const char* counting = ", counting from 1";

/// An entry whose mirror image another rank has.
struct Crossing {
  Index row;
  Index column;
  double value;
  double diagonal;
};

}  // namespace

void on_all_ranks(const Grid& grid, const std::function<void()>& step) {
  std::string refusal;
  try {
    step();
  } catch (const Unsuitable& found) {
    refusal = static_cast<char>(found.status) + std::string(found.what());
  }
  refusal = runtime::first_text(grid, refusal);
  if (!refusal.empty()) throw Unsuitable(static_cast<CgStatus>(refusal[0]), refusal.substr(1));
}

std::string exact_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

double unit_scale(double magnitude) {
  return std::ldexp(1.0, -std::clamp(std::ilogb(magnitude), -1000, 1000));
}

template <class T>
Rows<T>::Rows(const SparseMatrix<T>& given) : a_(given), rank_starts_{0} {
  if (grid().size() > 1 && !grid().network())
    throw Error("cg: a grid that is only described holds no entries");
  on_all_ranks(grid(), [&] { check_starts(); });
  for (const Index rows : runtime::gather_all<Index>(grid(), {count()}))
    rank_starts_.push_back(rank_starts_.back() + rows);
  first_ = rank_starts_[grid().rank()];
  on_all_ranks(grid(), [&] {
    if (!check_entries()) sort_rows();
    find_diagonal();
  });
  on_all_ranks(grid(), [&] { check_own_symmetry(); });
  if (grid().size() > 1) check_symmetry_between_ranks();
  choose_scale();
}

template <class T>
void Rows<T>::check_starts() const {
  if (count() < 0) throw Error("cg: the number of rows is negative");
  if (count() == 0) return;
  if (a_.starts.is_null()) throw Error("cg: the row starts are null");
  for (Index row = 0; row < count(); ++row) {
    if (a_.starts[row] < 0 || a_.starts[row + 1] < a_.starts[row])
      throw Error("cg: starts[" + std::to_string(row) + "] is negative or above the next");
  }
  if (entries() > 0 && (a_.columns.is_null() || a_.values == nullptr))
    throw Error("cg: the columns or the values are null");
}

template <class T>
bool Rows<T>::check_entries() const {
  std::atomic<bool> in_order = true;
  share_loop(count(), 1.5 * static_cast<double>(entries()), [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) {
      for (Index k = a_.starts[row], last = -1; k < a_.starts[row + 1]; last = a_.columns[k++]) {
        const Index column = a_.columns[k];
        if (column < 0 || column >= order()) {
          throw Error("cg: columns[" + std::to_string(k) + "] is " + std::to_string(column) +
                      ", but the matrix has " + std::to_string(order()) + " rows");
        }
        if (!std::isfinite(a_.values[k])) {
          throw Unsuitable(CgStatus::not_finite, entry_name(first() + row, column) + " is " +
                                                     exact_text(a_.values[k]) + counting);
        }
        if (column <= last && in_order) in_order = false;
      }
    }
  });
  return in_order;
}

template <class T>
void Rows<T>::sort_rows() {
  sorted_starts_.assign(1, 0);
  sorted_columns_.reserve(entries());
  sorted_values_.reserve(entries());
  std::vector<std::pair<Index, Index>> positions;
  for (Index row = 0; row < count(); ++row) {
    positions.clear();
    for (Index k = a_.starts[row]; k < a_.starts[row + 1]; ++k)
      positions.emplace_back(a_.columns[k], k);
    std::ranges::sort(positions);
    for (const auto& [column, k] : positions) {
      if (std::ssize(sorted_columns_) > sorted_starts_.back() && sorted_columns_.back() == column) {
        sorted_values_.back() += a_.values[k];
      } else {
        sorted_columns_.push_back(column);
        sorted_values_.push_back(a_.values[k]);
      }
    }
    sorted_starts_.push_back(std::ssize(sorted_columns_));
  }
  a_ = {count(), sorted_starts_.data(), sorted_columns_.data(), sorted_values_.data(), grid()};
  std::ignore = check_entries();  // a sum may have overflowed
}

template <class T>
void Rows<T>::find_diagonal() {
  diagonal_ = HostArray<T>(count());
  share_loop(count(), 10 * static_cast<double>(count()), [&](Index begin, Index end) {
    for (Index row = begin; row < end; ++row) diagonal_[row] = entry(row, first() + row);
  });
}

/// Assembly in another order may have rounded the two differently.
template <class T>
void Rows<T>::check_mirror(Index row, Index column, double mirror, double its_diagonal) const {
  const double value = entry(row, column);
  if (value == mirror) return;
  const double size = std::sqrt(std::abs(its_diagonal)) * std::sqrt(std::abs(diagonal_[row]));
  constexpr double rounding = 64 * std::numeric_limits<T>::epsilon();
  if (std::abs(value - mirror) <= rounding * std::max(size, std::abs(value))) return;
  throw Unsuitable(CgStatus::unsymmetric,
                   "the matrix is not symmetric: " + entry_name(column, first() + row) + " is " +
                       exact_text(mirror) + " and " + entry_name(first() + row, column) + " is " +
                       exact_text(value) + counting);
}

template <class T>
void Rows<T>::check_own_symmetry() const {
  // Looks up the mirrors of one triangle, and returns how many entries of the other it did not
  // meet.
  const auto check_triangle = [&](bool lower) {
    std::atomic<Index> unmet = 0;
    share_loop(count(), 4 * static_cast<double>(entries()), [&](Index begin, Index end) {
      Index balance = 0;
      for (Index row = begin; row < end; ++row) {
        for_each_in(row, [&](Index column, double value) {
          if (column < 0 || column >= count()) return;
          if ((column < row) != lower) {
            ++balance;
            return;
          }
          const double mirror = entry(column, first() + row);
          if (mirror != 0) --balance;
          if (mirror != value) check_mirror(column, first() + row, value, diagonal_[row]);
        });
      }
      unmet += balance;
    });
    return unmet.load();
  };
  if (check_triangle(true) > 0) check_triangle(false);
}

template <class T>
void Rows<T>::check_symmetry_between_ranks() const {
  std::vector<std::vector<Crossing>> outgoing(grid().size());
  on_all_ranks(grid(), [&] {
    for (Index row = 0; row < count(); ++row) {
      for_each_in(row, [&](Index column, double value) {
        if (column >= 0 && column < count()) return;
        const auto after = std::ranges::upper_bound(rank_starts_, first() + column);
        outgoing[after - rank_starts_.begin() - 1].push_back(
            {first() + row, first() + column, value, diagonal_[row]});
      });
    }
  });
  const std::vector<std::vector<Crossing>> incoming = runtime::all_to_all(grid(), outgoing);
  on_all_ranks(grid(), [&] {
    for (const std::vector<Crossing>& from_one : incoming) {
      for (const Crossing& theirs : from_one)
        check_mirror(theirs.column - first(), theirs.row, theirs.value, theirs.diagonal);
    }
  });
}

template <class T>
void Rows<T>::choose_scale() {
  std::vector<double> extremes;
  on_all_ranks(grid(), [&] {
    if (count() == 0) return;
    const auto [least, most] = std::ranges::minmax_element(diagonal_.span());
    extremes = {*least, *most};
    if (*least > 0) return;
    const Index row = first() + (&*least - diagonal_.data());
    throw Unsuitable(CgStatus::indefinite,
                     "the matrix is not positive definite: " + entry_name(row, row) + " is " +
                         exact_text(*least) + counting);
  });
  extremes = runtime::gather_all(grid(), extremes);
  if (extremes.empty()) return;
  const auto [least, most] = std::ranges::minmax(extremes);
  scale_ = unit_scale(std::sqrt(least) * std::sqrt(most));
}

template class Rows<float>;
template class Rows<double>;

}  // namespace tesela::sparse
