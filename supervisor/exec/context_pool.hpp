#pragma once

#include <map>
#include <set>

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

  // These two end every worker: the first after a checkpoint, and the second without one.
  void stop() { end_workers(ServedContext::Wish::stop); }
  void abandon() { end_workers(ServedContext::Wish::abandon); }
  // Call this first where a signal or an error may be ending the program.
  void note_interruption();
  // After stop() or abandon(), each of these two leaves the contexts as a resume needs them. The first is for
  // a program that has noticed nothing. `ended_abruptly` says that the program did not exit in order, and
  // then only a context in which it has lately released something goes back.
  void retire_finished() { drop_ended(0s); }
  void go_back_before_interruption(bool ended_abruptly);
  // Flushes the histories and the newest checkpoints, after that.
  void sync();

 private:
  struct Entry {
    std::uint32_t process = 0;
    std::unique_ptr<ServedContext> context;
    std::optional<Clock::time_point> process_ended;
    std::optional<Clock::time_point> released;
  };

  void accept_requests();
  // Retires the contexts that the program has finished with, at least this long ago.
  void drop_ended(Seconds age);
  void end_workers(ServedContext::Wish wish);
  void report_position();

  ContextSetting setting_;
  DriverSets drivers_;
  std::map<std::uint32_t, Entry> entries_;
  std::optional<std::uint32_t> rings_seen_;
  std::set<std::string> device_names_;
  std::map<std::uint32_t, std::uint64_t> commands_of_dropped_;
  std::uint64_t commands_reported_ = 0;
};

}  // namespace stint
