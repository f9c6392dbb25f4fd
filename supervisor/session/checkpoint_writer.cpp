#include "supervisor/session/checkpoint_writer.hpp"

#include <utility>
#include <vector>

#include "shared/base/error.hpp"

namespace stint {

Stored CheckpointWriter::find_newest(const SlotSearch& search, Monitor& monitor) {
  std::vector<Fault> faults;
  Stored newest = newest_checkpoint(search, true, faults);
  const auto sequence = newest.checkpoint.sequence;
  for (const auto& fault : faults) {
    monitor.notice(fmt::format("{} Going on from {}, the newest that is sound.", fault.problem,
                               sequence == 0 ? "the start" : fmt::format("checkpoint {}", sequence)));
  }
  monitor.status.count_at_least(newest.checkpoint.counters);
  return newest;
}

CheckpointWriter::CheckpointWriter(SlotFolder folder, Stored newest, Seconds sync_interval, Monitor& monitor,
                                   OtherFiles other_files)
    : sync_interval_(sync_interval),
      monitor_(monitor),
      other_files_(std::move(other_files)),
      slots_(std::move(folder), std::move(newest)) {
  // Nothing records which slot the last supervisor flushed. No slot may be reused until a new flush has made
  // one safe.
  sync();
}

void CheckpointWriter::commit(Checkpoint checkpoint, std::uint64_t steps_done,
                              std::optional<std::uint64_t> shard) {
  committed_ = Clock::now();
  monitor_.count({.checkpoints = 1});
  checkpoint.fingerprint = newest().checkpoint.fingerprint;
  checkpoint.sequence = newest().checkpoint.sequence + 1;
  checkpoint.time = wall_time();
  checkpoint.counters = monitor_.counters();
  slots_.commit(checkpoint);
  monitor_.status.set(&Status::checkpoint_time, checkpoint.time);
  const Snapshot& snapshot = newest().snapshot();
  monitor_.emit(
      {.event = "checkpoint",
       .message = fmt::format("Checkpoint {}.", checkpoint.sequence),
       .checkpoint = {{checkpoint.sequence, steps_done, snapshot.progress, snapshot.cursor, shard}}});
  sync_if_due();
}

void CheckpointWriter::sync_if_due() {
  finish_sync(false);
  // A flush takes time, so it starts a little before the interval ends.
  if (since(synced_) >= 0.8 * sync_interval_ || other_files_.is_short_of_room()) start_sync();
}

void CheckpointWriter::start_sync() {
  if (slots_.is_flushing() || slots_.newest_is_flushed()) return;
  synced_ = committed_;
  slots_.start_flush(other_files_.flush_task(newest().checkpoint));
}

void CheckpointWriter::finish_sync(bool wait) {
  if (slots_.finish_flush(wait)) other_files_.release(slots_.oldest_kept().checkpoint);
}

void CheckpointWriter::sync() {
  finish_sync(true);
  start_sync();
  finish_sync(true);
}

}  // namespace stint
