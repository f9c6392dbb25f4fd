#include "supervisor/job/steering/amendment.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/job/folder/input_placing.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"
#include "supervisor/job/folder/originals.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "supervisor/job/job_file/identity.hpp"
#include "supervisor/job/job_file/name_use.hpp"
#include "supervisor/job/steering/new_change.hpp"
#include "supervisor/job/steering/set_params.hpp"

namespace stint {
namespace {

// Holds the job that the run was last given, and the edited one.
struct Edit {
  const RunLayout& run;
  const Plan& before;
  const Plan& now;
  const std::set<std::string>& restored;

  [[nodiscard]] bool concerns(const std::string& key) const {
    const auto value = [&](const Plan& plan) {
      return plan.identity.contains(key) ? std::optional(plan.identity.at(key)) : std::nullopt;
    };
    return value(before) != value(now) || restored.contains(key);
  }

  [[noreturn]] void refuse_for(const std::string& why) const {
    refuse(
        "--amend cannot go on from the state in {}: {}.\n"
        "Add --fresh in place of --amend to start over, or --dir to keep both. {}",
        to_text(run.root), why, advice_on_more_logic);
  }
};

// Checkpoints and row files have one layout for the whole run.
void require_alike(const Edit& edit) {
  const auto description = [](const Buffer& buffer) {
    return fmt::format("{} {}{}, {}{}{}{}", traits(buffer.type).name, to_text(buffer.shape),
                       buffer.item.empty() ? "" : " of " + buffer.item,
                       buffer.writable ? "writable" : "read-only", buffer.save ? ", saved" : "",
                       buffer.record ? ", recorded" : "", buffer.tiled ? ", tiled" : "");
  };
  for (const auto& old : edit.before.buffers) {
    const Buffer* buffer = edit.now.find_buffer(old.name);
    if (buffer == nullptr) edit.refuse_for(fmt::format("the buffer '{}' is gone", old.name));
    if (description(old) != description(*buffer)) {
      edit.refuse_for(fmt::format("the buffer '{}' was {}, and is now {}", old.name, description(old),
                                  description(*buffer)));
    }
  }
  for (const auto& buffer : edit.now.buffers) {
    if (edit.before.find_buffer(buffer.name) == nullptr)
      edit.refuse_for(fmt::format("the buffer '{}' is new", buffer.name));
  }
  for (const char* key : {"steps.table", "tiles.select", "shard"}) {
    if (edit.concerns(key)) edit.refuse_for(fmt::format("{} is another", key));
  }
  if (edit.before.steps.record_every != edit.now.steps.record_every)
    edit.refuse_for("'record_every' is another, and the records so far are spaced by the old one");
  if (edit.now.tiles && edit.before.tiles->size != edit.now.tiles->size)
    edit.refuse_for("the size of the tiles is another");
}

bool have_same_values(const Buffer& one, const Buffer& other) {
  return one.initial == other.initial &&
         std::ranges::equal(one.values, other.values, {}, &Expression::nodes, &Expression::nodes);
}

// Decides for each buffer whether it has the run's contents or the edited job's. `current` is the run's plan.
void decide_contents(const Edit& edit, const Plan& current, Change& change) {
  for (Buffer& buffer : change.plan.buffers) {
    const Buffer& old = *current.find_buffer(buffer.name);
    const auto concerns = [&](const char* key) { return edit.concerns("buffers." + buffer.name + key); };
    const bool is_edited =
        std::ranges::any_of(std::array{".file", ".fill", ".values", ".stream"}, concerns) ||
        (is_carried_on(old) && !is_carried_on(buffer));
    if (buffer.tiled && (is_edited || !have_same_values(old, buffer) ||
                         (buffer.streamed() && (old.columns != buffer.columns))))
      edit.refuse_for(fmt::format("the tiles of '{}' would start with other contents", buffer.name));

    if (is_carried_on(buffer) || (!is_edited && old.initial == Initial::file)) {
      buffer.initial = old.initial;
      buffer.input = old.input;
      // Values that depend on the step can be read only as part of a reset.
      const bool are_constant = std::ranges::all_of(old.values, &Expression::is_constant);
      buffer.values = are_constant ? old.values : std::vector<Expression>(old.values.size());
      if (is_edited)
        change.lines.push_back(fmt::format("'{}' keeps the contents that it has now", buffer.name));
    } else if (is_edited) {
      change.replaced.push_back(buffer.name);
      if (edit.restored.contains("buffers." + buffer.name + ".file"))
        change.lines.push_back(fmt::format("'{}' gets the contents of its --input", buffer.name));
    }
  }
  change.plan.steps.table = current.steps.table;
  if (current.tiles) change.plan.tiles->select = current.tiles->select;
}

// Returns the count of steps that the run has after the edit.
std::optional<std::uint64_t> amended_count(const Edit& edit, const Plan& first, const std::string& new_user) {
  const Steps& old = edit.before.steps;
  const auto count = edit.now.steps.count;
  if (count == first.steps.count) return count;
  if (count == (old.raised ? old.count_in_job : old.count)) {
    if (new_user.empty()) return first.steps.count;
    edit.refuse_for(fmt::format("{} depends on the job's count of steps, and the run has another", new_user));
  }

  if (first.tiles) edit.refuse_for("the finished tiles have had the old count of steps");
  auto user = first.steps.count ? first.steps.count_used_by.value_or("the first job, perhaps,") : "";
  if (user.empty()) user = amended_user_of_count(edit.run, first);
  if (!user.empty()) edit.refuse_for(fmt::format("{} was given the old count of steps", user));
  const JobCursor at = job_cursor(furthest_snapshot(edit.run, first).cursor);
  if (count && *count < at.step + at.batch)
    edit.refuse_for(fmt::format("the run has begun {} already", count_text(at.step + at.batch, "step")));
  return count;
}

// Whether the edit is for this very param. One that is an expression also gets another value when a param in
// it is edited, so its text decides. `before` is the job that the run was last given, unless that is lost.
bool edits_param(const Edit& edit, const std::optional<Job>& before, const Job& now,
                 const std::string& name) {
  const Entry* was = before ? before->section("params").find(name) : nullptr;
  const Entry* is = now.section("params").find(name);
  const auto key = "params." + name;
  if (was == nullptr || is == nullptr || edit.restored.contains(key)) return edit.concerns(key);
  const bool is_same_text =
      was->kind == Entry::Kind::text && is->kind == Entry::Kind::text && was->string == is->string;
  return !is_same_text && edit.concerns(key);
}

// Keeps what `set` gave to the params that the edit leaves alone.
void decide_params(const Edit& edit, const Plan& first, const Draft& draft, Change& change) {
  const auto before = stored_job(last_given_job(edit.run, first).files, edit.before);
  std::erase_if(change.steered, [&](const auto& set) {
    const bool ends = edits_param(edit, before, draft.job, set.first);
    change.lines.push_back(ends ? fmt::format("{}={} from `set` no longer holds", set.first, set.second)
                                : fmt::format("{}={} from `set` still holds", set.first, set.second));
    return ends;
  });
  if (!change.steered.empty()) give_params(edit.run, first, draft.job, change.steered, change.plan);
  change.params = param_values(with_params(draft.job, change.steered), change.plan);
}

}  // namespace

bool has_steps_left(const RunLayout& run, const Plan& plan) {
  const Snapshot end = furthest_snapshot(run, plan);
  return !plan.tiles && !job_state(end).flag_set &&
         job_cursor(end.cursor).step < plan.steps.count.value_or(UINT64_MAX);
}

std::string amended_user_of_count(const RunLayout& run, const Plan& first) {
  for (const auto& change : read_changes(run, first)) {
    const Steps& steps = change.plan.steps;
    if (change.command != "import" && steps.count && !steps.count_used_by.value_or("").empty())
      return *steps.count_used_by;
  }
  return "";
}

std::set<std::string> restored_keys(const RunLayout& run, const Draft& draft,
                                    const std::vector<std::string>& inputs) {
  const auto count = count_changes(run);
  if (count == 0) return {};
  const Change last = read_change(run, read_plan(run), count);
  std::set<std::string> keys;
  for (const auto& text : draft.job.sets) {
    const auto name = split_assignment(text, "--set").name;
    if (last.steered.contains(name)) keys.insert("params." + name);
  }
  for (const auto& text : inputs) {
    const auto name = split_assignment(text, "--input").name;
    const Buffer* buffer = last.plan.find_buffer(name);
    if (buffer != nullptr && !is_carried_on(*buffer) && draft.inputs.contains(name) &&
        buffer->input.whole_checksum != draft.inputs.at(name).checksum)
      keys.insert("buffers." + name + ".file");
  }
  return keys;
}

Change amend_run(const RunLayout& run, const Draft& draft, const Plan& bound,
                 const std::set<std::string>& restored) {
  std::optional<Plan> recounted;
  const auto prepare = [&](const Plan& first, Change& change) {
    const Plan given = last_given_job(run, first).plan;
    const Edit edit{run, given, bound, restored};
    require_alike(edit);

    const Plan current = std::exchange(change.plan, bound);
    change.amendment = change.number;
    change.lines = differences(given, bound);
    change.plan.steps.count_used_by = user_of_step_count(draft.job, bound);
    decide_contents(edit, current, change);
    decide_params(edit, first, draft, change);

    Plan counted = first;
    counted.steps.count = amended_count(edit, first, *change.plan.steps.count_used_by);
    if (!run.is_done() || !has_steps_left(run, counted)) require_unfinished(run);
    if (counted.steps.count == first.steps.count) return;
    // After a kill between the two writes, the run is as `resume --steps` would have left it.
    if (!std::exchange(counted.steps.raised, true)) counted.steps.count_in_job = first.steps.count;
    recounted = counted;
  };
  const auto store_files = [&](Change& change) {
    copy_job({run.change_files(change.number)}, draft, change.plan);
    note_originals(run, draft, change.plan);
    for (const auto& name : change.replaced) {
      if (draft.inputs.contains(name))
        place_input(run, change.plan, name, draft.inputs.at(name), change.number);
    }
    if (recounted) write_sealed(run.plan(), *recounted);
  };
  return add_change(run, "amend", prepare, store_files);
}

}  // namespace stint
