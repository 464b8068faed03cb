#pragma once

// Makes and destroys the objects of cuBLAS and cuSOLVER.

#include <memory>
#include <type_traits>

#include "blas/cuda/vendor.hpp"

namespace tesela::blas {

/// Does nothing with null.
template <class Context>
void destroy(Context* handle) try {
  if (handle == nullptr) return;
  if constexpr (std::is_same_v<Context, cublasContext>) {
    TESELA_CUBLAS(cublasDestroy_v2, handle);
  } else if constexpr (std::is_same_v<Context, cusolverDnContext>) {
    TESELA_CUSOLVER(cusolverDnDestroy, handle);
  } else {
    TESELA_CUSOLVER(cusolverDnDestroyParams, handle);
  }
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed GPU has nothing to free
}

template <class Context>
using Handle = std::unique_ptr<Context, void (*)(Context*)>;

/// On the current GPU.
template <class Context>
Handle<Context> make_handle() {
  Context* handle = nullptr;
  if constexpr (std::is_same_v<Context, cublasContext>) {
    TESELA_CUBLAS(cublasCreate_v2, &handle);
  } else if constexpr (std::is_same_v<Context, cusolverDnContext>) {
    TESELA_CUSOLVER(cusolverDnCreate, &handle);
  } else {
    TESELA_CUSOLVER(cusolverDnCreateParams, &handle);
  }
  return {handle, destroy<Context>};
}

}  // namespace tesela::blas
