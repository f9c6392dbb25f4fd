#pragma once

#include <deque>
#include <utility>

#include "worker/opencl/opencl.hpp"
#include "worker/queue/background.hpp"

namespace stint::exec {

// Adds a program's own transfers in one direction to those of its checkpoints, for the status. An event costs
// as much as a small transfer. So only some of the large ones are timed, and each stands for those before it.
class TransferMeter {
 public:
  explicit TransferMeter(TransferActivity& activity) : activity_(activity) {}

  [[nodiscard]] bool wants_event(std::uint64_t bytes) const {
    return bytes >= least_timed_bytes && (!has_timed_ || untimed_bytes_ >= most_untimed_bytes);
  }

  // Call this once the transfer is enqueued, with an event if one was wanted.
  void count(std::uint64_t bytes, const cl::Event& event) {
    activity_.moved_bytes += bytes;
    if (!wants_event(bytes)) return void(untimed_bytes_ += bytes >= least_timed_bytes ? bytes : 0);
    has_timed_ = true;
    timed_.emplace_back(
        event, 1 + static_cast<double>(std::exchange(untimed_bytes_, 0)) / static_cast<double>(bytes));
  }

  // Reads the times of the transfers that have ended. It never waits.
  void collect() {
    for (; !timed_.empty() && event_status(timed_.front().first) == CL_COMPLETE; timed_.pop_front()) {
      const auto [start, end] = profile(timed_.front().first);
      activity_.busy_ns += static_cast<std::int64_t>(1e9 * (end - start).count() * timed_.front().second);
    }
  }

 private:
  static constexpr std::uint64_t least_timed_bytes = 128 * kib;
  static constexpr std::uint64_t most_untimed_bytes = 4 * mib;

  TransferActivity& activity_;
  bool has_timed_ = false;
  std::uint64_t untimed_bytes_ = 0;
  std::deque<std::pair<cl::Event, double>> timed_;  // Each has the number of transfers that it stands for.
};

}  // namespace stint::exec
