#pragma once

#include <string>

#include "shared/slicing/checkpoint_timer.hpp"
#include "worker/memory/snapshotter.hpp"

namespace stint {

// This is the worker's half of a source of work; SupervisedWork is the supervisor's half. The source owns the
// memory on the device, and knows what a cursor means. The engine calls it on the worker's main thread, and
// only between slices.
class WorkSource {
 public:
  virtual ~WorkSource() = default;

  // Gives the memory its contents at the attempt's start. `slot` is null at the start of the run.
  virtual void restore(const SlotReader* slot) = 0;

  // The engine calls this before each advance().
  virtual void wait_for_room(SliceQueue& queue) {
    for (const auto room = queue.room(); queue.paced_slices() > room;) queue.wait_for_oldest();
  }
  // Enqueues at most one slice, between Engine::begin_slice and Engine::end_slice. With nothing to enqueue
  // yet, it may wait briefly. Returns false when there is no more work. While `finishing`, it heads for the
  // nearest place where the work can end.
  virtual bool advance(bool finishing) = 0;
  // Returns whether the work ends here, ahead of its planned end.
  [[nodiscard]] virtual bool ends_early(bool /*finishing*/) const { return false; }

  // Returns whether the attempt ends here, although the work goes on.
  [[nodiscard]] virtual bool ends_attempt() const { return false; }

  // Both describe the place after the last slice that was enqueued.
  [[nodiscard]] virtual Boundary boundary() const = 0;
  virtual SnapshotRequest snapshot() = 0;
  // Returns about how much memory a snapshot downloads while no slice can run.
  virtual std::uint64_t bytes_that_snapshots_wait_for() { return 0; }

  // The supervisor has committed the last snapshot, and no attempt will start from an earlier one.
  virtual void committed() {}
  // Takes the text of an order::News.
  virtual void hear(const std::string& /*news*/) {}
};

}  // namespace stint
