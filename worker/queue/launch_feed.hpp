#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "shared/base/mutex.hpp"
#include "worker/kernel/launcher.hpp"

namespace stint {

// Hands launches to the driver on a thread of its own, in their order. With many short launches the driver's
// calls set the pace, and the main thread then prepares the next ones meanwhile. Until drain() has returned,
// the caller must keep all that they use, enqueue nothing itself, and leave their kernels' arguments alone.
class LaunchFeed {
 public:
  // It drops the calls that it has not begun.
  ~LaunchFeed();

  // Has an argument set before the next launch. It takes what clSetKernelArg does.
  void add_argument(cl_uint index, std::size_t bytes, const void* value);
  void launch(cl_command_queue queue, const LaunchPiece& piece);
  void flush(cl_command_queue queue);
  // Does a brief task behind all calls so far, and waits for it. Soon after a launch, the feed's thread does
  // it, because a driver's call takes twice as long on a core that has not made the last one.
  void run(const std::function<void()>& task);

  // Returns whether the caller is a feed's own thread.
  static bool is_this_thread();
  [[nodiscard]] bool is_idle() const { return done_ == given_; }
  [[nodiscard]] bool is_warm() const { return warm_tasks_ > 0; }
  // Waits for all calls so far. If one has failed, this throws the same, and no later one was made.
  void drain();

 private:
  struct Argument {
    cl_uint index = 0;
    std::size_t bytes = 0;
    std::optional<std::size_t> start;  // among the values
  };
  struct alignas(64) Call {
    const std::function<void()>* task = nullptr;
    cl_command_queue queue = nullptr;
    cl_kernel kernel = nullptr;  // With neither this nor a task, the queue is flushed.
    unsigned dimensions = 1;
    Box box;
    Extents local{};
    std::vector<Argument> arguments;
    std::vector<std::byte> values;

    void make() const;
  };
  static constexpr std::uint64_t most_calls = 256;

  Call& next_call() { return calls_[given_ % most_calls]; }
  void give();
  void wait_until_at_most(std::uint64_t calls);
  [[nodiscard]] bool await_call();
  void serve();

  std::vector<Call> calls_{most_calls};
  int warm_tasks_ = 0;
  alignas(64) std::atomic<std::uint64_t> given_ = 0;
  std::atomic<bool> is_ending_ = false;
  alignas(64) std::atomic<std::uint64_t> done_ = 0;
  std::exception_ptr failure_;  // The main thread reads it only while the feed is idle.
  alignas(64) std::atomic<bool> is_asleep_ = false;
  Mutex mutex_;
  std::condition_variable has_news_;
  std::thread thread_;
};

}  // namespace stint
