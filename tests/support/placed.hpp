#pragma once

// Puts a test's matrices in each kind of memory that the test program offers.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include <tesela/tesela.hpp>

#include "tests/support/dense.hpp"

namespace tesela::test {

using Scalars = std::tuple<float, double, std::complex<float>, std::complex<double>>;
using Doubles = std::tuple<double, std::complex<double>>;

enum class Memory : char { host, pinned, device, grid };

struct Place {
  Memory memory = Memory::host;
  Grid grid;
  bool has_margin = true;  ///< above and left of a `Placed` matrix
};

// local.cpp or distributed.cpp defines these two.
std::vector<Place> places();
/// Joins the ranks' bytes, which are zero where another rank holds them.
void merge_shares(std::vector<std::byte>& bytes);

/// Changes settings until the end of the scope. Every call in it is made of tasks.
class WithTile {
public:
  explicit WithTile(std::optional<TileShape> tile, std::optional<Index> direct_below = 0);
  WithTile(const WithTile&) = delete;
  WithTile& operator=(const WithTile&) = delete;
  ~WithTile();

private:
  Settings before_ = settings();
};

/// Runs `body` for each place, with tiles of `tile`. It checks that GPUs ran tasks if TESELA_GPUS
/// names any.
void on_every_place(TileShape tile, const std::function<void(const Place&)>& body);
/// The same for square, tall and wide tiles, and then with default settings.
void on_every_place(const std::function<void(const Place&)>& body);

/// How a matrix is dealt to the ranks of a place.
Distribution deal(const Place& place, Index rows, Index cols);

/// An array in some place, copied in and out without Tesela's help.
class Array {
public:
  Array(const Place& place, Index rows, Index cols, std::size_t element_size, const void* entries);
  [[nodiscard]] std::vector<std::byte> read() const;
  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(memory_.get()); }
  [[nodiscard]] const Distribution& distribution() const { return distribution_; }
  [[nodiscard]] Index ld() const { return std::max<Index>(distribution_.rows.local_extent(), 1); }

private:
  void for_each_entry(
      const std::function<void(std::size_t local, std::size_t global)>& visit) const;

  Memory kind_;
  Distribution distribution_;
  std::size_t element_size_;
  std::size_t bytes_;
  std::shared_ptr<void> memory_;
};

/// Fails the test unless all bytes outside a block are as they were.
void check_frame(const std::vector<std::byte>& now, const void* before, Index ld,
                 std::size_t element_size, Index top, Index left, Index rows, Index cols);

/// A view in the midst of a larger matrix of NaN, so that it follows no tile and has padding.
template <class T>
class Placed : public Matrix<T> {
public:
  Placed(const Place& place, const Dense& values)
      : top_(place.has_margin ? 2 : 0),
        left_(place.has_margin ? 1 : 0),
        height_(values.rows() + top_ + 1 + values.cols() % 3),
        initial_(frame(values)),
        array_(place, height_, values.cols() + left_ + 1, sizeof(T), initial_.data()) {
    auto* const data = reinterpret_cast<T*>(array_.data());
    const Index width = values.cols() + left_ + 1;
    const Distribution& dealt = array_.distribution();
    const Matrix<T> whole = place.memory == Memory::grid
                                ? Matrix<T>::on_grid(place.grid, data, height_, width, array_.ld(),
                                                     {dealt.rows.block, dealt.cols.block})
                            : place.memory == Memory::device
                                ? Matrix<T>::on_device(data, height_, width, height_)
                                : Matrix<T>::on_host(data, height_, width, height_);
    Matrix<T>::operator=(whole.block(top_, left_, values.rows(), values.cols()));
  }

