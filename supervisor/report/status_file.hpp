#pragma once

#include <map>
#include <optional>
#include <string>

#include "shared/base/mutex.hpp"
#include "shared/format/status.hpp"
#include "supervisor/report/progress.hpp"

namespace stint {

// Holds a running supervisor's status, and writes it where `stint status` reads it. Threads may share it.
class StatusFile {
 public:
  // Goes on from the status in that file, and writes there from now on. Call this before other threads use
  // it.
  void attach(const Path& file, const std::string& name);
  // Returns the status as the last supervisor left it.
  [[nodiscard]] const Status& inherited() const { return inherited_; }

  // These reach the file when it is next written.
  template <typename T, typename Value>
  void set(T Status::*field, const Value& value) {
    const Lock lock(mutex_);
    status_.*field = value;
  }
  void count(const Counters& more);
  // Returns the kernel's whole record.
  KernelRecord count_kernel(const KernelRecord& more, std::optional<double> watchdog_s);
  void count_at_least(const Counters& stored);
  [[nodiscard]] Counters counters() const;
  [[nodiscard]] Status current() const;

  // These write it at once. The run's time leaves out pauses, and all that came before the end of the queue.
  void publish();
  void set_state(RunState state);
  // The status shows the longest of these, from its next writing on.
  void set_long_launch(const void* owner, const std::optional<LongLaunch>& launch);
  void set_worker(const void* owner, std::optional<int> id);
  // This writes it if that is due, and then returns what it wrote.
  std::optional<Status> moved(const Position& position, bool rate_begins_anew);

 private:
  [[nodiscard]] Seconds elapsed() const STINT_REQUIRES(mutex_);
  Status write() STINT_REQUIRES(mutex_);

  Path file_;
  Status inherited_;
  mutable Mutex mutex_;
  Status status_ STINT_GUARDED_BY(mutex_);
  std::map<const void*, int> workers_ STINT_GUARDED_BY(mutex_);
  std::map<const void*, LongLaunch> long_launches_ STINT_GUARDED_BY(mutex_);
  bool knows_watchdog_ STINT_GUARDED_BY(mutex_) = false;
  RateMeter meter_ STINT_GUARDED_BY(mutex_);
  Seconds before_pause_ STINT_GUARDED_BY(mutex_){};
  std::optional<Clock::time_point> working_since_ STINT_GUARDED_BY(mutex_) = Clock::now();
  Clock::time_point written_ STINT_GUARDED_BY(mutex_);
};

}  // namespace stint
