#include "worker/opencl/opencl.hpp"

#include <algorithm>

#include "shared/platform/power.hpp"

namespace stint {

DeviceFailure failure_of(const std::string& call, cl_int code) {
  const auto name = [code]() -> std::string_view {
    switch (code) {
      case CL_DEVICE_NOT_FOUND: return "CL_DEVICE_NOT_FOUND";
      case CL_DEVICE_NOT_AVAILABLE: return "CL_DEVICE_NOT_AVAILABLE";
      case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
      case CL_OUT_OF_RESOURCES: return "CL_OUT_OF_RESOURCES";
      case CL_OUT_OF_HOST_MEMORY: return "CL_OUT_OF_HOST_MEMORY";
      case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
        return "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST";
      case CL_INVALID_CONTEXT: return "CL_INVALID_CONTEXT";
      case CL_INVALID_COMMAND_QUEUE: return "CL_INVALID_COMMAND_QUEUE";
      case CL_INVALID_BUFFER_SIZE: return "CL_INVALID_BUFFER_SIZE";
      default: return "an error";
    }
  }();
  // Intel's driver reports a full device as a lack of host memory.
  const bool out_of_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
                             code == CL_INVALID_BUFFER_SIZE;
  DeviceFailure failure(fmt::format("{} gave {} ({})", call, name, code),
                        out_of_memory ? report::Failed::Kind::out_of_memory : report::Failed::Kind::device);
  // The codes between these two say that a call was wrong, but a reset also voids a context and its queues.
  constexpr cl_int last_invalid_code = -72;
  const bool is_wrong_call = code <= CL_INVALID_VALUE && code >= last_invalid_code &&
                             code != CL_INVALID_CONTEXT && code != CL_INVALID_COMMAND_QUEUE;
  failure.looks_like_reset = !out_of_memory && !is_wrong_call && code != CL_BUILD_PROGRAM_FAILURE;
  return failure;
}

cl_int event_status(const cl::Event& event) {
  const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (status < 0) throw failure_of("a command on the device", status);
  return status;
}

void sleep_until_complete(const cl::Event& event) {
  for (const auto start = Clock::now(); event_status(event) != CL_COMPLETE;) {
    nap(std::clamp<Seconds>(since(start) / 16, 20us, 1ms));
  }
}

Interval profile(const cl::Event& event) {
  // Counting from the first time seen keeps nanoseconds exact in a double.
  static const cl_ulong epoch = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  const auto seconds = [](cl_ulong time) {
    return Seconds(std::chrono::nanoseconds(static_cast<std::int64_t>(time - epoch)));
  };
  return {seconds(event.getProfilingInfo<CL_PROFILING_COMMAND_START>()),
          seconds(event.getProfilingInfo<CL_PROFILING_COMMAND_END>())};
}

Seconds time_since_queued(const cl::Event& event) {
  const cl_ulong queued = event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
  const cl_ulong end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
  // A driver that does not know the first time gives 0.
  return std::chrono::nanoseconds(queued == 0 || end < queued ? 0 : end - queued);
}

}  // namespace stint