  /// Also checks that the padding is bit for bit as it was.
  [[nodiscard]] Dense read() const {
    const std::vector<std::byte> bytes = array_.read();
    check_frame(bytes, initial_.data(), height_, sizeof(T), top_, left_, this->rows(),
                this->cols());
    const auto* const entries = reinterpret_cast<const T*>(bytes.data());
    return {this->rows(), this->cols(),
            [&](Index i, Index j) { return entries[top_ + i + (left_ + j) * height_]; }};
  }

private:
  [[nodiscard]] std::vector<T> frame(const Dense& values) const {
    std::vector<T> entries(static_cast<std::size_t>(height_ * (values.cols() + left_ + 1)),
                           narrow<T>(nan));
    for (Index j = 0; j < values.cols(); ++j) {
      for (Index i = 0; i < values.rows(); ++i)
        entries[top_ + i + (left_ + j) * height_] = narrow<T>(values(i, j));
    }
    return entries;
  }

  Index top_;
  Index left_;
  Index height_;
  std::vector<T> initial_;
  Array array_;
};

/// The ways in which a view can show a matrix.
enum class Seen : char { plain, transposed, adjoint, conjugated };
constexpr Seen every_view[] = {Seen::plain, Seen::transposed, Seen::adjoint, Seen::conjugated};
constexpr Uplo both_triangles[] = {Uplo::lower, Uplo::upper};
constexpr Side both_sides[] = {Side::left, Side::right};

constexpr Op every_op[] = {Op::none, Op::transpose, Op::adjoint};

inline Seen any_view(Random& random) { return every_view[random.between(0, 3)]; }

inline Dense apply(Op op, const Dense& a) {
  return op == Op::none ? a : op == Op::transpose ? a.transpose() : a.adjoint();
}

/// Each is its own inverse.
template <class M>
auto apply(Seen seen, const M& a) -> decltype(a.transpose()) {
  if (seen == Seen::plain) return a;
  return seen == Seen::transposed ? a.transpose()
         : seen == Seen::adjoint  ? a.adjoint()
                                  : a.adjoint().transpose();
}

/// A matrix that is stored so that its view under `seen` shows `values`.
template <class T>
class Viewed : public Matrix<T> {
public:
  Viewed(const Place& place, const Dense& values, Seen seen)
      : seen_(seen), stored_(place, test::apply(seen, values)) {
    Matrix<T>::operator=(test::apply(seen, stored_));
  }
  [[nodiscard]] Dense read() const { return test::apply(seen_, stored_.read()); }

private:
  Seen seen_;
  Placed<T> stored_;
};

/// Pivots or tau: beside the matrix on a GPU, and otherwise on the host of every rank.
template <class T>
class Column : public Matrix<T> {
public:
  Column(const Place& place, Index rows)
      : array_({place.memory == Memory::grid ? Memory::host : place.memory, {}}, rows, 1, sizeof(T),
               std::vector<T>(rows).data()) {
    auto* const data = reinterpret_cast<T*>(array_.data());
    Matrix<T>::operator=(place.memory == Memory::device
                             ? Matrix<T>::on_device(data, rows, 1, array_.ld())
                             : Matrix<T>::on_host(data, rows, 1, array_.ld()));
  }
  [[nodiscard]] std::vector<T> read() const {
    const std::vector<std::byte> bytes = array_.read();
    const auto* const entries = reinterpret_cast<const T*>(bytes.data());
    return {entries, entries + this->rows()};
  }

private:
  Array array_;
};

/// The entries of a matrix that Tesela made.
template <class T>
Dense gathered(const Matrix<T>& a) {
  const Matrix<T> local(a.rows(), a.cols());
  copy(a, local);
  return {a.rows(), a.cols(), [&](Index i, Index j) { return local(i, j); }};
}

/// An ill-conditioned matrix, as far as the type can tell it from a singular one.
template <class T>
Dense ill_conditioned(Index rows, Index cols) {
  const EntryFunction<T> entry =
      conditioned_entries<T>(rows, cols, 0.01 / std::numeric_limits<Real<T>>::epsilon());
  return {rows, cols, [&](Index i, Index j) { return entry(i, j); }};
}

}  // namespace tesela::test
