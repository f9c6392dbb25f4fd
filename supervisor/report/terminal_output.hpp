#pragma once

#include <algorithm>
#include <string>

#include "shared/platform/console.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/events.hpp"
#include "supervisor/report/progress.hpp"

namespace stint {

// Says which events are shown beside a program's output.
enum class Loudness { all, urgent, none };

// Decides what a running supervisor shows of its events and its progress. One thread uses it at a time.
class TerminalOutput {
 public:
  explicit TerminalOutput(bool json) : json_(json) {}

  // Another process writes here too. From now on there is no progress line, and each message says that it is
  // Stint's.
  void share(Loudness loudness) {
    is_shared_ = true;
    loudness_ = loudness;
  }
  // Where there is no terminal, progress is a line now and then, ever more rarely from this call on.
  void restart_clock() { began_ = last_line_ = Clock::now(); }

  void show(const Event& event, const std::string& json_line, bool is_urgent) {
    if (json_) console_.print(json_line, event.is_routine());
    if (event.is_routine() || loudness_ > (is_urgent ? Loudness::urgent : Loudness::all)) return;
    if (is_shared_) {
      const bool is_midway = event.event == "notice" || event.event == "failure" || event.event == "paused";
      return console_.say_beside_program("stint: " + event.message, is_midway);
    }
    // The error that ends a run is printed by main().
    if (event.event != to_text(RunState::failed)) console_.say(event.message);
  }

  void show_kernels(std::string table) {
    if (table.empty() || loudness_ != Loudness::all) return;
    table.pop_back();
    is_shared_
        ? console_.say_beside_program("stint: The run had trouble. These are its kernels:\n" + table, false)
        : console_.say(table);
  }

  void show_progress(const Status& status) {
    if (is_shared_) return;
    if (const auto terminal = error_terminal()) {
      console_.set_progress(progress_line(status, terminal->columns, console_.has_colour()),
                            status.position.progress);
    } else if (since(last_line_) >= std::clamp<Seconds>(since(began_) / 4, 10s, 10min)) {
      last_line_ = Clock::now();
      console_.say(progress_line(status, std::nullopt, false));
    }
  }
  void clear_progress() { console_.set_progress(""); }

 private:
  Console console_;
  bool json_;
  bool is_shared_ = false;
  Loudness loudness_ = Loudness::all;
  Clock::time_point began_ = Clock::now();
  Clock::time_point last_line_ = began_;
};

}  // namespace stint
