// A libOpenCL that passes each call on to the system's, unless a test has it fail.

#include <dlfcn.h>

#include <string_view>
#include <tuple>
#include <type_traits>

#include "blas/opencl/opencl.hpp"

extern "C" {
bool (*opencl_shim_strikes)(std::string_view function) = nullptr;
}

namespace {

void* real_function(const char* name) {
  static void* const library = dlopen(TESELA_OPENCL_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
  return dlsym(library, name);
}

template <const char* name, class Function>
struct Shim;

template <const char* name, class Result, class... Parameters>
struct Shim<name, Result(Parameters...)> {
  static Result call(Parameters... arguments) {
    static const auto real = reinterpret_cast<Result (*)(Parameters...)>(real_function(name));
    constexpr std::string_view function = name;
    if (!opencl_shim_strikes(function)) return real(arguments...);
    const std::tuple given(arguments...);
    if constexpr (function == "clGetEventInfo") {  // the command has failed
      reinterpret_cast<decltype(&clWaitForEvents)>(real_function("clWaitForEvents"))(
          1, &std::get<0>(given));
      *static_cast<cl_int*>(std::get<3>(given)) = CL_OUT_OF_RESOURCES;
      return CL_SUCCESS;
    } else if constexpr (std::is_same_v<Result, cl_int>) {
      // No work is still running when a real wait returns an error.
      if (function == "clFinish" || function == "clWaitForEvents" || function == "clFlush" ||
          function.starts_with("clRelease"))
        real(arguments...);
      return CL_OUT_OF_RESOURCES;
    } else {
      *std::get<sizeof...(Parameters) - 1>(given) = CL_OUT_OF_RESOURCES;
      return nullptr;
    }
  }
};

}  // namespace

// An indirect function spares repeating each one's parameters.
#define SHIM(function)                                         \
  constexpr char name_of_##function[] = #function;             \
  extern "C" decltype(&function) find_##function() {           \
    return Shim<name_of_##function, decltype(function)>::call; \
  }                                                            \
  decltype(function) function __attribute__((ifunc("find_" #function)));

// NOLINTBEGIN(readability-redundant-declaration)
SHIM(clBuildProgram)
SHIM(clCreateBuffer)
SHIM(clCreateCommandQueue)
SHIM(clCreateContext)
SHIM(clCreateKernel)
SHIM(clCreateProgramWithSource)
SHIM(clEnqueueMarker)
SHIM(clEnqueueNDRangeKernel)
SHIM(clEnqueueReadBuffer)
SHIM(clEnqueueWriteBuffer)
SHIM(clFinish)
SHIM(clFlush)
SHIM(clGetDeviceIDs)
SHIM(clGetDeviceInfo)
SHIM(clGetEventInfo)
SHIM(clGetKernelWorkGroupInfo)
SHIM(clGetPlatformIDs)
SHIM(clGetProgramBuildInfo)
SHIM(clReleaseCommandQueue)
SHIM(clReleaseContext)
SHIM(clReleaseEvent)
SHIM(clReleaseKernel)
SHIM(clReleaseMemObject)
SHIM(clReleaseProgram)
SHIM(clSetKernelArg)
SHIM(clWaitForEvents)
// NOLINTEND(readability-redundant-declaration)
