#include "supervisor/registry/run_list.hpp"

#include <algorithm>

#include "shared/base/checksum.hpp"
#include "shared/format/user_state.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {
namespace {

Path known_runs_folder() { return user_state_folder() / "runs"; }

}  // namespace

void remember_run(const RunLayout& run) {
  try {
    const auto folder = to_text(real_path(run.root));
    const Path note = known_runs_folder() / (checksum_text(checksum(bytes_of(folder))) + ".stint");
    make_folder(known_runs_folder());
    write_sealed(note, KnownRun{folder}, Durability::unflushed);
  } catch (const std::runtime_error&) {
    return;
  }
}

std::vector<Path> known_runs() {
  std::vector<Path> runs;
  for (const auto& note : files_in(known_runs_folder(), ".stint")) {
    const auto known = try_read_sealed<KnownRun>(note);
    if (!known) continue;
    const RunLayout run{to_path(known->folder)};
    if (path_exists(run.lock())) {
      runs.push_back(run.root);
    } else if (is_folder(folder_above(run.root))) {
      // Otherwise the run may be on a drive that is away for now.
      remove_file(note);
    }
  }
  std::ranges::sort(runs);
  return runs;
}

}  // namespace stint
