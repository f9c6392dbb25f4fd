#pragma once

#include <atomic>
#include <future>
#include <map>
#include <optional>
#include <set>

#include "shared/base/mutex.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/report/monitor.hpp"

namespace stint {

// Looks after the histories of all of a program's contexts together: their total size, their flushes, and how
// far they would take a resume. What a program reads from one context may go into another, so no checkpoint
// is safe until all are flushed. The threads of several contexts may share it.
class Histories {
 public:
  // The contexts folder must exist, and may hold histories already. The references must outlive this. Without
  // `most_bytes`, the histories leave as much of the disk free as they take.
  Histories(const RunLayout& run, std::optional<std::uint64_t> most_bytes, Seconds sync_interval,
            Monitor& monitor);

  // Returns false once nothing more is added to any history.
  [[nodiscard]] bool are_growing() const { return are_growing_; }
  // Returns whether the user has asked for histories up to a size, which are then kept however slow that is.
  [[nodiscard]] bool has_chosen_size() const { return most_bytes_.has_value(); }
  // Counts bytes that are about to be written. It throws a storage error instead if there is no room for
  // them, and stops the growth if there never will be.
  void grow(std::uint64_t bytes);
  void shrink(std::uint64_t bytes) { bytes_ -= bytes; }
  // Tells the user, once. `reason` is a sentence.
  void stop_growing(const std::string& reason);

  // From the first of these calls to the second, a context's history lacks commands that have been done.
  void note_short(std::uint32_t context, const std::string& reason);
  void note_whole(std::uint32_t context);
  [[nodiscard]] bool is_any_short();

  // A resume would take the context this far. The contexts of an earlier run do not count.
  void note_resumable(std::uint32_t context, const Position& position);
  void note_earlier(std::uint32_t context, bool is_earlier);
  [[nodiscard]] Position resumable();

  void note_written(const Path& context_folder);
  // Returns once all that has been noted would survive a power cut, together with the run's own files.
  void flush();
  // Contexts that end before their first flush would otherwise never be flushed. Only one thread may call
  // this. It throws if the last flush that it started has failed.
  void flush_if_due();

 private:
  struct Reach {
    Position position;
    bool is_earlier = false;
  };

  void update_reach(std::uint32_t context, const Reach& reach) STINT_REQUIRES(mutex_);

  const RunLayout& run_;
  std::optional<std::uint64_t> most_bytes_;
  Seconds sync_interval_;
  Monitor& monitor_;
  std::atomic<bool> are_growing_;
  std::atomic<std::uint64_t> bytes_ = 0;

  Mutex flush_mutex_;  // A flush holds this throughout, and takes the next one only briefly.
  Mutex mutex_;
  std::set<Path> unflushed_ STINT_GUARDED_BY(mutex_);
  Clock::time_point unflushed_since_ STINT_GUARDED_BY(mutex_);
  std::set<std::uint32_t> short_ STINT_GUARDED_BY(mutex_);
  bool told_of_wait_ STINT_GUARDED_BY(mutex_) = false;
  bool told_of_recovery_ STINT_GUARDED_BY(mutex_) = false;
  std::map<std::uint32_t, Reach> reaches_ STINT_GUARDED_BY(mutex_);
  Position resumable_ STINT_GUARDED_BY(mutex_);  // Its progress is that of the context that was noted last.
  std::future<void> background_flush_;
};

}  // namespace stint
