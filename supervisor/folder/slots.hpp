#pragma once

#include <functional>
#include <future>
#include <map>
#include <optional>
#include <vector>

#include "shared/platform/files.hpp"
#include "supervisor/folder/slot_files.hpp"

namespace stint {

// Describes one sequence of checkpoints, as far as it is known before any work is done.
struct SlotFolder {
  Path path;
  std::string fingerprint;  // This identifies the work.
  Cursor start;
  std::uint64_t slot_bytes = 0;  // This much disk space is reserved for each slot.
  // This says whether a checkpoint at that cursor is worth keeping, in case the work cannot go on from later
  // ones.
  std::function<bool(const Cursor&)> is_fallback = [](const Cursor&) { return false; };
  // If this is set, a checkpoint that is at least this old is always kept, for go_back().
  std::optional<Seconds> kept_age;
  std::string start_state;  // This is the `source_state` at the start.
  std::uint32_t least_version = format_version;
  // The last checkpoint will be flushed, so the disk begins on a payload file as soon as it is committed.
  bool outlasts_work = false;
};

// Decides which checkpoint files are written, flushed and kept. Four files are enough: one being written, the
// newest, one being flushed and the last flushed. A checkpoint to fall back on may need a fifth.
class Slots {
 public:
  // Makes the files, with the start of the work as the first checkpoint.
  static void create(const SlotFolder& folder, bool reserve_space,
                     Durability durability = Durability::flushed);
  // `newest` has been verified. Slots that claim to be newer are invalidated, since their rows will be
  // overwritten.
  Slots(SlotFolder folder, Stored newest);

  [[nodiscard]] const Stored& newest() const { return newest_; }
  [[nodiscard]] const std::optional<Stored>& fallback() const { return fallback_; }
  // Returns the oldest checkpoint that may still be needed.
  [[nodiscard]] const Stored& oldest_kept() const;

  // Returns a slot for a worker to write. Only one is lent at a time, so asking again before commit() gives
  // the same one.
  const Path& lend();
  void commit(const Checkpoint& checkpoint);
  // A worker that would not die may still write the lent slot, so that file is never used again.
  void abandon_lent();
  // Goes back to the last checkpoint that was kept to fall back on, or else to the start. Returns false if
  // that is not possible.
  bool fall_back(bool to_start);

  // Keeps the newest checkpoint whose cursor is wanted, for go_back(). Call it again before each commit().
  void hold(const std::function<bool(const Cursor&)>& is_wanted);
  void let_go() { held_.reset(); }
  // Goes back to the newest checkpoint whose cursor is wanted, and flushes it. If there is none, or the
  // newest of all is wanted, nothing changes.
  void go_back(const std::function<bool(const Cursor&)>& is_wanted);

  // Flushes the newest checkpoint on another thread, after `flush_rows` has run there.
  void start_flush(std::function<void()> flush_rows);
  [[nodiscard]] bool is_flushing() const { return flushing_.has_value(); }
  [[nodiscard]] bool newest_is_flushed() const { return flushed_ && flushed_->slot == newest_.slot; }
  // Returns true if a flush has just ended. If that flush failed, it throws the failure.
  bool finish_flush(bool wait);

 private:
  [[nodiscard]] bool is_kept(const Path& slot) const;
  [[nodiscard]] bool is_kept_for_its_age(const Path& slot) const;
  void invalidate_newer();
  void remove_unused_payload_files();
  void write_back_new_payload_files(const Checkpoint& checkpoint);

  SlotFolder folder_;
  // The least recently written file is reused first, which gives readers the most time.
  std::vector<Path> files_;
  Stored newest_;
  std::optional<Stored> fallback_;
  std::optional<Stored> held_;
  std::optional<Stored> flushing_;
  std::optional<Stored> flushed_;
  std::optional<Path> lent_;
  // These two serve `kept_age`. Once the second is old enough, it takes the place of the first.
  Path aged_;
  Path ageing_ = newest_.slot;
  Clock::time_point ageing_since_ = Clock::now();
  std::map<Path, std::vector<std::uint64_t>> payload_files_;  // The key is the slot that names them.
  std::future<void> writing_back_;
  std::future<void> flush_;
};

}  // namespace stint
