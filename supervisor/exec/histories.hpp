#pragma once

#include <atomic>
#include <future>
#include <set>

#include "shared/base/mutex.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/report/monitor.hpp"

namespace stint {

// Looks after the histories of all of a program's contexts together: their total size, and their flushes.
// What a program reads from one context may go into another, so no checkpoint is safe until all are flushed.
// The threads of several contexts may share it.
class Histories {
 public:
  // The contexts folder must exist, and may hold histories already. The references must outlive this.
  Histories(const RunLayout& run, std::uint64_t most_bytes, Seconds sync_interval, Monitor& monitor);

  // Returns false once the run can no longer be resumed.
  [[nodiscard]] bool are_kept() const { return are_kept_; }
  // Counts bytes that are about to be written, and gives up if they are too many.
  bool try_grow(std::uint64_t bytes);
  void shrink(std::uint64_t bytes) { bytes_ -= bytes; }
  // Deletes every history, and tells the user, once. `reason` is a sentence.
  void give_up(const std::string& reason);

  void note_written(const Path& context_folder);
  // Returns once all that has been noted would survive a power cut, together with the run's own files.
  void flush();
  // Contexts that end before their first flush would otherwise never be flushed. Only one thread may call
  // this. It throws if the last flush that it started has failed.
  void flush_if_due();

 private:
  const RunLayout& run_;
  std::uint64_t most_bytes_;
  Seconds sync_interval_;
  Monitor& monitor_;
  std::atomic<bool> are_kept_ = true;
  std::atomic<std::uint64_t> bytes_ = 0;

  Mutex flush_mutex_;  // A flush holds this throughout, and takes the next one only briefly.
  Mutex mutex_;
  std::set<Path> unflushed_ STINT_GUARDED_BY(mutex_);
  Clock::time_point unflushed_since_ STINT_GUARDED_BY(mutex_);
  std::future<void> background_flush_;
};

}  // namespace stint
