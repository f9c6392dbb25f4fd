#include "supervisor/commands/commands.hpp"
#include "supervisor/job/results/merge_shards.hpp"
#include "supervisor/job/results/results.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

ExitCode merge_command(const Options& options) {
  const RunLayout out{to_path(options.target)};
  merge_shards(options.folders, out);
  print_answer(options.json
                   ? json_text(files_json(files_in(out.results(), ".npy"))) + '\n'
                   : fmt::format("Merged {} into {}.\n{}", count_text(options.folders.size(), "shard"),
                                 to_text(out.results()), non_finite_warning(out)));
  return ExitCode::done;
}

}  // namespace stint
