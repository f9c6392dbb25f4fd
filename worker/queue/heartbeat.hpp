#pragma once

#include <deque>
#include <optional>
#include <string>

#include "worker/queue/background.hpp"
#include "worker/queue/channel.hpp"
#include "worker/queue/queued_slice.hpp"

namespace stint {

// Tells the supervisor what the worker is doing, and by when it must speak again. Only the main thread calls
// it. It keeps references to the constructor's arguments.
class Heartbeat {
 public:
  // `open` is the slice that is being enqueued, and is blank between slices.
  Heartbeat(PhaseReporter& phases, Transfers transfers, const Tuning& tuning,
            const std::deque<QueuedSlice>& in_flight, const QueuedSlice& open)
      : phases_(phases), transfers_(transfers), tuning_(tuning), in_flight_(in_flight), open_(open) {}

  // Sends a heartbeat while slices are on the device. One that closely follows another is left out, unless
  // the deadline changes. `at_least` is the time to allow for a call that may compile.
  void slices(Seconds at_least = {});
  // Sends a heartbeat that names what the worker is doing other than running slices.
  void announce(const std::string& doing);
  // Makes sure that the next heartbeat is not left out.
  void insist() { announced_ = {}; }
  // Call this while a slice runs. It announces the shorter deadline that applies once a lazy compile has
  // ended, and any slice whose heartbeat was left out. An overrun is then blamed on the right work.
  void follow_slices();
  // Call this in place of slices() before a wait in which that cannot be called.
  void before_blocking();
  [[nodiscard]] bool awaits_compile() const { return announced_compiling_; }

  // Throws if a transfer has failed or stands still. The heartbeats for slices would hide that from the
  // supervisor.
  void watch_transfers();
  [[nodiscard]] std::uint64_t moved_bytes() const {
    return transfers_.up.moved_bytes + transfers_.down.moved_bytes;
  }

 private:
  [[nodiscard]] bool may_be_compiling() const {
    return !in_flight_.empty() && in_flight_.front().may_be_compiling();
  }
  [[nodiscard]] std::optional<InFlight> extent() const;
  [[nodiscard]] Cursor newest_place() const;
  void count_transfers();

  PhaseReporter& phases_;
  Transfers transfers_;
  const Tuning& tuning_;
  const std::deque<QueuedSlice>& in_flight_;
  const QueuedSlice& open_;

  Clock::time_point announced_;
  Seconds announced_deadline_{};
  Cursor announced_to_;
  bool announced_compiling_ = false;    // The oldest slice was announced as compiling.
  bool announced_any_compile_ = false;  // This also counts a compile in a call that is about to be made.

  std::uint64_t seen_bytes_ = 0;
  Clock::time_point watched_ = Clock::now();
  Seconds stalled_{};
};

}  // namespace stint
