#pragma once

#include <functional>
#include <optional>

#include "supervisor/folder/slots.hpp"
#include "supervisor/report/monitor.hpp"

namespace stint {

// Commits one sequence of checkpoints, and decides when to flush them to the disk. It serves any source of
// work. One thread uses it at a time.
class CheckpointWriter {
 public:
  // These look after the files outside the slots that checkpoints depend on, such as finished rows.
  struct OtherFiles {
    // This returns a task that flushes what the checkpoint needs. The task runs on another thread.
    std::function<std::function<void()>(const Checkpoint&)> flush_task = [](const Checkpoint&) {
      return [] {};
    };
    // This is called after a flush. Whatever only older checkpoints need may be deleted.
    std::function<void(const Checkpoint& oldest_kept)> release = [](const Checkpoint&) {};
    // While this returns true, flushes do not wait for the interval.
    std::function<bool()> is_short_of_room = [] { return false; };
  };

  // Returns the newest sound checkpoint, and tells the user of each newer one that is damaged. It changes no
  // slot.
  static Stored find_newest(const SlotSearch& search, Monitor& monitor);
  // `newest` comes from find_newest, and is flushed before this returns. The monitor must outlive the writer.
  CheckpointWriter(SlotFolder folder, Stored newest, Seconds sync_interval, Monitor& monitor,
                   OtherFiles other_files);

  [[nodiscard]] Slots& slots() { return slots_; }
  [[nodiscard]] const Stored& newest() const { return slots_.newest(); }

  // Makes the lent slot the newest checkpoint, and reports it with `steps_done` and `shard`. The writer fills
  // in the fingerprint, sequence, time and counters.
  void commit(Checkpoint checkpoint, std::uint64_t steps_done, std::optional<std::uint64_t> shard = {});

  // Call this many times a second. It starts a flush when one is due, and throws if the last one failed.
  void sync_if_due();
  // Starts to flush the newest checkpoint, unless a flush is under way.
  void start_sync();
  // Returns once the newest checkpoint would survive a power cut.
  void sync();
  // Takes note of the flush under way, if it has ended or with `wait` once it has. It throws if that failed.
  void finish_sync(bool wait);

 private:
  Seconds sync_interval_;
  Monitor& monitor_;
  OtherFiles other_files_;
  Slots slots_;
  Clock::time_point committed_ = Clock::now();
  Clock::time_point synced_ = committed_;  // The checkpoint that was last flushed was committed at this time.
};

}  // namespace stint
