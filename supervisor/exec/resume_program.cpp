#include "supervisor/exec/resume_program.hpp"

#include <algorithm>

#include "shared/journal/driver_variables.hpp"
#include "shared/platform/host_process.hpp"
#include "shared/platform/machine/search_path.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/folder/program_view.hpp"
#include "supervisor/exec/folder/search_paths.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/folder/run_files.hpp"

namespace stint {
namespace {

constexpr std::string_view how_to_start_over =
    "Add --fresh to `stint exec` to delete that run and start over, or --dir to keep both.";

ProgramRun read_stored_program(const RunLayout& run) {
  try {
    auto stored = read_sealed<ProgramRun>(run.program());
    if (stored.command.empty()) fail(ExitCode::storage, "{} names no program.", to_text(run.program()));
    return stored;
  } catch (const Error& error) {
    fail(error.code(), "{}\n{}", error.what(), how_to_start_over);
  }
}

void enter_working_folder(ExecRequest& request, const std::string& stored) {
  if (!is_folder(to_path(stored))) {
    refuse(
        "{} ran in {}, which is not there.\nGo to where it now is, and give the same `stint exec` command "
        "again.",
        program_name(request.program), stored);
  }
  request.program.working_folder = stored;
  if (is_same_file(to_path(stored), current_folder())) return;
  request.folder = to_text(absolute_path(to_path(*request.folder)));
  const Path run = real_path(to_path(*request.folder));
  const Path home = real_path(to_path(stored));
  request.runs_elsewhere = std::ranges::mismatch(home, run).in1 != home.end();
  enter_folder(to_path(stored));
  if (has_environment_variable("PWD")) set_environment_variable("PWD", stored);
}

}  // namespace

std::optional<std::string> finished_program(const RunLayout& run) {
  const RunStatus status = ProgramView(run).status();
  if (status.has_supervisor()) lock_run(run);
  if (status.state != RunState::done || path_exists(early_end_mark(run))) return std::nullopt;
  return status.job;
}

bool goes_on_with_stored_run(const ExecRequest& request) {
  const RunLayout run{to_path(*request.folder)};
  if (request.fresh || !run.is_program()) return false;
  const auto state = try_read_sealed<Status>(run.status()).value_or(Status()).state;
  if (!request.resumes) {
    // A supervisor writes its status before it starts the program.
    if (!path_exists(run.status()) && !path_exists(run.contexts())) return false;
    if (state == RunState::done)
      return path_exists(early_end_mark(run)) && read_stored_program(run).command == request.program.command;
    // A program that fails before it has used a device, as with a mistyped name, leaves nothing to lose.
    if (state == RunState::failed && !holds_work(run)) return false;
  }
  const auto stored = read_stored_program(run);
  if (!request.program.command.empty() && request.program.command != stored.command) {
    refuse("{} holds the unfinished run of another command: {}\nGo on with it: stint resume {}\n{}",
           to_text(run.root), fmt::join(stored.command, " "), command_word(run.root), how_to_start_over);
  }
  return true;
}

ExecRequest complete_from_folder(ExecRequest request) {
  if (!request.folder) request.folder = to_text(to_path(request.program.command.front()).stem() += ".run");
  const RunLayout run{to_path(*request.folder)};
  // Taking the lock says what to do about a run that is running.
  if (is_locked(run.lock()) && !request.resumes) return request;
  request.resumes = goes_on_with_stored_run(request);
  for (const char* name : journal::build_variables) {
    if (auto value = environment_variable(name); !value.empty())
      request.program.build_variables[name] = std::move(value);
  }
  if (!request.resumes) {
    request.program.start_time = wall_time();
    note_search_paths(request.program);
    return request;
  }

  const auto stored = read_stored_program(run);
  ProgramRun& program = request.program;
  // A command that is given again runs as it would without Stint: here, and with the present search paths.
  // The project may have been moved or copied, or its paths put right.
  const bool is_given_again = !program.command.empty();
  program.command = stored.command;
  program.start_time = stored.start_time;
  program.inexact = program.inexact || stored.inexact;
  if (!program.grace) program.grace = stored.grace;
  if (!program.history_bytes) program.history_bytes = stored.history_bytes;
  for (const auto& kernel : stored.whole_kernels) {
    if (std::ranges::count(program.whole_kernels, kernel) == 0) program.whole_kernels.push_back(kernel);
  }
  request.settings = request.settings.over(try_read_sealed<Settings>(run.settings()).value_or(Settings()));
  if (!is_given_again) enter_working_folder(request, stored.working_folder);
  if (!is_given_again && restore_search_paths(stored)) {
    program.full_path = stored.full_path;
    program.search_paths = stored.search_paths;
  } else {
    note_search_paths(program);
  }
  return request;
}

}  // namespace stint
