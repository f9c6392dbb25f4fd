#include <algorithm>

#include "shared/base/list_of.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/exec/exec_folder.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/job/run/run_folder.hpp"
#include "supervisor/registry/run_list.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

struct Cleaned {
  Path folder;
  std::uint64_t freed_bytes = 0;
  std::uint64_t size_bytes = 0;
  std::string why_left;
  bool has_failed = false;
};

// Returns why the run still needs its files, or nothing if it is finished. A program's run keeps only its
// record then, unless a worker held on to a file.
std::string why_needed(const RunLayout& run) {
  if (run.is_merged()) return "";
  const RunStatus status = status_or_fault(run.root);
  if (status.may_be_resumed) return "its program had a signal, and may have ended early";
  return status.state == RunState::done ? "" : "it is " + to_text(status.state);
}

void require_cleanable(const RunLayout& run, bool force) {
  if (!holds_run(run)) refuse("{} is not a run's folder, so nothing was deleted.", to_text(run.root));
  if (is_locked(run.lock())) lock_run(run);  // This says who has it.
  if (const auto reason = force ? "" : why_needed(run); !reason.empty()) {
    refuse(
        "{0} is not finished: {1}. Nothing was deleted.\n"
        "To go on with it: stint resume {2}\nTo delete it, with its work so far: stint clean --force {2}",
        to_text(run.root), reason, command_word(run.root));
  }
}

void remove_whole_run(const RunLayout& run) {
  {
    const FileLock lock = lock_run(run);
    run.is_program() ? remove_exec_folder(run, false) : remove_all_but_results(run);
  }
  remove_file(run.lock());
  remove_folder_if_empty(run.root);
}

// Returns why it has left the run alone, if it has.
std::string remove_spare_files(const RunLayout& run) {
  if (auto reason = why_needed(run); !reason.empty()) return reason;
  const FileLock lock = lock_run(run);
  const auto state = try_read_sealed<Status>(run.status()).value_or(Status()).state;
  // The run may have gone on before it was locked.
  if (run.is_program() ? state != RunState::done : !run.is_done()) return "it has just gone on";
  run.is_program() ? remove_contexts(run) : remove_spare_slots(run);
  return "";
}

Cleaned clean_run(const RunLayout& run, bool force) {
  Cleaned cleaned{run.root};
  const auto before = run_bytes(run);
  try {
    if (!run.is_merged() && force) remove_whole_run(run);
    if (!run.is_merged() && !force) cleaned.why_left = remove_spare_files(run);
  } catch (const Error& error) {
    // One run's trouble must not keep the others from being cleaned.
    const std::string_view message = error.what();
    cleaned.why_left = message.substr(0, message.find('\n'));
    cleaned.has_failed = true;
  }
  cleaned.size_bytes = run_bytes(run);
  if (cleaned.why_left.empty() || cleaned.has_failed)
    cleaned.freed_bytes = before - std::min(before, cleaned.size_bytes);
  return cleaned;
}

Json cleaned_json(const Cleaned& run) {
  return {{"folder", to_text(run.folder)},
          {"freed_bytes", run.freed_bytes},
          {"size_bytes", run.size_bytes},
          {"why_left", run.why_left.empty() ? Json() : Json(run.why_left)}};
}

std::string cleaned_table(const std::vector<Cleaned>& runs) {
  std::vector<std::vector<std::string>> rows{{"freed", "left", "folder"}};
  for (const auto& run : runs) {
    rows.push_back({size_text(run.freed_bytes), size_text(run.size_bytes),
                    to_text(run.folder) + (run.why_left.empty() ? "" : fmt::format(" ({})", run.why_left))});
  }
  return runs.empty() ? "" : table_text(rows);
}

}  // namespace

ExitCode clean_command(const Options& options) {
  if (options.force && options.folders.empty())
    refuse("--force deletes unfinished runs too, so name each of them.\n`stint list` shows your runs.");
  auto folders = list_of(options.folders, to_path);
  for (const auto& folder : folders) require_cleanable({folder}, options.force);
  if (folders.empty()) folders = known_runs();

  const auto runs = list_of(folders, [&](const Path& folder) { return clean_run({folder}, options.force); });
  std::uint64_t freed = 0;
  for (const auto& run : runs) freed += run.freed_bytes;
  options.json ? print_json({{"freed_bytes", freed}, {"runs", list_of(runs, cleaned_json)}})
               : print_answer(fmt::format("{}Freed {}.\n", cleaned_table(runs), size_text(freed)));
  return std::ranges::any_of(runs, &Cleaned::has_failed) ? ExitCode::storage : ExitCode::done;
}

}  // namespace stint
