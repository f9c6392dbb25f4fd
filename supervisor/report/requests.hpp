#pragma once

#include <optional>

#include "shared/platform/console.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/report/run_events.hpp"

namespace stint {

// Tells what the user wants of a running supervisor: by a signal, by --stop-after, or by a file that another
// command has put in the run's folder. Once it is set up, any thread may ask it.
class Requests {
 public:
  explicit Requests(std::optional<Seconds> stop_after) : stop_after_(stop_after) {}

  // Starts to heed the run's folder. What it holds now was meant for an earlier supervisor.
  void attach(const RunLayout& run) {
    for (const auto& file : {run.stop_request(), run.finish_request(), run.pause_request()})
      remove_file(file);
    run_ = run;
  }
  void ask_to_finish() { is_finish_asked_ = true; }
  // --stop-after counts from the end of the wait in the queue.
  void set_queued(bool queued) { began_ = queued ? std::nullopt : std::optional(Clock::now()); }

  [[nodiscard]] bool is_stop_asked() const { return stop_signalled() || is_stop_ordered(); }
  // Returns whether nobody meant this run in particular to stop, as in a shutdown.
  [[nodiscard]] bool is_stopped_by_system() const { return is_stop_from_system() && !is_stop_ordered(); }
  [[nodiscard]] Request current() const {
    if (is_stop_asked()) return Request::stop;
    return is_finish_asked_ || (run_ && path_exists(run_->finish_request())) ? Request::finish
                                                                             : Request::none;
  }
  // A request to stop or to finish goes before one to pause.
  [[nodiscard]] bool is_pause_asked() const {
    return run_ && path_exists(run_->pause_request()) && current() == Request::none;
  }

 private:
  [[nodiscard]] bool is_stop_ordered() const {
    return (stop_after_ && began_ && since(*began_) >= *stop_after_) ||
           (run_ && path_exists(run_->stop_request()));
  }

  std::optional<Seconds> stop_after_;
  std::optional<Clock::time_point> began_ = Clock::now();
  std::optional<RunLayout> run_;
  bool is_finish_asked_ = false;
};

}  // namespace stint
