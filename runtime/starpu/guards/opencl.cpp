// What StarPU's OpenCL driver gets in place of the functions at whose failure it would abort. The
// calls in flight fail, and the driver goes on as if the work had ended. An object that could not
// be made is null.

#include "runtime/starpu/guards/opencl.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/starpu/failures.hpp"

namespace tesela::runtime::starpu {
namespace {

bool passed(cl_int status, const char* what) {
  return status == CL_SUCCESS ||
         SharedFailures::catch_from([&] { blas::check_opencl(status, what); });
}

/// A lack of memory is not yet a failure: StarPU frees some, and tries again.
cl_int as_lack_of_memory(cl_int status) {
  if (status == CL_SUCCESS) return status;
  if (status != CL_MEM_OBJECT_ALLOCATION_FAILURE && status != CL_OUT_OF_RESOURCES &&
      status != CL_OUT_OF_HOST_MEMORY) {
    passed(status, "allocating an array on a device");
  }
  return CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

template <class Object>
cl_int release(cl_int (*function)(Object*), Object* object) {
  if (object != nullptr) function(object);
  return CL_SUCCESS;
}

}  // namespace

extern "C" {

// StarPU looks for devices with these four. It is shown one platform, with those of this process.

cl_int guarded_clGetPlatformIDs(cl_uint /*room*/, cl_platform_id* platforms, cl_uint* count) {
  *platforms = nullptr;
  *count = 1;
  return CL_SUCCESS;
}

cl_int guarded_clGetPlatformInfo(cl_platform_id /*platform*/, cl_platform_info /*which*/,
                                 size_t /*room*/, void* name, size_t* /*size*/) {
  *static_cast<char*>(name) = '\0';
  return CL_SUCCESS;
}

cl_int guarded_clGetDeviceIDs(cl_platform_id /*platform*/, cl_device_type /*type*/,
                              cl_uint /*room*/, cl_device_id* devices, cl_uint* count) {
  const auto& own = own_opencl_devices();
  std::ranges::transform(own, devices, &blas::OpenClDevice::id);
  *count = static_cast<cl_uint>(own.size());
  return CL_SUCCESS;
}

// StarPU would abort at a long name.
cl_int guarded_clGetDeviceInfo(cl_device_id device, cl_device_info which, size_t room, void* value,
                               size_t* size) {
  if (which == CL_DEVICE_NAME ||
      !passed(TESELA_OPENCL_FUNCTION(clGetDeviceInfo)(device, which, room, value, size),
              "asking a device about itself")) {
    std::memset(value, 0, room);
  }
  return CL_SUCCESS;
}

cl_context guarded_clCreateContext(const cl_context_properties* properties, cl_uint count,
                                   const cl_device_id* devices,
                                   void (*notify)(const char*, const void*, size_t, void*),
                                   void* argument, cl_int* status) {
  cl_context context = clCreateContext(properties, count, devices, notify, argument, status);
  return passed(std::exchange(*status, CL_SUCCESS), "opening a device") ? context : nullptr;
}

cl_command_queue guarded_clCreateCommandQueue(cl_context context, cl_device_id device,
                                              cl_command_queue_properties properties,
                                              cl_int* status) {
  *status = CL_SUCCESS;
  if (context == nullptr) return nullptr;
  cl_command_queue queue = clCreateCommandQueue(context, device, properties, status);
  return passed(std::exchange(*status, CL_SUCCESS), "making a queue") ? queue : nullptr;
}

cl_mem guarded_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                              cl_int* status) {
  cl_mem buffer = clCreateBuffer(context, flags, bytes, host, status);
  *status = as_lack_of_memory(*status);
  return buffer;
}

// StarPU's one blocking write has a lazy driver allocate a new buffer, which it drops on failure.
cl_int guarded_clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                    size_t offset, size_t bytes, const void* host, cl_uint count,
                                    const cl_event* after, cl_event* event) {
  const cl_int status =
      clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, host, count, after, event);
  if (status == CL_SUCCESS || blocking == CL_FALSE) return status;
  clReleaseMemObject(buffer);
  return as_lack_of_memory(status);
}

cl_int guarded_clFinish(cl_command_queue queue) {
  if (queue != nullptr) passed(clFinish(queue), "work on a device");
  return CL_SUCCESS;
}

cl_int guarded_clEnqueueMarker(cl_command_queue queue, cl_event* event) {
  if (passed(clEnqueueMarker(queue, event), "marking the end of a task")) return CL_SUCCESS;
  *event = nullptr;
  return guarded_clFinish(queue);
}

cl_int guarded_clWaitForEvents(cl_uint count, const cl_event* events) {
  passed(clWaitForEvents(count, events), "work on a device");
  return CL_SUCCESS;
}

// StarPU polls a command's status with this, and would wait for ever on a failed kernel. Only a
// wait, not a poll, makes a command's writes visible to other queues.
cl_int guarded_clGetEventInfo(cl_event event, cl_event_info which, size_t room, void* value,
                              size_t* size) {
  static auto* const ask = TESELA_OPENCL_FUNCTION(clGetEventInfo);
  cl_int& status = *static_cast<cl_int*>(value);
  if (event != nullptr) {
    const cl_int result = ask(event, which, room, value, size);
    if (result == CL_SUCCESS && status > CL_COMPLETE) return result;
    passed(result == CL_SUCCESS ? status : result, "work on a device");
    guarded_clWaitForEvents(1, &event);
  }
  status = CL_COMPLETE;
  if (size != nullptr) *size = sizeof(status);
  return CL_SUCCESS;
}

cl_int guarded_clReleaseEvent(cl_event event) { return release(clReleaseEvent, event); }

cl_int guarded_clReleaseMemObject(cl_mem buffer) { return release(clReleaseMemObject, buffer); }

cl_int guarded_clReleaseCommandQueue(cl_command_queue queue) {
  return release(clReleaseCommandQueue, queue);
}

cl_int guarded_clReleaseContext(cl_context context) { return release(clReleaseContext, context); }

}  // extern "C"

}  // namespace tesela::runtime::starpu
