#include <algorithm>
#include <utility>

#include "shared/platform/power.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/events.hpp"

namespace stint {
namespace {

// Turns events into lines for people. A row of checkpoints becomes one line.
class LogTeller {
 public:
  explicit LogTeller(bool is_program) : is_program_(is_program) {}

  void tell(const Event& event) {
    if (event.checkpoint) {
      ++checkpoints_;
    } else {
      tell_of_checkpoints();
      if (event.event == "started") tell_if_cut_off();
      tell(event.time, event.message);
    }
    const auto is_end = event.event == "stopped" || event.event == "done" || event.event == "failed" ||
                        event.event == "interrupted";
    is_open_ = event.event == "started" || (is_open_ && !is_end);
    last_ = event;
  }

  void tell_of_checkpoints() {
    if (checkpoints_ == 0) return;
    const auto count = std::exchange(checkpoints_, 0);
    tell(last_.time, fmt::format("Took {} at {}.",
                                 count == 1 ? "a checkpoint" : count_text(count) + " checkpoints, the last",
                                 place_text(*last_.checkpoint)));
  }

  // Call this where the supervisor that wrote the last event is known to have gone.
  void tell_if_cut_off() {
    if (std::exchange(is_open_, false))
      tell(last_.time, "After this, Stint was cut off, as by a kill, a crash of the system or a power cut.");
  }

 private:
  [[nodiscard]] std::string place_text(const Event::Committed& at) const {
    auto steps = count_text(at.steps_done, is_program_ ? "command" : "step");
    if (!at.progress || (is_program_ && at.progress == 1.0)) return steps;
    const auto percent = fmt::format("{:.1f}%", 100 * *at.progress);
    return is_program_ ? fmt::format("{} and {} of a launch", steps, percent) : percent;
  }

  static void tell(double time, const std::string& message) {
    std::string text = date_text(time) + "  ";
    const std::string indent(text.size(), ' ');
    for (const char letter : message) text += letter == '\n' ? '\n' + indent : std::string(1, letter);
    print_answer(text + '\n');
  }

  bool is_program_;
  bool is_open_ = false;           // A supervisor has started, and has not said how it ended.
  std::uint64_t checkpoints_ = 0;  // These have not been told of. The last is the last event.
  Event last_;
};

}  // namespace

ExitCode log_command(const Options& options) {
  constexpr Seconds between_checkpoint_lines = 10s;
  const RunLayout run{to_path(options.target)};
  // The log is wanted most when the rest is damaged, so the status is read only to say what is wrong.
  if (!path_exists(run.events())) static_cast<void>(view_of(run)->status());
  LogTeller teller(run.is_program());
  std::uint64_t offset = 0;
  for (Clock::time_point told;; nap(100ms)) {
    const bool is_running = is_locked(run.lock());
    for (const auto& event : read_events(run.events(), offset))
      options.json ? print_answer(event.json + '\n') : teller.tell(event);
    const bool is_last = !is_running || !options.follow;
    if (is_last || since(told) >= between_checkpoint_lines) {
      teller.tell_of_checkpoints();
      told = Clock::now();
    }
    if (!is_running && !is_locked(run.lock())) teller.tell_if_cut_off();
    if (is_last) return ExitCode::done;
  }
}

}  // namespace stint
