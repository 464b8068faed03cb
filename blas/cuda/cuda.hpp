#pragma once

// Kernels on the current GPU's memory, with the contracts of blas/cpu/cpu.hpp. They queue work on
// the context's stream; only those that return a value wait for it.

#include <cstddef>
#include <type_traits>
#include <vector>

#include "blas/functors.hpp"
#include "blas/mirrored.hpp"
#include "blas/precision.hpp"
#include "blas/scratch.hpp"
#include "blas/view.hpp"

struct CUstream_st;
struct cublasContext;
struct cusolverDnContext;
struct cusolverDnParams;

namespace tesela::blas {

/// Kernel state for one thread at a time on one GPU, which must be current whenever it is used.
class Cuda {
public:
  /// Whether cuBLAS and cuSOLVER are installed. Loads them.
  static bool available();

  Cuda();
  Cuda(const Cuda&) = delete;
  Cuda& operator=(const Cuda&) = delete;
  ~Cuda();

  /// The earlier stream must be idle, since its work may use the scratch memory.
  void use(CUstream_st* stream);
  void synchronize() const;

  /// For the kernels that follow. Each task says it anew.
  void allow(Precision precision) { allowed_ = precision; }
  /// What products of this type use on this card.
  template <class T>
  [[nodiscard]] Precision precision() const {
    if (!std::is_same_v<T, Single<T>> || !has_fast_tensor_cores_) return Precision::full;
    return is_complex<T> && allowed_ == Precision::split ? Precision::tf32 : allowed_;
  }

  [[nodiscard]] CUstream_st* stream() const { return stream_; }
  ScratchStack& scratch() { return scratch_; }
  cublasContext* cublas();
  cusolverDnContext* cusolver();
  cusolverDnParams* cusolver_parameters();

private:
  CUstream_st* stream_ = nullptr;
  cublasContext* cublas_ = nullptr;
  cusolverDnContext* cusolver_ = nullptr;
  cusolverDnParams* parameters_ = nullptr;
  ScratchStack scratch_;
  bool has_fast_tensor_cores_;
  Precision allowed_ = Precision::full;
};

/// Whether a GPU's tensor cores are several times as fast as its single precision. Those cards run
/// double precision on them too.
bool has_fast_tensor_cores(int device);

/// How neighbouring threads take their index pairs.
enum class Sweep : char { down_columns, in_squares };

constexpr bool is_across(const auto& /*argument*/) { return false; }
template <class T>
bool is_across(const View<T>& view) {
  return view.transposed && view.rows > 1 && view.cols > 1;
}

/// `arguments` points to the functor's parameters, each of exactly its type.
void launch_functor(Cuda& cuda, std::size_t functor, Sweep sweep, Index rows, Index cols,
                    const void* const* arguments);

template <class Functor, class... Arguments>
void for_each(Cuda& cuda, Index rows, Index cols, const Arguments&... arguments) {
  const auto launch = [&]<class... Parameters>(void (Functor::*)(Index, Index, Parameters...)
                                                   const) {
    [&](const Parameters&... converted) {
      const void* const addresses[] = {&converted...};
      const bool across = (requires { Functor::reads_mirror; } || ... || is_across(converted));
      launch_functor(cuda, functor_index<Functor>, across ? Sweep::in_squares : Sweep::down_columns,
                     rows, cols, addresses);
    }(arguments...);
  };
  if (rows > 0 && cols > 0) launch(&Functor::operator());
}

template <class T>
void copy(Cuda& cuda, ConstView<T> a, View<T> b) {
  for_each<CopyEntry<T>>(cuda, b.rows, b.cols, a, b);
}

template <class T>
void gemm(Cuda& cuda, std::type_identity_t<T> alpha, ConstView<T> a, ConstView<T> b,
          std::type_identity_t<T> beta, View<T> c);

template <class T>
void rank_k(Cuda& cuda, Symmetry symmetry, Uplo uplo, std::type_identity_t<T> alpha, ConstView<T> a,
            std::type_identity_t<T> beta, View<T> c);

template <class T>
void rank_2k(Cuda& cuda, Symmetry symmetry, Uplo uplo, std::type_identity_t<T> alpha,
             ConstView<T> a, ConstView<T> b, std::type_identity_t<T> beta, View<T> c) {
  add_product_and_mirror<T>(cuda, symmetry, uplo, alpha, a, b, beta, c);
}

template <class T>
void trsm(Cuda& cuda, Side side, Uplo uplo, Diag diag, std::type_identity_t<T> alpha,
          ConstView<T> a, View<T> b);

template <class T>
void trmm(Cuda& cuda, Side side, Uplo uplo, Diag diag, std::type_identity_t<T> alpha,
          ConstView<T> a, View<T> b);

template <class T>
Index potrf(Cuda& cuda, Uplo uplo, View<T> a);

template <class T>
Index getrf(Cuda& cuda, View<T> a, View<Index> pivots);

template <class T>
void getrf_signed(Cuda& cuda, View<T> a);

template <class T>
void geqrf(Cuda& cuda, View<T> a, View<T> tau);

template <class T>
void laswp(Cuda& cuda, Direction direction, ConstView<Index> pivots, Index offset, View<T> a);

template <class T>
void row_norms(Cuda& cuda, Reduction reduction, ConstView<T> a, View<double> norms);

/// Waits for the stream, and copies from the GPU.
void download(Cuda& cuda, void* host, const void* device, std::size_t bytes);

template <class T>
std::vector<T> entries(Cuda& cuda, ConstView<T> a) {
  const Scratch<T> packed(cuda, a.rows, a.cols);
  copy<T>(cuda, a, packed);
  std::vector<T> found(static_cast<std::size_t>(a.rows * a.cols));
  download(cuda, found.data(), packed.data, found.size() * sizeof(T));
  return found;
}

}  // namespace tesela::blas
