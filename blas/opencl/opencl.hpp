#pragma once

// OpenCL 1.2 devices, and kernels on their memory. The OpenCL library is loaded on first use.

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS  // StarPU's markers
#include <CL/cl.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "blas/sparse.hpp"

namespace tesela::blas {

/// Null if the system's library is not installed.
void* find_opencl_function(const char* name);
#define TESELA_OPENCL_FUNCTION(name) \
  reinterpret_cast<decltype(&name)>(::tesela::blas::find_opencl_function(#name))

/// Throws an Error that names `what`, unless the status is success.
void check_opencl(cl_int status, const char* what);

struct OpenClDevice {
  cl_device_id id = nullptr;
  std::string name;
  std::size_t memory = 0;
  std::size_t largest_array = 0;  ///< in bytes
  bool is_cpu = false;
  bool shares_host_memory = false;
};

/// Those that can compile kernels in double precision. None without a library or a driver.
std::vector<OpenClDevice> list_opencl_devices();

/// Kernel state for one thread at a time on one queue, which must run its commands in order.
class OpenCl {
public:
  OpenCl(cl_context context, cl_device_id device, cl_command_queue queue);
  OpenCl(const OpenCl&) = delete;
  OpenCl& operator=(const OpenCl&) = delete;
  ~OpenCl();

  /// The kernel `name` of the program with that number, whose `source()` is compiled on first use.
  cl_kernel kernel(int program, const std::string& name, std::string (*source)());
  /// Queues a kernel for at least that many threads.
  void enqueue(cl_kernel kernel, Index threads) const;

private:
  [[nodiscard]] cl_program build(const std::string& source) const;

  cl_context context_;
  cl_device_id device_;
  cl_command_queue queue_;
  std::size_t widest_group_;
  std::map<int, cl_program> programs_;
  std::map<std::pair<int, std::string>, cl_kernel> kernels_;
};

}  // namespace tesela::blas
