#include "supervisor/exec/exec_folder.hpp"

#include "shared/journal/meeting_place.hpp"
#include "shared/journal/stored/array_mark.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/folder/earlier_run.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/folder/shown_drivers.hpp"
#include "supervisor/folder/run_files.hpp"

namespace stint {
namespace {

void require_no_other_use(const RunLayout& run) {
  if (run.is_program()) return;
  if (path_exists(run.plan()) || run.is_merged())
    refuse("{} holds the run of a job, and not of a program.\nChoose another folder with --dir.",
           to_text(run.root));
  auto names = own_files(run);
  names.insert(names.end(), {run.contexts(), run.checkpoints()});
  if (const auto taken = std::ranges::find_if(names, path_exists); taken != names.end())
    refuse("{} is in the way, and is no part of a program's run.\nChoose another folder with --dir.",
           to_text(*taken));
}

// The files of clients and workers have no extension, except while they are drafts.
void remove_files_without_extension(const Path& folder, Keep keep = Keep::nothing,
                                    const RemoveFile& remove = remove_file) {
  for (const auto* extension : {"", ".new"}) {
    for (const auto& file : files_in(folder, extension)) {
      if (is_file(file) && (keep == Keep::nothing || file != journal::history_file(folder))) remove(file);
    }
  }
}

void empty_exec_folder(const RunLayout& run) {
  remove_contexts(run);
  // The status goes last, because it says whether the rest may be deleted.
  for (const auto& file :
       {run.settings(), run.events(), run.stop_request(), run.pause_request(), run.status()})
    remove_file(file);
}

}  // namespace

void claim_exec_folder(const RunLayout& run, Session& session) {
  // A folder that is refused must not be left with a lock file.
  require_no_other_use(run);
  make_folder(folder_above(run.root));
  make_new_folder(run.root, Privacy::private_to_user);
  try {
    session.lock(run);
  } catch (const Error& error) {
    if (error.code() != ExitCode::locked) throw;
    refuse("{}\nTo run both at once, give this one another folder with --dir.", error.what());
  }
  require_no_other_use(run);
}

void reopen_exec_folder(const RunLayout& run, const ProgramRun& program, const Settings& settings) {
  const auto stored = read_sealed<ProgramRun>(run.program());
  for (const auto& [number, folder] : context_folders(run)) {
    if (stored.build_variables != program.build_variables && has_had_commands(folder))
      mark_as_earlier(folder, stored, Durability::flushed);
    remove_files_without_extension(folder, Keep::history);
    remove_folder_if_empty(folder);
  }
  remove_files_without_extension(run.contexts());
  write_sealed(run.program(), program);
  write_sealed(run.settings(), settings);
}

std::optional<Path> reset_exec_folder(const RunLayout& run, const ProgramRun& program,
                                      const Settings& settings) {
  empty_exec_folder(run);
  std::optional<Path> kept;
  if (path_exists(run.contexts())) {
    for (int number = 1; !kept || path_exists(*kept); ++number)
      kept = run.root / fmt::format("kept-{}", number);
    rename_path(run.contexts(), *kept);
  }
  // These are flushed with the first checkpoint that is, so that a short program never waits for the disk.
  write_sealed(run.program(), program, Durability::unflushed);
  write_sealed(run.settings(), settings, Durability::unflushed);
  return kept;
}

void remove_checkpoints(const Path& context_folder, const RemoveFile& remove) {
  const Path checkpoints = context_checkpoints(context_folder);
  for (const auto& slot : slot_files(checkpoints)) remove(slot);
  for (const auto& file : payload_files(checkpoints)) remove(file);
  for (const auto& slot : files_in(checkpoints, ".lost")) remove_file(slot);
  remove_folder_if_empty(checkpoints);
}

void remove_context(const Path& folder, Keep keep, const RemoveFile& remove) {
  if (keep != Keep::history_and_checkpoints) remove_checkpoints(folder, remove);
  remove_files_without_extension(folder, keep, remove);
  remove_file(earlier_mark(folder));
  remove_folder_if_empty(folder);
}

void remove_contexts(const RunLayout& run, const RemoveFile& remove) {
  for (const auto& context : context_folders(run)) remove_context(context.second, Keep::nothing, remove);
  remove_file(journal::client_registration(run.contexts()));
  remove_file(journal::changing_arrays_mark(run.contexts()));
  remove_file(short_history_mark(run));
  remove_file(shown_drivers_file(run));
  remove_files_without_extension(run.contexts());
  remove_folder_if_empty(run.contexts());
}

void remove_exec_folder(const RunLayout& run, bool with_its_lock) {
  empty_exec_folder(run);
  remove_file(run.program());
  if (with_its_lock) remove_file(run.lock());
}

}  // namespace stint
