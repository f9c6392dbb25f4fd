#include "worker/exec/delivery/command_times.hpp"

#include <algorithm>

namespace stint::exec {
namespace {

std::uint64_t duration_of(const cl::Event& event) {
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  return std::max(event.getProfilingInfo<CL_PROFILING_COMMAND_END>(), start) - start;
}

// Returns 0 where the driver keeps no such time.
std::uint64_t moment_of(const cl::Event& event, cl_profiling_info moment) {
  cl_ulong time = 0;
  if (event() != nullptr) clGetEventProfilingInfo(event(), moment, sizeof time, &time, nullptr);
  return time;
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
  const auto queued = moment_of(first_, CL_PROFILING_COMMAND_QUEUED);
  const auto waited = queued == 0 ? 0 : std::max(device_start(), queued) - queued;
  journal::Timing timing{enqueued_ + std::min(waited, journal::timing_now() - enqueued_), duration_};
  for (const auto& event : work_) timing.duration += duration_of(event);
  return timing;
}

std::uint64_t CommandTimes::device_start() const {
  return moment_of(first_, work_.empty() ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START);
}

std::uint64_t CommandTimes::device_end() const {
  return moment_of(work_.empty() ? first_ : work_.back(), CL_PROFILING_COMMAND_END);
}

journal::Timing Timeline::timing_of(const CommandTimes& times) {
  constexpr std::size_t ends_remembered = 32;
  auto timing = times.timing();
  if (const auto start = times.is_beside_others ? times.device_start() : 0; start == 0) {
    timing.start = std::max(timing.start, latest_end_);
  } else {
    for (const End& end : recent_ends_) {
      if (end.on_device <= start) timing.start = std::max(timing.start, end.told);
    }
  }
  if (recent_ends_.size() == ends_remembered) recent_ends_.pop_front();
  recent_ends_.push_back({times.device_end(), timing.start + timing.duration});
  latest_end_ = std::max(latest_end_, recent_ends_.back().told);
  return timing;
}

}  // namespace stint::exec
