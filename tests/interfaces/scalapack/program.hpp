#pragma once

// What a ScaLAPACK program has: BLACS grids, distributed arrays and the Fortran routines.

#include <array>
#include <cstddef>
#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "tests/support/by_address.hpp"
#include "tests/support/dense.hpp"

#define DECLARE(name)                                                         \
  extern "C" void ps##name##_(), pd##name##_(), pc##name##_(), pz##name##_(); \
  constexpr tesela::test::Fortran p##name{{ps##name##_, pd##name##_, pc##name##_, pz##name##_}};

namespace tesela::test {

using Scalars = std::tuple<float, double, std::complex<float>, std::complex<double>>;

int world_rank();
/// Tasks that any rank has run. Collective over all ranks.
Index all_tasks();

/// What `pxerbla` was last told.
struct Complaint {
  std::string routine;
  int position = 0;
};
Complaint take_complaint();

class Blacs {
public:
  /// `ranks` fill the grid by columns. Collective over all ranks.
  Blacs(int height, std::vector<int> ranks);
  Blacs(const Blacs&) = delete;
  Blacs& operator=(const Blacs&) = delete;
  ~Blacs();

  [[nodiscard]] bool is_member() const { return row >= 0; }
  /// The sum over the grid's ranks.
  void sum(Entry* entries, Index count) const;

  int context = 0;
  int rows = 0;
  int cols = 0;
  int row = 0;
  int col = 0;

private:
  int members_ = 0;  ///< a communicator, as Fortran numbers it
};

/// Runs `test` on the members of some grids, and checks that tasks ran on each grid.
void on_some_grids(const std::function<void(const Blacs&)>& test);

/// How one axis of an array is dealt, and where the sub-matrix starts on it.
struct Dealing {
  int block = 8;
  int source = 0;
  int offset = 0;
};

/// A sub-matrix in a larger array, whose other entries and padding must not change.
class Distributed {
public:
  template <class T>
  static Distributed of(const Blacs& grid, const Dense& entries, Dealing rows = {},
                        Dealing cols = {}) {
    return {grid,
            entries,
            rows,
            cols,
            sizeof(T),
            [](void* to, Entry value) { *static_cast<T*>(to) = narrow<T>(value); },
            [](const void* from) { return Entry(*static_cast<const T*>(from)); }};
  }

  /// The whole sub-matrix. Collective over the grid; checks what lies around it.
  [[nodiscard]] Dense read() const;
  /// The entries of a vector that is dealt like the sub-matrix's rows (0) or columns (1). Checks
  /// that every grid column, or row, has the same.
  [[nodiscard]] std::vector<Entry> collect(int axis, int count,
                                           const std::function<Entry(int)>& local) const;

  std::vector<std::byte> data;
  int first_row;
  int first_col;
  std::array<int, 9> descriptor{};

private:
  using Store = void (*)(void*, Entry);
  using Load = Entry (*)(const void*);

  Distributed(const Blacs& grid, const Dense& entries, Dealing rows, Dealing cols,
              std::size_t element_size, Store store, Load load);
  /// Visits each local entry's offset in bytes, and its place in the sub-matrix if it has one.
  void visit(const std::function<void(std::size_t, bool, int, int)>& visitor) const;

  const Blacs* grid_;
  std::array<Index, 2> shape_;
  std::array<std::vector<int>, 2> held_;  ///< for each local index, that in the sub-matrix
  std::size_t element_size_;
  Load load_;
};

DECLARE(gemm)
DECLARE(trsm)
DECLARE(potrf)
DECLARE(potrs)
DECLARE(posv)
DECLARE(getrf)
DECLARE(getrs)
DECLARE(gesv)
DECLARE(geqrf)

}  // namespace tesela::test
#undef DECLARE
