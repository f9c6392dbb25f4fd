#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "shared/store/run_layout.hpp"
#include "supervisor/folder/held_files.hpp"
#include "supervisor/folder/run_status.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/events.hpp"
#include "supervisor/report/progress.hpp"
#include "supervisor/report/run_events.hpp"

namespace stint {

// Connects a running supervisor with its user. It takes requests to stop, and keeps the status file, the
// event log and the progress line up to date. The threads of several devices may share it.
class Monitor final : public RunEvents {
 public:
  Monitor(bool json, std::optional<Seconds> stop_after);

  // Starts to write the status and the event log in the run's folder, which the caller has locked. The status
  // shows `name` as the job. Call this before other threads use the monitor.
  void attach(const RunLayout& run, const std::string& name);
  // From now on there is no progress line, and each message says that it is Stint's. With `quiet`, only
  // failures and warnings are shown. Call this before other threads use the monitor.
  void leave_terminal_to_program(bool quiet);
  void request_finish() { finish_asked_ = true; }
  [[nodiscard]] Request request() const override;
  // A request to stop or to finish goes before one to pause.
  [[nodiscard]] bool is_pause_asked() const;
  // Call this once every worker has ended, and again when the work goes on.
  void set_paused(bool paused);
  // The run's time, and that of --stop-after, counts from the end of its wait in the queue. Call this before
  // other threads use the monitor.
  void set_queued(bool queued);
  // The result lasts until the user asks to stop.
  [[nodiscard]] Patience patience();
  // Returns the status as the last supervisor left it.
  [[nodiscard]] const Status& inherited() const { return inherited_; }

  void count(const Counters& more) override;
  void count_at_least(const Counters& stored);
  [[nodiscard]] Counters counters() const;
  void set_worker(const void* owner, std::optional<int> id) override;
  void set_program(int id);
  void set_device(const std::string& name);
  void set_interval(Seconds interval) override;
  void set_rows_received(std::uint64_t rows);
  // Notes where the workers are now, which may be past the newest checkpoint. It writes the status if that is
  // due.
  void moved(const Position& position);

  void started(const std::string& message);
  void notice(const std::string& message) override;
  // This is a notice that is shown even when the user has asked for quiet.
  void warning(const std::string& message);
  void failure(const std::string& message) override;
  void checkpoint(const Checkpoint& checkpoint, std::uint64_t steps_done, std::optional<std::uint64_t> shard);
  void ended(RunState state, const std::string& message);

 private:
  void emit(Event event, bool is_urgent = false);
  void publish();

  mutable std::recursive_mutex mutex_;
  Console console_;
  bool json_;
  std::optional<Seconds> stop_after_;
  bool finish_asked_ = false;
  bool beside_program_ = false;
  bool quiet_ = false;
  bool queued_ = false;
  Clock::time_point began_ = Clock::now();
  std::optional<Clock::time_point> paused_since_;
  Seconds earlier_pauses_{};

  std::optional<RunLayout> run_;
  std::optional<EventLog> log_;
  Status inherited_;
  Status status_;
  std::map<const void*, int> workers_;
  RateMeter meter_;
  Clock::time_point published_;
  Clock::time_point logged_line_ = Clock::now();
};

}  // namespace stint
