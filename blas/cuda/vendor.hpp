#pragma once

// cuBLAS and cuSOLVER are loaded on first use: they take tenths of a second and hundreds of
// megabytes, which a process without a GPU should not pay.

#include <atomic>
#include <complex>
#include <string>
#include <tuple>
#include <type_traits>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include "blas/view.hpp"

namespace tesela::blas {

enum class Library : char { cublas, cusolver };

/// Null if the library is not installed.
void* open_library(Library library);
/// Throws if the library or the function is missing.
void* find_function(Library library, const std::string& name);

/// Clears an error, so that the application does not find it.
bool succeeded(cudaError_t status);
/// These throw an Error that names `what`, unless the status is success.
void check(cudaError_t status, const char* what);
void check(cublasStatus_t status, const char* what);
void check(cusolverStatus_t status, const char* what);

int attribute(cudaDeviceAttr which, int device);
/// False for a card older than the build's code, or one whose driver cannot compile that code.
bool has_kernels_for_current_device();

/// Frees the idle memory of the layer above, for a second try at scratch memory.
inline std::atomic<void (*)()> make_room_for_scratch = nullptr;

/// Picks among four things, in the order s, d, c, z.
template <class T, class... Four>
using ByType = std::tuple_element_t<(is_complex<T> ? 2 : 0) + (sizeof(Real<T>) == 8 ? 1 : 0),
                                    std::tuple<Four...>>;

template <class T>
constexpr char vendor_letter = is_complex<T> ? (sizeof(T) == 8 ? 'C' : 'Z')
                                             : (sizeof(T) == 4 ? 'S' : 'D');

template <class T>
constexpr cudaDataType vendor_type = is_complex<T> ? (sizeof(T) == 8 ? CUDA_C_32F : CUDA_C_64F)
                                                   : (sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F);

template <class T>
using Vendor = ByType<std::remove_const_t<T>, float, double, cuComplex, cuDoubleComplex>;

template <class T>
auto* vendor_pointer(T* data) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const Vendor<T>, Vendor<T>>*>(
      data);
}

/// A copy, because cuComplex is more strictly aligned than std::complex.
template <class T>
Vendor<T> vendor_value(T x) {
  if constexpr (is_complex<T>) {
    return {x.real(), x.imag()};
  } else {
    return x;
  }
}

inline cublasFillMode_t fill_mode(Uplo uplo) {
  return uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

}  // namespace tesela::blas

/// Calls a vendor function by name and checks its status.
#define TESELA_VENDOR_CALL(library, Function, name, what, ...)                     \
  ::tesela::blas::check(                                                           \
      [] {                                                                         \
        static void* const found =                                                 \
            ::tesela::blas::find_function(::tesela::blas::Library::library, name); \
        return reinterpret_cast<Function>(found);                                  \
      }()(__VA_ARGS__),                                                            \
      what)

#define TESELA_CUBLAS(function, ...) \
  TESELA_VENDOR_CALL(cublas, decltype(&function), #function, #function, __VA_ARGS__)

#define TESELA_CUSOLVER(function, ...) \
  TESELA_VENDOR_CALL(cusolver, decltype(&function), #function, #function, __VA_ARGS__)

#define TESELA_CUBLAS_TYPE(T, routine)                                                             \
  ::tesela::blas::ByType<T, decltype(&cublasS##routine##_v2_64),                                   \
                         decltype(&cublasD##routine##_v2_64), decltype(&cublasC##routine##_v2_64), \
                         decltype(&cublasZ##routine##_v2_64)>

/// Calls the 64-bit cuBLAS routine for the scalar type T.
#define TESELA_CUBLAS_FOR(T, routine, ...)                                                         \
  TESELA_VENDOR_CALL(cublas, TESELA_CUBLAS_TYPE(T, routine),                                       \
                     std::string("cublas") + ::tesela::blas::vendor_letter<T> + #routine "_v2_64", \
                     "cuBLAS " #routine, __VA_ARGS__)
