#include "blas/opencl/opencl.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace tesela::blas {
namespace {

/// Zero if the device does not answer.
template <class Value>
Value property(cl_device_id device, cl_device_info which) {
  Value value{};
  return TESELA_OPENCL_FUNCTION(clGetDeviceInfo)(device, which, sizeof value, &value, nullptr) ==
                 CL_SUCCESS
             ? value
             : Value{};
}

/// From a query that takes a size, a buffer and a place for the size that is needed.
std::string text_from(const auto& query) {
  std::size_t size = 0;
  if (query(0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::string text(size, '\0');
  if (query(size, text.data(), nullptr) != CL_SUCCESS) return {};
  text.pop_back();
  return text;
}

/// The same for a list of handles.
template <class Handle>
std::vector<Handle> handles_from(const auto& query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Handle> handles(count);
  if (query(count, handles.data(), nullptr) != CL_SUCCESS) return {};
  return handles;
}

}  // namespace

void check_opencl(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  throw Error(std::string(what) + " failed with OpenCL status " + std::to_string(status));
}

std::vector<OpenClDevice> list_opencl_devices() {
  std::vector<OpenClDevice> found;
  auto* const platforms = TESELA_OPENCL_FUNCTION(clGetPlatformIDs);
  if (platforms == nullptr) return found;
  for (cl_platform_id platform : handles_from<cl_platform_id>(platforms)) {
    const auto devices = [&](cl_uint room, cl_device_id* ids, cl_uint* count) {
      return TESELA_OPENCL_FUNCTION(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, room, ids, count);
    };
    for (cl_device_id id : handles_from<cl_device_id>(devices)) {
      if (property<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_FALSE ||
          property<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE ||
          property<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) == 0)
        continue;
      const auto text_of = [&](cl_device_info which) {
        return text_from([&](std::size_t room, char* text, std::size_t* size) {
          return TESELA_OPENCL_FUNCTION(clGetDeviceInfo)(id, which, room, text, size);
        });
      };
      const std::string language = text_of(CL_DEVICE_OPENCL_C_VERSION);
      if (language.starts_with("OpenCL C 1.0") || language.starts_with("OpenCL C 1.1")) continue;
      found.push_back({id, text_of(CL_DEVICE_NAME),
                       property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                       property<cl_ulong>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                       (property<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0,
                       property<cl_bool>(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE});
    }
  }
  return found;
}

OpenCl::OpenCl(cl_context context, cl_device_id device, cl_command_queue queue)
    : context_(context), device_(device), queue_(queue) {
  // A device has a limit for each of at least three dimensions.
  using Limits = std::array<std::size_t, 16>;
  widest_group_ =
      std::clamp<std::size_t>(property<Limits>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0], 1, 128);
}

OpenCl::~OpenCl() {
  for (const auto& [name, kernel] : kernels_) clReleaseKernel(kernel);
  for (const auto& [number, program] : programs_) clReleaseProgram(program);
}

cl_program OpenCl::build(const std::string& source) const {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &status);
  check_opencl(status, "making a program");
  if (clBuildProgram(program, 1, &device_, "-cl-std=CL1.2 -w", nullptr, nullptr) == CL_SUCCESS)
    return program;
  const std::string log = text_from([&](std::size_t room, char* into, std::size_t* size) {
    return clGetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, room, into, size);
  });
  clReleaseProgram(program);
  throw Error("the OpenCL driver could not compile the kernels: " + log);
}

cl_kernel OpenCl::kernel(int program, const std::string& name, std::string (*source)()) {
  if (const auto known = kernels_.find({program, name}); known != kernels_.end())
    return known->second;
  if (!programs_.contains(program)) programs_.emplace(program, build(source()));
  cl_int status = CL_SUCCESS;
  cl_kernel made = clCreateKernel(programs_[program], name.c_str(), &status);
  check_opencl(status, "making a kernel");
  return kernels_[{program, name}] = made;
}

void OpenCl::enqueue(cl_kernel kernel, Index threads) const {
  // One size of group for every launch, since some drivers compile a kernel for each.
  std::size_t group = 0;
  check_opencl(clGetKernelWorkGroupInfo(kernel, device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof group,
                                        &group, nullptr),
               "asking about a kernel");
  group = std::bit_floor(std::min(group, widest_group_));
  const std::size_t total = (static_cast<std::size_t>(threads) + group - 1) / group * group;
  check_opencl(
      clEnqueueNDRangeKernel(queue_, kernel, 1, nullptr, &total, &group, 0, nullptr, nullptr),
      "a kernel launch");
}

}  // namespace tesela::blas
