#include "supervisor/job/folder/position.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "shared/plan/stored/change_log.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/platform/files.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"

namespace stint {

Position position_of(const Plan& plan, const Schedule& schedule, const Cursor& at) {
  const JobCursor cursor = job_cursor(at);
  return {schedule.progress(cursor), steps_done(plan, cursor),
          plan.tiles ? std::optional(cursor.first_row - start_cursor(plan).first_row) : std::nullopt};
}

Position position_of(std::span<const Part> parts) {
  std::vector<std::pair<Shard, Position>> positions;
  for (const auto& [layout, first, stored] : parts) {
    const Plan plan = plan_after(layout, first, stored.checkpoint.changes);
    const Mapping table = map_input(layout, plan.steps.table);
    positions.emplace_back(plan.shard.value_or(Shard()),
                           position_of(plan, {plan, table.bytes()}, stored.snapshot().cursor));
  }
  return combined(positions);
}

std::string to_text(const Position& position) {
  const auto count =
      position.rows_done ? count_text(*position.rows_done, "row") : count_text(position.steps_done, "step");
  if (!position.progress) return count + " done";
  const bool counts = position.rows_done || position.steps_done > (position.progress == 1.0 ? 1U : 0U);
  const double percent = *position.progress < 1 ? std::min(99.9, 100 * *position.progress) : 100;
  return fmt::format("{:.1f}%{} done", percent, counts ? ", " + count : "");
}

Position combined(std::span<const std::pair<Shard, Position>> shards) {
  if (shards.size() == 1) return shards.front().second;
  Position total{.steps_done =
                     shards.front().first.axis == Shard::Axis::steps ? 0 : shards.front().second.steps_done};
  double length = 0;
  double done = 0;
  for (const auto& [shard, position] : shards) {
    length += static_cast<double>(shard.end - shard.begin);
    done += static_cast<double>(shard.end - shard.begin) * position.progress.value_or(0);
    total.steps_done = shard.axis == Shard::Axis::steps ? total.steps_done + position.steps_done
                                                        : std::min(total.steps_done, position.steps_done);
    if (position.rows_done) total.rows_done = total.rows_done.value_or(0) + *position.rows_done;
  }
  total.progress = done / length;
  return total;
}

std::string step_count_note(const Plan& plan, std::optional<std::uint64_t> ended_after) {
  const Steps& steps = plan.steps;
  const auto in_job = steps.raised ? steps.count_in_job : steps.count;
  const bool ended_early = steps.count && ended_after && *ended_after < *steps.count;
  const auto own = ended_early ? ended_after : steps.count;
  if (!own || own == in_job) return "";
  return fmt::format(
      "{} of another number of steps than {} asks for: {} in place of {}, {}.",
      ended_after ? "These results are" : "This run is", plan.name, count_text(*own, "step"),
      in_job ? count_text(*in_job) : "\"forever\"",
      ended_early ? "since `stop --finish` ended the run early" : "which `resume --steps` set");
}

namespace {

std::string steps_note(const RunLayout& run, const Plan& plan) {
  if (!run.is_done()) {
    auto note = step_count_note(plan, std::nullopt);
    const Path earlier = path_exists(run.results()) ? run.results() : run.old_results();
    if (!path_exists(earlier)) return note;
    note += fmt::format("{}The results in {} are from before the run went on.", note.empty() ? "" : " ",
                        to_text(earlier));
    const auto lost = lost_work_note(run, plan);
    return lost.empty() ? note : note + ' ' + lost;
  }
  // Only a whole run without tiles can end early, or be given more steps.
  if (plan.tiles || plan.shard || path_exists(run.ledger())) return "";
  const auto end = furthest_header(run, plan);
  const bool at_count = end && !job_state(end->snapshot).flag_set;
  return step_count_note(plan,
                         at_count ? std::optional(job_cursor(end->snapshot.cursor).step) : std::nullopt);
}

}  // namespace

std::uint64_t changes_made(const RunLayout& run, const Plan& plan) {
  return std::max(count_changes(run), furthest_header(run, plan).value_or(Checkpoint()).changes);
}

std::string results_note(const RunLayout& run, const Plan& plan) {
  auto note = steps_note(run, plan);
  const auto changes = changes_made(run, plan);
  if (changes == 0) return note;
  return fmt::format("This run has had {} since it began as {}.{}{}", count_text(changes, "change"),
                     plan.name, note.empty() ? "" : " ", note);
}

}  // namespace stint
