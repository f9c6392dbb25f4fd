#include "supervisor/commands/choose_view.hpp"

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/base/list_of.hpp"
#include "shared/platform/power.hpp"
#include "shared/store/file_lock.hpp"
#include "supervisor/arrays/npy_elements.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/folder/program_view.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/job/run/job_view.hpp"

namespace stint {
namespace {

std::unique_ptr<RunView> make_view(const RunLayout& run, bool is_program) {
  if (is_program) return std::make_unique<ProgramView>(run);
  return std::make_unique<JobView>(run);
}

}  // namespace

std::unique_ptr<RunView> view_of(const RunLayout& run) { return make_view(run, run.is_program()); }

std::unique_ptr<RunView> view_around(const Path& path) {
  Path folder = real_path(path);
  // The deepest checkpoints are shards/N/checkpoints/FILE and contexts/N/checkpoints/FILE.
  for (int up = 0; up <= 4; ++up, folder = folder_above(folder)) {
    const RunLayout run{folder};
    if (holds_run(run)) return view_of(run);
  }
  return view_of({path});
}

RunStatus status_or_fault(const Path& folder) {
  try {
    return view_of({folder})->status();
  } catch (const Error& error) {
    return {{.state = RunState::unreadable}, "", "-", error.what()};
  }
}

std::string only_run_here() {
  if (holds_run({"."})) return ".";
  auto runs = list_folder(".");
  std::erase_if(runs, [](const Path& name) { return !holds_run({name}); });
  std::ranges::sort(runs);
  if (runs.empty())
    refuse("The current folder holds no run.\nName a run's folder. `stint list` shows yours.");
  if (runs.size() > 1)
    refuse("The current folder holds several runs.\nName one: {}",
           fmt::join(list_of(runs, command_word), " "));
  return to_text(runs.front());
}

ArraySet open_arrays(const Path& path, const RunView::Only& only) {
  if (!path_exists(path)) refuse("{} is not there.", to_text(path));
  if (!is_folder(path)) {
    if (is_npy(path)) return {.file = path, .buffers = {npy_contents(path)}};
    if (path.extension() == ".toml")
      refuse("{} is a job file.\nName its run's folder, which ends in .run.", to_text(path));
    const auto checkpoint = read_slot_header(path);
    if (!checkpoint)
      refuse("{} holds no checkpoint just now.\nName the run's folder to get its newest.", to_text(path));
    return make_view({path}, context_of(*checkpoint).has_value())->arrays_in({path, *checkpoint}, only);
  }
  const RunLayout run{path};
  // A supervisor may reuse a slot while it is being copied, and then the copy is made again.
  constexpr int most_tries = 200;
  for (int tries = 0; tries < most_tries && is_locked(run.lock()); ++tries) {
    try {
      return view_of(run)->arrays(only, false);
    } catch (const Error& error) {
      if (error.code() != ExitCode::storage) throw;
      nap(2ms);
    }
  }
  return view_of(run)->arrays(only, true);
}

}  // namespace stint
