#pragma once

#include <map>
#include <set>

#include "shared/platform/watched_process.hpp"
#include "supervisor/exec/driver_sets.hpp"

namespace stint {

// Holds the contexts of a program and of the processes that it starts, as they come and go. Only the thread
// that made it may use it.
class ContextPool {
 public:
  // Starts the first worker.
  explicit ContextPool(const ContextSetting& setting) : setting_(setting), drivers_(setting) {}

  // Call this many times a second. It serves new contexts, drops those that have ended, and updates the
  // status.
  void attend();

  // Asks every context to pause or to go on. Returns whether the pause is complete, with no worker left.
  bool set_paused(bool paused);

  // Returns whether a living process has a context that works.
  [[nodiscard]] bool is_serving() const;
  // Returns whether Stint has ever failed a context.
  [[nodiscard]] bool has_failed() const;
  [[nodiscard]] bool is_within_launch() const { return is_within_launch_; }
  struct UnfinishedProcess {
    std::uint32_t id = 0;
    ProgramEnding ending;
  };
  // Returns a process, other than the program's first, that has used a device and then failed or was killed.
  [[nodiscard]] std::optional<UnfinishedProcess> unfinished_process(std::uint32_t first) const;

  // Has each context take a checkpoint now, and waits at most this long for that.
  void take_checkpoints(Seconds timeout);
  // The program has just had a signal, or is about to. Until forget_signal(), each context keeps a checkpoint
  // from before that, and none is retired. The workers go on.
  void note_signal(bool has_come);
  void forget_signal();

  // These two end every worker: the first after a checkpoint, and the second without one.
  void stop();
  void abandon() { end_workers(ServedContext::Wish::abandon); }
  // Call this first where an error, or a signal that Stint did not get, has ended the program.
  void note_interruption();
  // Retires the contexts that the program has finished with, and sets aside those of a process that has
  // failed.
  void retire_finished() { drop_ended(0s); }
  // After stop() or abandon(), this leaves the contexts as a resume needs them. `ended_abruptly` says that
  // the program did not exit in order, and then only a context in which it has lately released something goes
  // back.
  void go_back_before_interruption(bool ended_abruptly);
  // Flushes the histories and the newest checkpoints, after that.
  void sync();

 private:
  struct Process {
    std::uint32_t id = 0;
    std::optional<WatchedProcess> watch;  // This goes when the process has ended.
    std::optional<Clock::time_point> ended;
    ProgramEnding ending;
    bool has_worked = false;
    bool is_worker = false;
  };
  struct Entry {
    std::shared_ptr<Process> process;
    std::unique_ptr<ServedContext> context;
    std::optional<Clock::time_point> released;
  };

  void note_ended_processes();
  void accept_requests();
  // Retires the contexts that the program has finished with, at least this long ago.
  void drop_ended(Seconds age);
  void end_workers(ServedContext::Wish wish);
  void report_position();

  ContextSetting setting_;
  DriverSets drivers_;
  std::map<std::uint32_t, Entry> entries_;
  std::map<std::uint32_t, std::shared_ptr<Process>> living_;
  std::vector<UnfinishedProcess> unfinished_;
  bool has_signal_ = false;
  bool is_within_launch_ = false;
  std::optional<std::uint32_t> rings_seen_;
  std::set<std::string> device_names_;
  std::map<std::uint32_t, std::uint64_t> commands_of_dropped_;
  std::uint64_t commands_reported_ = 0;
};

}  // namespace stint
