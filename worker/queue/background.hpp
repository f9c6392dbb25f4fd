#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <utility>

namespace stint {

using Task = std::shared_future<void>;

inline bool is_ready(const Task& task) {
  return !task.valid() || task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// Runs tasks one after another, off the main thread. Once one has failed, all later ones fail as it did.
class Background {
 public:
  // From now on add() runs each task itself, for a driver that only one thread may call.
  void stay_on_this_thread() { policy_ = std::launch::deferred; }

  Task add(std::function<void()> work) {
    last_ = std::async(policy_, [before = last_, work = std::move(work)]() mutable {
      // Each task releases the one before it. Otherwise the newest would keep all earlier ones alive.
      if (before.valid()) std::exchange(before, {}).get();
      work();
    });
    if (policy_ == std::launch::deferred) last_.wait();
    return last_;
  }

  [[nodiscard]] const Task& last() const { return last_; }

 private:
  std::launch policy_ = std::launch::async;
  Task last_;
};

// Shows the main thread how the transfers in one direction are going.
struct TransferActivity {
  Background tasks;
  std::atomic<std::uint64_t> moved_bytes = 0;
  std::atomic<std::int64_t> busy_ns = 0;  // The transfers have spent this long on the bus.
};

struct Transfers {
  const TransferActivity& up;
  const TransferActivity& down;
};

}  // namespace stint
