#include <dlfcn.h>
#include <mpi.h>

#include <cstring>
#include <map>
#include <set>

#include "perf/bench/cluster.hpp"
#include "perf/bench/fortran_call.hpp"

namespace tesela::bench {
namespace {

/// The routines whose arguments are LAPACK's, with a descriptor for each leading dimension.
bool follows_lapack(const std::string& name) {
  static const std::set<std::string> names{
      "gemm",  "symm",  "hemm",  "syrk",  "herk",  "syr2k", "her2k", "trmm",  "trsm",
      "potrf", "potrs", "posv",  "potri", "trtri", "lauum", "trtrs", "getrf", "getrs",
      "gesv",  "geqrf", "ormqr", "unmqr", "orgqr", "ungqr", "gels"};
  return names.contains(name);
}

/// With its ranks in the same places. Made once, since each takes four of MPICH's 2048
/// communicators.
int context_for(const std::string& path, const Grid& grid) {
  static std::map<std::pair<std::string, int>, int> made;
  const std::pair key(path, grid.rows());
  if (made.contains(key)) return made[key];
  void* blacs = open_peer(path, RTLD_LOCAL);
  auto* get = reinterpret_cast<void (*)(int, int, int*)>(dlsym(blacs, "Cblacs_get"));
  auto* arrange =
      reinterpret_cast<void (*)(int*, const char*, int, int)>(dlsym(blacs, "Cblacs_gridinit"));
  if (!get || !arrange) throw Error(path + " has no BLACS");
  int context = 0;
  get(-1, 0, &context);
  arrange(&context, "Column-major", grid.rows(), grid.cols());
  return made[key] = context;
}

class ScalapackConvention : public Convention {
public:
  ScalapackConvention(int context, Distribution first)
      : context_(context), first_(std::move(first)) {}

  void pass_matrix(ForeignCall& call, const Array& matrix) override {
    const Axis& rows = matrix.distribution->rows;
    const Axis& cols = matrix.distribution->cols;
    const std::array<Index, 9> fields{1,          context_, rows.extent, cols.extent, rows.block,
                                      cols.block, 0,        0,           matrix.ld};
    call.pass(matrix.data.get());
    call.pass_by_reference(1);
    call.pass_by_reference(1);
    call.pass(descriptors_.emplace_back(fields.begin(), fields.end()).data());
  }

  /// Pivots are dealt like the first operand's rows, and tau like its columns. A pivot is the low
  /// half of ours.
  void pass_column(ForeignCall& call, const Array& column) override {
    const bool pivots = column.type == Type::index;
    whole_ = column;
    axis_ = pivots ? first_.rows : first_.cols;
    reports_ = (pivots ? first_.cols : first_.rows).position == 0;
    size_ = pivots ? sizeof(std::int32_t) : scalar_size(column.type);
    share_.resize((axis_.local_extent() + axis_.block) * size_);
    axis_.extent = column.rows;
    for (Index i = 0; i < axis_.local_extent(); ++i) {
      std::memcpy(&share_[i * size_], column.at(axis_.to_global(i), 0), size_);
    }
    call.pass(share_.data());
  }

  void collect() override {
    if (!whole_) return;
    std::memset(whole_->data.get(), 0, whole_->bytes());
    for (Index i = 0; reports_ && i < axis_.local_extent(); ++i) {
      std::memcpy(whole_->at(axis_.to_global(i), 0), &share_[i * size_], size_);
    }
    MPI_Allreduce(MPI_IN_PLACE, whole_->data.get(), static_cast<int>(whole_->bytes()), MPI_BYTE,
                  MPI_BOR, MPI_COMM_WORLD);
  }

private:
  int context_;
  Distribution first_;
  std::deque<std::vector<std::int32_t>> descriptors_;
  std::optional<Array> whole_;  ///< the pivots or tau
  std::vector<std::byte> share_;
  Axis axis_;
  std::size_t size_ = 0;  ///< of an entry of the share
  bool reports_ = false;  ///< of the ranks with the same share, one does
};

}  // namespace

Run prepare_scalapack_run(const ScalapackStack& stack, const Routine& routine,
                          const Arrays& operands) {
  const Call& call = routine.fortran.at(0);
  const std::string symbol = 'p' + fortran_symbol(call, operands.front().type);
  if (!follows_lapack(call.name)) throw Absent("the benchmark cannot call " + symbol);
  // Global symbols come before those of a library's own dependencies.
  if (!stack.blas.empty()) open_peer(stack.blas, RTLD_GLOBAL);
  const Distribution& first = *operands.front().distribution;
  const int context = context_for(stack.blacs, first.grid);
  void* function = dlsym(open_peer(stack.routines, RTLD_LOCAL), symbol.c_str());
  if (!function) throw Absent(stack.routines + " has no " + symbol);
  return prepare_fortran_run(function, call, operands,
                             std::make_unique<ScalapackConvention>(context, first));
}

}  // namespace tesela::bench
