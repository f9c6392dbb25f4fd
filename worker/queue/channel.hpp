#pragma once

#include <optional>

#include "shared/protocol/messages.hpp"
#include "worker/queue/kernel_ledger.hpp"

namespace stint {

// The worker's end of its connection to the supervisor. Only the worker's main thread uses it.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual void send(const Report& report) = 0;
  // Returns nothing if no order comes within the timeout.
  virtual std::optional<Order> receive(Seconds timeout) = 0;
};

// Tells the supervisor of each phase of the work, with the current cursor, progress and counters.
class PhaseReporter {
 public:
  explicit PhaseReporter(Channel& channel) : channel_(channel) {}

  // The worker counts as hung unless it speaks again within the phase's deadline.
  void announce(report::Phase phase) {
    phase.cursor = cursor;
    phase.progress = progress;
    phase.counters = counters;
    phase.builds_rewritten = builds_rewritten;
    phase.long_launch = long_launch;
    phase.checkpoint_interval = checkpoint_interval;
    channel_.send(phase);
  }
  // Without `at_once`, the news may wait for more.
  void tell_of_kernels(bool at_once) {
    if (at_once ? kernels.has_news() : kernels.is_due())
      channel_.send(report::KernelNews{kernels.take_news()});
  }

  Cursor cursor;
  std::optional<double> progress;
  Counters counters;
  KernelLedger kernels;
  Seconds checkpoint_interval{};
  std::uint64_t builds_rewritten = 0;
  std::optional<LongLaunch> long_launch;

 private:
  Channel& channel_;
};

}  // namespace stint
