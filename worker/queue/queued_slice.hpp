#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "shared/protocol/messages.hpp"
#include "shared/slicing/in_flight.hpp"
#include "shared/slicing/slice_window.hpp"
#include "worker/opencl/opencl.hpp"
#include "worker/queue/kernel_ledger.hpp"

namespace stint {

// Tracks a slice from its first command until the device has finished it.
struct QueuedSlice {
  struct Timed {
    Launch launch;
    KernelLedger::Id kernel = 0;
    bool is_beside_others = false;
    std::vector<cl::Event> events;
  };

  InFlight extent;
  Forecast forecast;
  std::size_t sharing = 1;       // This many slices were in flight once it had been enqueued.
  Seconds allowance{};           // The deadline allows this much time for its copies and fills.
  bool may_pass_others = false;  // It has work on a side track, which can hold up earlier slices.
  bool has_only_transfers = false;
  bool begins_untimed = false;  // Its first launch has no event.
  // Since then, the host may have been building while the slice was open and the device had nothing to do.
  std::optional<Clock::time_point> stalled_since;
  std::vector<Timed> timed;
  std::vector<KernelLedger::Untimed> untimed;
  // These launches are the first of their shape, so the driver may compile for them.
  std::vector<cl::Event> compiling;
  std::vector<std::vector<std::byte>> memory;  // Its commands read this host memory.
  cl::Event end;
  Clock::time_point last_launch;  // It was enqueued at this time.
  Clock::time_point closed;
  // Where the device has no clock, this is when the first launch was enqueued.
  std::optional<Clock::time_point> began;

  [[nodiscard]] Seconds stall() const { return closed - stalled_since.value_or(closed); }
  [[nodiscard]] bool may_be_compiling() const {
    const auto is_waiting = [](const cl::Event& event) { return event_status(event) > CL_RUNNING; };
    const auto is_running = [](const cl::Event& event) { return event_status(event) == CL_RUNNING; };
    // A launch that waits behind a running one is not being compiled.
    return std::ranges::any_of(compiling, is_waiting) && std::ranges::none_of(compiling, is_running) &&
           std::ranges::none_of(
               timed, [&](const Timed& one) { return std::ranges::any_of(one.events, is_running); });
  }
};

}  // namespace stint
