#pragma once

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

 private:
  std::uint64_t enqueued_ = 0;
  cl::Event first_;
  std::uint64_t duration_ = 0;  // of the work that is no longer among these:
  std::vector<cl::Event> work_;
};

}  // namespace stint::exec
