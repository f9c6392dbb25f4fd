#pragma once

#include <optional>
#include <set>
#include <string>

#include "shared/base/mutex.hpp"
#include "supervisor/folder/held_files.hpp"
#include "supervisor/report/requests.hpp"
#include "supervisor/report/status_file.hpp"
#include "supervisor/report/terminal_output.hpp"

namespace stint {

// Connects a running supervisor with its user. It passes each piece of news on to the status, the event
// log and the terminal. The threads of several devices may share it.
class Monitor final : public RunEvents {
 public:
  Monitor(bool json, std::optional<Seconds> stop_after) : requests(stop_after), terminal_(json) {}

  Requests requests;
  StatusFile status;

  // Call these three before other threads use the monitor. For the first, the caller has locked the run.
  void attach(const RunLayout& run, const std::string& name);
  void leave_terminal_to_program(Loudness loudness);
  void set_queued(bool queued);

  [[nodiscard]] Request request() const override { return requests.current(); }
  // The result lasts until the user asks to stop.
  [[nodiscard]] Patience patience();

  void count(const Counters& more) override { status.count(more); }
  void count_kernels(const std::vector<KernelRecord>& more, std::optional<Seconds> watchdog,
                     bool is_told) override;
  [[nodiscard]] Counters counters() const { return status.counters(); }
  void set_worker(const void* owner, std::optional<int> id) override { status.set_worker(owner, id); }
  void set_long_launch(const void* owner, const std::optional<LongLaunch>& launch) override {
    status.set_long_launch(owner, launch);
  }
  void set_interval(Seconds interval) override {
    status.set(&Status::checkpoint_interval_s, interval.count());
  }
  // Notes where the workers are now, which may be past the newest checkpoint.
  void moved(const Position& position, bool rate_begins_anew = false);

  // An urgent event is shown even when the user has asked for quiet.
  void emit(Event event, bool is_urgent = false);
  void notice(const std::string& message) override { emit({"notice", message}); }
  void warning(const std::string& message) { emit({"notice", message}, true); }
  void failure(const std::string& message) override;
  // Reports that no worker is left, since the run has paused or ended.
  void halted(RunState state, const std::string& message);

 private:
  Mutex mutex_;  // It gives the log and the terminal the same order of events.
  std::optional<EventLog> log_ STINT_GUARDED_BY(mutex_);
  TerminalOutput terminal_ STINT_GUARDED_BY(mutex_);
  std::set<std::string> slow_kernels_ STINT_GUARDED_BY(mutex_);  // The user has heard of these.
};

}  // namespace stint
