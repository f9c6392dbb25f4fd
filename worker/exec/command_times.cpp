#include "worker/exec/command_times.hpp"

#include <algorithm>

namespace stint::exec {
namespace {

std::uint64_t duration_of(const cl::Event& event) {
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  return std::max(event.getProfilingInfo<CL_PROFILING_COMMAND_END>(), start) - start;
}

// Returns the time from an event's enqueueing to one of its later moments, or 0 where the driver keeps no
// such times.
std::uint64_t time_in_queue(const cl::Event& event, cl_profiling_info until) {
  const auto time_of = [&](cl_profiling_info moment) {
    cl_ulong time = 0;
    clGetEventProfilingInfo(event(), moment, sizeof time, &time, nullptr);
    return time;
  };
  const cl_ulong queued = event() == nullptr ? 0 : time_of(CL_PROFILING_COMMAND_QUEUED);
  return queued == 0 ? 0 : std::max(time_of(until), queued) - queued;
}

}  // namespace

// A launch of hours has too many boxes to keep their events.
void CommandTimes::add_work(const cl::Event& event) {
  if (work_.empty()) first_ = event;
  std::erase_if(work_, [&](const cl::Event& earlier) {
    if (earlier.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_COMPLETE) return false;
    duration_ += duration_of(earlier);
    return true;
  });
  work_.push_back(event);
}

// The device's clock is not the host's, so only a span of its time is used: the wait behind earlier commands.
journal::Timing CommandTimes::timing() const {
  const auto waited =
      time_in_queue(first_, work_.empty() ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START);
  journal::Timing timing{enqueued_ + std::min(waited, journal::timing_now() - enqueued_), duration_};
  for (const auto& event : work_) timing.duration += duration_of(event);
  return timing;
}

}  // namespace stint::exec
