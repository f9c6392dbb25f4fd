#pragma once

#include <CL/opencl.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "shared/protocol/messages.hpp"
#include "shared/slicing/range.hpp"

namespace stint {

// This is thrown when the device cannot be trusted any more. The worker reports it and exits.
class DeviceFailure : public std::runtime_error {
 public:
  explicit DeviceFailure(const std::string& message, report::Failed::Kind kind = report::Failed::Kind::device)
      : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] report::Failed::Kind kind() const { return kind_; }

  bool looks_like_reset = false;

 private:
  report::Failed::Kind kind_;
};

inline DeviceFailure as_reset(DeviceFailure failure) {
  failure.looks_like_reset = true;
  return failure;
}

// Returns the kind of failure that an error code stands for. Its message reads like "clFinish gave
// CL_OUT_OF_RESOURCES (-5)".
DeviceFailure failure_of(const std::string& call, cl_int code);

// For OpenCL's C functions: fails as its C++ bindings do.
inline void check_call(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw cl::Error(status, call);
}

// Calls one of OpenCL's clEnqueue functions with no wait list, and returns the command's event. The second
// returns a null event where none is needed.
#define STINT_ENQUEUE(function, ...) enqueue_with(function, #function, true, __VA_ARGS__)
#define STINT_ENQUEUE_FOR(needs_event, function, ...) \
  enqueue_with(function, #function, needs_event, __VA_ARGS__)
cl::Event enqueue_with(auto function, const char* name, bool needs_event, const cl::CommandQueue& queue,
                       auto... arguments) {
  cl::Event event;
  check_call(function(queue(), arguments..., 0, nullptr, needs_event ? &event() : nullptr), name);
  return event;
}

// Calls a function that first gives a count and then fills an array. The list is empty if it gives no count.
template <typename T>
std::vector<T> list_from(auto function, const char* name, auto... arguments) {
  cl_uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<T> values(count);
  check_call(function(arguments..., count, values.data(), nullptr), name);
  return values;
}

// Gives a kernel these values as its arguments, from the first on.
void set_all_arguments(cl::Kernel& kernel, const auto&... values) {
  cl_uint index = 0;
  (kernel.setArg(index++, values), ...);
}

inline std::array<std::size_t, 3> to_sizes(const std::array<std::uint64_t, 3>& values) {
  return {values[0], values[1], values[2]};
}

// With a `local` of zeros the driver chooses. `event` may be null.
inline void enqueue_box(cl_command_queue queue, cl_kernel kernel, unsigned dimensions, const Box& box,
                        const Extents& local, cl_event* event) {
  check_call(clEnqueueNDRangeKernel(queue, kernel, dimensions,
                                    box.offset == Extents{} ? nullptr : to_sizes(box.offset).data(),
                                    to_sizes(box.size).data(),
                                    local == Extents{} ? nullptr : to_sizes(local).data(), 0, nullptr, event),
             "clEnqueueNDRangeKernel");
}

// Throws for a command that ended with an error.
cl_int event_status(const cl::Event& event);
// Waits by sleeping, because clWaitForEvents may spin. The event's queue must have been flushed.
void sleep_until_complete(const cl::Event& event);

// Both times are on the device's clock.
struct Interval {
  Seconds start{};
  Seconds end{};
};
Interval profile(const cl::Event& event);
// Returns the time from when a command was enqueued until it ended.
Seconds time_since_queued(const cl::Event& event);

}  // namespace stint
