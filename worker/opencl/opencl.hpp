#pragma once

#include <CL/opencl.hpp>
#include <stdexcept>
#include <string>

#include "shared/protocol/messages.hpp"

namespace stint {

// This is thrown when the device cannot be trusted any more. The worker reports it and exits.
class DeviceFailure : public std::runtime_error {
 public:
  explicit DeviceFailure(const std::string& message, report::Failed::Kind kind = report::Failed::Kind::device)
      : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] report::Failed::Kind kind() const { return kind_; }

 private:
  report::Failed::Kind kind_;
};

// Returns the kind of failure that an error code stands for. Its message reads like "clFinish gave
// CL_OUT_OF_RESOURCES (-5)".
DeviceFailure failure_of(const std::string& call, cl_int code);

// For OpenCL's C functions: fails as its C++ bindings do.
inline void check_call(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw cl::Error(status, call);
}

inline std::array<std::size_t, 3> to_sizes(const std::array<std::uint64_t, 3>& values) {
  return {values[0], values[1], values[2]};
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
