// These are the commands `status` and `list`.

#include <algorithm>

#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/registry/run_list.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"
#include "supervisor/report/kernel_table.hpp"
#include "supervisor/report/progress.hpp"

namespace stint {
namespace {

std::string status_text(const RunLayout& run, const RunStatus& status) {
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<14}{}\n", label, value);
  };
  const auto time = [](double seconds) { return time_text(Seconds(seconds)); };
  const Counters& counters = status.counters;
  row(status.kind, status.job);
  if (status.program_pid) row("process", std::to_string(*status.program_pid));
  row("state", to_text(status.state));
  row("device", status.device);
  row("progress", status.position_text);
  if (const auto& launch = status.long_launch; launch && status.has_supervisor())
    row("long launch", fmt::format("kernel '{}' has run for {}", launch->kernel, time(launch->time_s)));
  row("resumable", status.resumable_text + (status.history_is_short ? ", since its history ends there" : ""));
  if (status.rows_received > 0) row("received", count_text(status.rows_received, "row"));
  row("rate", rate_text(status));
  if (status.rates.time_left_s) row("time left", time(*status.rates.time_left_s));
  if (status.launch_time_left_s)
    row("this launch", time(*status.launch_time_left_s) + " left; more launches may follow");
  row("time", fmt::format("{}: kernel {}, upload {} ({}), download {}", time(counters.elapsed_s),
                          time(counters.kernel_s), time(counters.upload_s),
                          size_text(counters.uploaded_bytes), time(counters.download_s)));
  row("slices",
      fmt::format("{}, the longest {}", count_text(counters.slices), time(counters.longest_slice_ms / 1e3)));
  row("checkpoints",
      status.checkpoint_time
          ? fmt::format("{}, every {}, the last {} ago", count_text(counters.checkpoints),
                        time(status.checkpoint_interval_s), time(wall_time() - *status.checkpoint_time))
      : status.state == RunState::running && counters.slices > 0
          ? fmt::format("none yet; the first comes after about {} of work",
                        time(status.checkpoint_interval_s))
          : "none yet");
  row("restarts", count_text(counters.restarts));
  row("last failure", status.last_failure.value_or(""));
  row("results", status.results);
  row("note", status.note);
  if (status.state == RunState::paused || (!status.has_supervisor() && status.state != RunState::done))
    row("next", "stint resume " + command_word(run.root));
  return status.kernels.empty() ? text : text + '\n' + kernel_table(status);
}

// An argument may be a whole script.
std::string command_cell(const RunStatus& status) {
  constexpr std::size_t most_bytes = 40;
  auto words = status.command;
  if (words.empty()) return status.job.empty() ? "-" : status.job;
  words.front() = status.job;
  auto text = fmt::format("{}", fmt::join(words, " "));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  if (text.size() <= most_bytes) return text;
  auto end = most_bytes - 3;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // This byte is in the middle of a UTF-8 character.
  return text.substr(0, end) + "...";
}

}  // namespace

ExitCode status_command(const Options& options) {
  const RunLayout run{to_path(options.target)};
  RunStatus status = view_of(run)->status();
  if (options.follow) {
    Console console;
    for (Clock::time_point logged; status.has_supervisor(); nap(250ms), status = view_of(run)->status()) {
      if (const auto terminal = error_terminal(); terminal && !options.json) {
        console.set_progress(progress_line(status, terminal->columns, console.has_colour()),
                             status.program_pid ? std::nullopt : status.position.progress);
      } else if (since(logged) >= 1s) {
        logged = Clock::now();
        print_answer((options.json
                          ? json_text(status_json(status))
                          : to_text(status.state) + ": " + progress_line(status, std::nullopt, false)) +
                     '\n');
      }
    }
  }
  print_answer(options.json ? json_text(status_json(status)) + '\n' : status_text(run, status));
  return ExitCode::done;
}

ExitCode list_command(const Options& options) {
  std::vector<std::pair<Path, RunStatus>> runs;
  for (const auto& folder : known_runs()) runs.emplace_back(folder, status_or_fault(folder));
  std::ranges::stable_partition(runs, [](const auto& run) { return run.second.has_supervisor(); });

  std::vector<std::vector<std::string>> rows{
      {"state", "progress", "time left", "resumable", "size", "command or job", "folder"}};
  Json json = Json::array();
  for (const auto& [folder, status] : runs) {
    const auto bytes = run_bytes({folder});
    const auto& left = status.rates.time_left_s;
    rows.push_back({to_text(status.state), status.position_text, left ? time_text(Seconds(*left)) : "-",
                    status.resumable_text.empty() ? "-" : status.resumable_text, size_text(bytes),
                    command_cell(status), to_text(folder)});
    json.emplace_back(status_json(status)).update({{"folder", to_text(folder)}, {"size_bytes", bytes}});
  }
  options.json ? print_json(json) : print_answer(runs.empty() ? "You have no runs.\n" : table_text(rows));
  return ExitCode::done;
}

}  // namespace stint
