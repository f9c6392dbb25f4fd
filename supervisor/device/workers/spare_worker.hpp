#pragma once

#include <memory>

#include "supervisor/device/workers/watched_worker.hpp"

namespace stint {

// A worker that has loaded the driver and waits to replace one that fails. It has not opened the device,
// since that takes memory there which the work may need, and a reset would spoil it. A supervisor has at most
// one, however many devices and contexts it serves.
class SpareWorker {
 public:
  static constexpr Seconds usual_delay = 2s;

  SpareWorker() = default;
  SpareWorker(const SpareWorker&) = delete;
  SpareWorker& operator=(const SpareWorker&) = delete;
  // It kills the worker, and does not wait for that.
  ~SpareWorker() { take(); }

  // This does nothing if there is a spare already, or if the system has no process left.
  void start(const StartWorker& start_worker);
  // Returns null if this has none that lives.
  std::unique_ptr<WatchedWorker> take();

 private:
  std::unique_ptr<WatchedWorker> worker_;
};

}  // namespace stint
