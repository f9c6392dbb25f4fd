#include "supervisor/job/folder/lost_checkpoint.hpp"

#include "shared/plan/stored/manifest.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {

std::optional<Checkpoint> lost_checkpoint(const RunLayout& run, const Checkpoint& newest) {
  auto last = try_read_sealed<Manifest>(run.manifest()).value_or(Manifest()).last_checkpoint;
  if (last && newest.snapshot.cursor.before(last->snapshot.cursor)) return last;
  return std::nullopt;
}

Snapshot furthest_snapshot(const RunLayout& run, const Plan& plan) {
  const Checkpoint newest = newest_header(run, plan).checkpoint;
  return lost_checkpoint(run, newest).value_or(newest).snapshot;
}

}  // namespace stint
