// Streams, events and host functions.

#include "tests/cuda_double/core/handles.hpp"
#include "tests/cuda_double/cudart/entry.hpp"

using namespace cuda_double;

namespace {

cudaError_t stream_creation(const char* function, cudaStream_t* stream, unsigned flags) {
  return runtime_call(function, cudaErrorMemoryAllocation, [&] {
    require(flags == cudaStreamDefault || flags == cudaStreamNonBlocking, "unknown flags");
    *stream = create_stream(flags == cudaStreamDefault);
  });
}

cudaError_t event_creation(const char* function, cudaEvent_t* event, unsigned flags) {
  return runtime_call(function, cudaErrorMemoryAllocation, [&] {
    require((flags & ~unsigned{cudaEventBlockingSync | cudaEventDisableTiming}) == 0,
            "unknown flags");
    *event = static_cast<cudaEvent_t>(create_handle(Kind::event));
  });
}

/// The latest recording. An event that has none counts as complete.
Ticket recording(cudaEvent_t event) { return find_handle(Kind::event, event).recorded; }

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return stream_creation(__func__, pStream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned flags) {
  return stream_creation(__func__, pStream, flags);
}

// A priority is a hint that promises no order, and one out of range is clamped.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* pStream, unsigned flags, int /*priority*/) {
  return stream_creation(__func__, pStream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return runtime_call(__func__, cudaErrorLaunchFailure, [&] { destroy_stream(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return runtime_call(__func__, cudaErrorLaunchFailure,
                      [&] { return query(find_stream(stream)) ? cudaSuccess : cudaErrorNotReady; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return runtime_call(__func__, cudaErrorLaunchFailure, [&] { synchronize(find_stream(stream)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return runtime_call(__func__, cudaErrorLaunchFailure, [&] {
    require(flags == cudaEventWaitDefault, "unknown flags");
    enqueue(find_stream(stream), {}, {}, recording(event));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return runtime_call(__func__, cudaErrorLaunchFailure, [&] {
    require(fn != nullptr, "the function is null");
    enqueue(find_stream(stream), [fn, userData] { fn(userData); });
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return event_creation(__func__, event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return event_creation(__func__, event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return runtime_call(__func__, cudaErrorLaunchFailure,
                      [&] { destroy_handle(Kind::event, event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return runtime_call(__func__, cudaErrorLaunchFailure, [&] {
    Handle& marker = find_handle(Kind::event, event);
    Stream& queue = find_stream(stream);
    require(marker.device == queue.device, "the event belongs to device ", marker.device,
            " but the stream to device ", queue.device);
    marker.recorded = enqueue(queue);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return runtime_call(__func__, cudaErrorLaunchFailure,
                      [&] { return query(recording(event)) ? cudaSuccess : cudaErrorNotReady; });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return runtime_call(__func__, cudaErrorLaunchFailure, [&] { finish(recording(event)); });
}
