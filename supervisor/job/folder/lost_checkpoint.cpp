#include "supervisor/job/folder/lost_checkpoint.hpp"

#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/manifest.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {
namespace {

std::optional<Checkpoint> newest_if_any(const RunLayout& run, const Plan& plan) {
  std::vector<Fault> ignored;
  const auto found = search_slots(slot_search(run, plan), false, ignored);
  return found ? std::optional(found->checkpoint) : std::nullopt;
}

}  // namespace

std::optional<Checkpoint> lost_checkpoint(const RunLayout& run, const std::optional<Checkpoint>& newest) {
  auto last = try_read_sealed<Manifest>(run.manifest()).value_or(Manifest()).last_checkpoint;
  // A change alters the state and leaves the cursor where it is.
  if (last && newest && !newest->snapshot.cursor.before(last->snapshot.cursor) &&
      newest->changes >= last->changes)
    return std::nullopt;
  return last;
}

std::optional<Checkpoint> furthest_header(const RunLayout& run, const Plan& plan) {
  const auto newest = newest_if_any(run, plan);
  const auto lost = lost_checkpoint(run, newest);
  return lost ? lost : newest;
}

Snapshot furthest_snapshot(const RunLayout& run, const Plan& plan) {
  const Checkpoint newest = newest_header(run, plan).checkpoint;
  return lost_checkpoint(run, newest).value_or(newest).snapshot;
}

std::string lost_work_note(const RunLayout& run, const Plan& plan) {
  if (run.is_done() || !path_exists(run.manifest())) return "";
  const auto lost = lost_checkpoint(run, newest_if_any(run, plan));
  if (!lost) return "";
  return fmt::format(
      "The checkpoint that the results were made from is lost, so the work up to {} is done again first. "
      "A change or `stop --finish` waits until then.",
      count_text(job_cursor(lost->snapshot.cursor).step, "step"));
}

}  // namespace stint
