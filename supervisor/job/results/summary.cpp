#include "supervisor/job/results/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "shared/plan/stored/change_log.hpp"
#include "supervisor/arrays/picture.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/job/folder/position.hpp"
#include "supervisor/job/results/results.hpp"
#include "supervisor/job/steering/change_text.hpp"

namespace stint {

std::string done_summary(const RunLayout& run, const Plan& plan, const Counters& counters) {
  std::vector<std::string> files;
  const Buffer* picture = nullptr;
  for (const auto& buffer : plan.buffers) {
    if (!buffer.save) continue;
    files.push_back(buffer.name + ".npy");
    if (picture == nullptr && !buffer.has_row_file() && buffer.item.empty() && is_picture(buffer.shape) &&
        buffer.shape[1] >= 16)
      picture = &buffer;
  }
  const auto folder = command_word(run.root);
  const auto next =
      plan.shard ? std::string("stint merge OUT DIR...  (with every shard's folder, once all are done)")
      : picture != nullptr ? fmt::format("stint export {0} {1} {1}.png", folder, picture->name)
                           : fmt::format("stint inspect {}", folder);
  const auto note = results_note(run, plan);
  constexpr std::size_t most_shown = 10;
  const auto changes = changes_text(read_changes(run, plan, changes_made(run, plan)), true, most_shown);
  return fmt::format("{}Done in {}, with {}.\n{}\n{}Next: {}", note.empty() ? "" : note + '\n' + changes,
                     time_text(Seconds(counters.elapsed_s)), count_text(counters.restarts, "restart"),
                     files.empty()
                         ? "The job saves no buffer."
                         : fmt::format("Results in {}: {}", to_text(run.results()), fmt::join(files, ", ")),
                     non_finite_warning(run), next);
}

std::string stopped_summary(const RunLayout& run, const Plan& plan) {
  return fmt::format("Stopped at a checkpoint.\nNext: {}stint resume {}",
                     plan.stream() != nullptr ? "PRODUCER | " : "", command_word(run.root));
}

}  // namespace stint
