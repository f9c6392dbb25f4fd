#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"
#include "supervisor/report/progress.hpp"

namespace stint {
namespace {

std::string status_text(const RunLayout& run, const Status& status) {
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<14}{}\n", label, value);
  };
  const auto time = [](double seconds) { return time_text(Seconds(seconds)); };
  const Counters& counters = status.counters;
  row(status.is_of_program ? "program" : "job", status.job);
  if (status.program_pid) row("process", std::to_string(*status.program_pid));
  row("state", to_text(status.state));
  row("device", status.device);
  row("progress", status.is_of_program ? program_position_text(status.position) : to_text(status.position));
  if (status.rows_received > 0) row("received", count_text(status.rows_received, "row"));
  row("rate", rate_text(status));
  if (status.rates.time_left_s) row("time left", time(*status.rates.time_left_s));
  row("time", fmt::format("{}: kernel {}, upload {} ({}), download {}", time(counters.elapsed_s),
                          time(counters.kernel_s), time(counters.upload_s),
                          size_text(counters.uploaded_bytes), time(counters.download_s)));
  row("slices",
      fmt::format("{}, the longest {}", count_text(counters.slices), time(counters.longest_slice_ms / 1e3)));
  row("checkpoints",
      status.checkpoint_time
          ? fmt::format("{}, every {}, the last {} ago", count_text(counters.checkpoints),
                        time(status.checkpoint_interval_s), time(wall_time() - *status.checkpoint_time))
          : "none yet");
  row("restarts", count_text(counters.restarts));
  row("last failure", status.last_failure.value_or(""));
  if (status.state == RunState::done && !status.is_of_program) row("results", to_text(run.results()));
  row("note", status.note);
  if (status.state != RunState::done && status.state != RunState::running &&
      status.state != RunState::queued &&
      (status.state == RunState::paused || !path_exists(no_history_mark(run))))
    row("next", "stint resume " + command_word(run.root));
  return text;
}

}  // namespace

ExitCode status_command(const Options& options) {
  const RunLayout run{to_path(options.target)};
  Status status = read_status(run);
  if (options.follow) {
    Console console;
    for (Clock::time_point logged; status.has_supervisor(); nap(250ms), status = read_status(run)) {
      if (const auto terminal = error_terminal(); terminal && !options.json) {
        console.set_progress(progress_line(status, terminal->columns, console.has_colour()));
      } else if (since(logged) >= 1s) {
        logged = Clock::now();
        print_answer((options.json
                          ? to_json_line(status)
                          : to_text(status.state) + ": " + progress_line(status, std::nullopt, false)) +
                     '\n');
      }
    }
  }
  print_answer(options.json ? to_json_line(status) + '\n' : status_text(run, status));
  return ExitCode::done;
}

}  // namespace stint
