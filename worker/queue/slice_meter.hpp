#pragma once

#include "shared/slicing/pacer.hpp"
#include "worker/queue/queued_slice.hpp"

namespace stint {

// Reads finished slices' times from their events, for the pacer, the worker's counters and its ledger.
class SliceMeter {
 public:
  SliceMeter(Pacer& pacer, Counters& counters, KernelLedger& kernels)
      : pacer_(pacer), counters_(counters), kernels_(kernels) {}

  // Call this for slices in the order of their launching. It returns how long a watchdog may have seen the
  // slice take.
  Seconds record(const QueuedSlice& slice);

  // The next slice is on a device with another clock.
  void forget_clock() { busy_until_ = Seconds::min(); }

 private:
  [[nodiscard]] Seconds start_of(const QueuedSlice& slice) const;
  Seconds record_untimed(const QueuedSlice& slice);
  Seconds record_by_host(const QueuedSlice& slice);
  Seconds count(Seconds total, Seconds longest);

  Pacer& pacer_;
  Counters& counters_;
  KernelLedger& kernels_;
  // This is on the device's clock. It makes time in which slices overlap count once.
  Seconds busy_until_ = Seconds::min();
};

}  // namespace stint
