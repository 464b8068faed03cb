#include "blas/cuda/vendor.hpp"

#include <dlfcn.h>

namespace tesela::blas {

void* open_library(Library library) {
  const std::string name =
      library == Library::cublas ? TESELA_CUBLAS_SONAME : TESELA_CUSOLVER_SONAME;
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
}

void* find_function(Library library, const std::string& name) {
  void* const handle = open_library(library);
  void* const function = handle == nullptr ? nullptr : dlsym(handle, name.c_str());
  if (function == nullptr) throw Error("cannot load " + name + ": " + dlerror());
  return function;
}

bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

void check(cudaError_t status, const char* what) {
  if (succeeded(status)) return;
  throw Error(std::string(what) + " failed: " + cudaGetErrorString(status));
}

void check(cublasStatus_t status, const char* what) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(std::string(what) + " failed with cuBLAS status " + std::to_string(status));
}

void check(cusolverStatus_t status, const char* what) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw Error(std::string(what) + " failed with cuSOLVER status " + std::to_string(status));
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "asking a GPU about itself");
  return value;
}

}  // namespace tesela::blas
