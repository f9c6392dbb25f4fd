#pragma once

#include <algorithm>

#include "shared/base/mutex.hpp"
#include "shared/base/units.hpp"

namespace stint::client {

// Decides which of a context's new buffers need not wait for the driver's verdict. A program can hear of a
// full device only from a call that waits. But a wait costs a round trip, so a small buffer goes without
// where it takes the place of released ones.
class BufferAllowance {
 public:
  // Returns whether a buffer of this size is taken to fit.
  bool take(std::uint64_t bytes) {
    const Lock lock(mutex_);
    if (bytes >= large_bytes || cost_of(bytes) > left_) {
      left_ -= std::min(left_, cost_of(bytes));
      return false;
    }
    left_ -= cost_of(bytes);
    return true;
  }

  void give_back(std::uint64_t bytes) {
    const Lock lock(mutex_);
    left_ = std::min(left_ + cost_of(bytes), most_);
  }

  // Once the device has been full, every buffer waits.
  void close() {
    const Lock lock(mutex_);
    left_ = most_ = 0;
  }

 private:
  static constexpr std::uint64_t large_bytes = 16 * mib;
  static std::uint64_t cost_of(std::uint64_t bytes) { return round_up(bytes, 512); }

  Mutex mutex_;
  std::uint64_t left_ STINT_GUARDED_BY(mutex_) = mib;
  // Others may take what a program has released, so only a little of it is counted on.
  std::uint64_t most_ STINT_GUARDED_BY(mutex_) = 64 * mib;
};

}  // namespace stint::client
