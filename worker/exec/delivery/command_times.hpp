#pragma once

#include <deque>
#include <vector>

#include "shared/journal/replies.hpp"
#include "worker/opencl/opencl.hpp"

namespace stint::exec {

// Collects the driver's events of one command, to tell the program when the command began and what it took.
// Their queues must have profiling on.
class CommandTimes {
 public:
  // Call this before each of the command's calls to the driver.
  void note_enqueue() {
    if (enqueued_ == 0) enqueued_ = journal::timing_now();
  }
  void add_work(const cl::Event& event);
  // For a command that has no work. It takes no time, and happens when the marker ends.
  void set_marker(cl::Event marker) { first_ = std::move(marker); }

  // Every event must be complete.
  [[nodiscard]] journal::Timing timing() const;
  // These are on the device's clock, and are 0 where the driver keeps no such times.
  [[nodiscard]] std::uint64_t device_start() const;
  [[nodiscard]] std::uint64_t device_end() const;

  bool is_beside_others = false;

 private:
  std::uint64_t enqueued_ = 0;
  cl::Event first_;
  std::uint64_t duration_ = 0;  // of the work that is no longer among these:
  std::vector<cl::Event> work_;
};

// Times on the host's clock are estimates. This keeps a command from seeming to begin before the end of one
// that it has followed.
class Timeline {
 public:
  // Call it for the commands in their order.
  journal::Timing timing_of(const CommandTimes& times);

 private:
  struct End {
    std::uint64_t on_device = 0;
    std::uint64_t told = 0;
  };

  std::uint64_t latest_end_ = 0;
  std::deque<End> recent_ends_;
};

}  // namespace stint::exec
