#include "supervisor/job/folder/parts.hpp"

#include <algorithm>

#include "shared/base/list_of.hpp"
#include "shared/format/encoding.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/schedule.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/job/input/stream_store.hpp"

namespace stint {
namespace {

void check_rows(const RunLayout& run, const Plan& plan, const Checkpoint& checkpoint) {
  for (const auto& buffer : plan.buffers) {
    if (buffer.has_row_file())
      row_file_of(run, plan, buffer).read({}, row_count(checkpoint.snapshot, buffer.name), [](auto) {});
    if (buffer.streamed()) scan_stream(run, buffer, checkpoint);
  }
}

}  // namespace

void require_not_merged(const RunLayout& run) {
  if (run.is_merged())
    refuse(
        "{} holds only results, of merged shards or of a run that was cleaned away.\n"
        "`stint inspect`, `export` and `verify` read it.",
        to_text(run.root));
}

Plan read_plan(const RunLayout& run) {
  require_not_merged(run);
  if (run.is_program())
    refuse("{} holds the run of a program, and this is only for the run of a job.", to_text(run.root));
  if (!path_exists(run.plan()) && !path_exists(run.lock()) && !path_exists(run.checkpoints())) {
    refuse(
        "{} is not a run's folder.\n"
        "`stint run JOB` makes one beside the job file, with a name that ends in .run.",
        to_text(run.root));
  }
  return read_sealed<Plan>(run.plan());
}

std::vector<Shard> read_ledger(const RunLayout& run) {
  const bool divided = path_exists(run.ledger()) || path_exists(run.shards());
  return divided ? read_sealed<std::vector<Shard>>(run.ledger()) : std::vector<Shard>();
}

Part local_part(const RunLayout& run, const Plan& plan, const Shard& shard) {
  Part part{{run.shards() / std::to_string(shard.index)}, plan};
  part.plan.shard = shard;
  for (const auto& [name, input] : part.plan.inputs()) {
    if (!input->outside) input->path = "../../" + input->path;
  }
  return part;
}

std::vector<Part> parts_of(const RunLayout& run, const Plan& plan) {
  // Dividing a run ends by moving its own checkpoints into the first shard. Until then it is still whole.
  if (path_exists(run.checkpoints()) || !path_exists(run.shards())) return {{run, plan}};
  auto ledger = read_ledger(run);
  std::ranges::sort(ledger, {}, [](const Shard& shard) { return std::pair(shard.begin, shard.end); });
  return list_of(ledger, [&](const Shard& shard) { return local_part(run, plan, shard); });
}

SlotFolder slot_folder(const RunLayout& run, const Plan& plan) {
  SlotFolder folder{run.checkpoints(), plan.fingerprint(), start_cursor(plan),
                    slot_layout(plan, 0).file_bytes()};
  folder.is_fallback = [tiled = plan.tiles.has_value(), changes = run.changes()](const Cursor& cursor) {
    if (tiled) return job_cursor(cursor).rows == 0;
    // A change may make a step fail, and then the next change must come before that step.
    return job_cursor(cursor).stage == 0 && path_exists(changes);
  };
  folder.outlasts_work = flushes_last_checkpoint(plan);
  folder.start_state = encode(JobState());
  return folder;
}

bool is_at_end(const Part& part, const Cursor& cursor) {
  const Mapping table = map_input(part.layout, part.plan.steps.table);
  const auto least = [](const JobCursor&, const Range&) { return std::uint64_t{1}; };
  return Schedule(part.plan, table.bytes()).next(job_cursor(cursor), {least, least}).action == Action::finish;
}

SlotSearch slot_search(const RunLayout& run, const Plan& plan) {
  return {run.root, run.checkpoints(), plan.fingerprint(), "stint run JOB --fresh",
          [&](const Checkpoint& checkpoint) { check_rows(run, plan, checkpoint); }};
}

Stored newest_header(const RunLayout& run, const Plan& plan) {
  std::vector<Fault> faults;
  return newest_checkpoint(slot_search(run, plan), false, faults);
}

Stored newest_sound(const RunLayout& run, const Plan& plan, std::vector<Fault>& faults) {
  return newest_checkpoint(slot_search(run, plan), true, faults);
}

}  // namespace stint
