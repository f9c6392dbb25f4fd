#include "supervisor/job/run/job_view.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include "shared/base/list_of.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/job/folder/input_guard.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"
#include "supervisor/job/folder/originals.hpp"
#include "supervisor/job/folder/position.hpp"
#include "supervisor/job/input/stream_store.hpp"
#include "supervisor/job/results/assemble.hpp"
#include "supervisor/job/results/results.hpp"
#include "supervisor/job/run/run_folder.hpp"
#include "supervisor/job/steering/change_text.hpp"

namespace stint {
namespace {

// Finds the checkpoint to show of a part. A finished run is shown as it ended, so this returns true if that
// leaves the part with a header and no slot.
bool find_checkpoint(Part& part, bool past_damage, std::vector<Fault>& faults) {
  const SlotSearch search = slot_search(part.layout, part.plan);
  auto found = search_slots(search, past_damage, faults);
  const auto lost =
      part.layout.is_done()
          ? lost_checkpoint(part.layout, found ? std::optional(found->checkpoint) : std::nullopt)
          : std::nullopt;
  if (lost) found = {part.layout.results(), *lost};
  if (!found) fail_without_checkpoint(search, faults);
  part.stored = *found;
  return lost.has_value();
}

void read_checkpoints(const RunLayout& run, RunStatus& status) {
  const bool running = status.has_supervisor();
  const Plan plan = read_plan(run);
  status.job = plan.name;
  status.needs_producer = plan.stream() != nullptr;
  status.checkpoint_time.reset();
  auto parts = parts_of(run, plan);
  for (Part& part : parts) {
    std::vector<Fault> ignored;
    // A producer starts from `rows_received`, so that must be just what a resume will find.
    const bool exact = plan.stream() != nullptr && !running;
    find_checkpoint(part, exact, ignored);
    const Checkpoint& checkpoint = part.stored.checkpoint;
    if (exact) status.rows_received = scan_stream(run, *plan.stream(), checkpoint).rows;
    if (checkpoint.sequence > 0)
      status.checkpoint_time = std::max(status.checkpoint_time.value_or(0), checkpoint.time);
    if (checkpoint.counters.checkpoints > status.counters.checkpoints) status.counters = checkpoint.counters;
  }
  status.position = position_of(parts);
  status.note = results_note(run, plan);
  // `until`, `while` and the end of a stream end a job whatever its count.
  if (!running && run.is_done() &&
      (!status.position.progress || job_state(parts.front().stored.snapshot()).flag_set))
    status.position.progress = 1;
}

// Returns how long the rest would take at the last rate, or else at the rate of the run's whole life.
std::optional<double> time_left_on_resuming(const Status& status) {
  const double progress = status.position.progress.value_or(0);
  if (status.state == RunState::done || !status.position.progress) return std::nullopt;
  if (status.rates.progress_per_s) return (1 - progress) / *status.rates.progress_per_s;
  return progress > 0 ? std::optional((1 - progress) / progress * status.counters.elapsed_s) : std::nullopt;
}

Contents assembled_contents(const Plan& whole, std::span<const Part> parts, const Buffer& buffer) {
  Contents contents{buffer.name, buffer.type, assembled_shape(whole, parts, buffer)};
  contents.item = buffer.item;
  if (!is_plain_row_file(whole, parts, buffer))
    return held_contents(contents, [&](auto to) { assemble(whole, parts, buffer, to); });
  // Rows that a checkpoint counts never change, so they need no copy. Their file moves when the run ends.
  contents.read = [part = parts.front(), buffer](const ByteSink& sink) {
    row_file_of(part.layout, part.plan, buffer)
        .read({}, row_count(part.stored.snapshot(), buffer.name), sink);
  };
  return contents;
}

void describe_position(ArraySet& set) {
  const JobCursor at = job_cursor(set.checkpoint->snapshot.cursor);
  set.position_text = to_text(set.position);
  if (at.stage > 0)
    set.position_text += fmt::format("; in step {}, at stage {}, item {}", at.step, at.stage, at.item);
  set.why_empty = " yet: the run is at its start.";
  set.when_filled = " yet.\nTry again once it has run for a second.";
}

Contents result_contents(const RunLayout& run, const std::string& name, const Manifest::Covered& covered) {
  check_file(run.results() / name, covered);
  return npy_contents(run.results() / name);
}

ArraySet merged_arrays(const RunLayout& run, const std::optional<std::string>& only) {
  ArraySet set{run.results()};
  std::vector<std::string> known;
  for (const auto& [name, covered] : read_sealed<Manifest>(run.manifest()).files) {
    known.push_back(to_text(to_path(name).stem()));
    if (!only || only == known.back()) set.buffers.push_back(result_contents(run, name, covered));
  }
  require_known(run.root, only, known);
  return set;
}

// Checks a plan's inputs, and its copies of the job in `files`. Plans share inputs, and each is read once.
void verify_copies(const RunLayout& run, const RunLayout& files, const Plan& plan,
                   std::set<std::string>& inputs_read, Verifier& verifier) {
  for (const auto& copy : plan.copies) {
    const Path file = files.job() / to_path(copy.first);
    verifier.attempt(file, [&] {
      const auto size = File(file, File::Mode::read).size();
      check_file(file, {size, size, copy.second});
    });
  }
  for (const auto& input : plan.inputs()) {
    const bool may_have_moved = input.second.outside && files.root != run.root;
    if (may_have_moved || !inputs_read.insert(input.second.path).second) continue;
    verifier.attempt(
        input_path(run, input.second), [&] { check_input_contents(run, input.first, input.second); }, true);
  }
}

void verify_results(const RunLayout& run, Verifier& verifier) {
  for (const auto& entry : read_sealed<Manifest>(run.manifest()).files) {
    const Path file = run.results() / entry.first;
    verifier.attempt(file, [&] { check_file(file, entry.second); });
  }
}

void check_segment(const RowFile& segment) {
  // A segment with a missing file is being made or deleted.
  if (!path_exists(segment.data) || !path_exists(segment.checksums)) return;
  const auto pieces = File(segment.checksums, File::Mode::read).size() / sizeof(Piece);
  if (segment.salvage([](auto) {}).pieces < pieces) {
    fail(ExitCode::storage, "{} or {} is damaged: they disagree.", to_text(segment.data),
         to_text(segment.checksums));
  }
}

void verify_part(const Part& one, Verifier& verifier) {
  for (const auto& file : slot_files(one.layout.checkpoints())) verifier.slot(file);
  const auto newest = [&] { return newest_header(one.layout, one.plan).checkpoint; };
  const auto known = verifier.faults.size();
  verifier.attempt(one.layout.checkpoints(), newest);
  if (verifier.faults.size() > known) return;
  for (const auto& buffer : one.plan.buffers) {
    const auto file = [&] { return row_file_of(one.layout, one.plan, buffer); };
    if (buffer.has_row_file())
      verifier.attempt(file().data,
                       [&] { file().read({}, row_count(newest().snapshot, buffer.name), [](auto) {}); });
    if (!buffer.streamed()) continue;
    if (const Path header = one.layout.stream_header(); path_exists(header))
      verifier.sealed<TableLayout>(header);
    for (const auto& segment : stream_segments(one.layout, buffer, 0))
      verifier.attempt(segment.data, [&] { check_segment(segment); });
    verifier.attempt(one.layout.stream(), [&] { scan_stream(one.layout, buffer, newest()); });
  }
}

}  // namespace

RunStatus JobView::status() const {
  RunStatus status{last_status(run_), "job"};
  try {
    read_checkpoints(run_, status);
  } catch (const Error&) {
    // A running supervisor may be making the folder, or moving the checkpoints.
    if (!status.has_supervisor()) throw;
    status.position = {};
  }
  status.position_text = to_text(status.position);
  if (status.has_supervisor()) return status;
  // Only the results show that a job is done.
  if (run_.is_done()) {
    status.state = RunState::done;
    status.results = to_text(run_.results());
  } else if (status.state == RunState::done) {
    status.state = RunState::interrupted;
  }
  status.rates = {.time_left_s = time_left_on_resuming(status)};
  return status;
}

ArraySet JobView::arrays(const Only& only, bool past_damage) const {
  if (run_.is_merged()) return merged_arrays(run_, only);
  Plan plan = read_plan(run_);
  auto parts = parts_of(run_, plan);
  ArraySet set;
  std::vector<Fault> faults;
  bool is_lost = false;
  for (Part& part : parts) {
    is_lost = find_checkpoint(part, past_damage, faults);
    const Checkpoint& checkpoint = part.stored.checkpoint;
    if (set.checkpoint && (checkpoint.sequence == 0 ||
                           (set.checkpoint->sequence > 0 && checkpoint.time < set.checkpoint->time)))
      continue;
    set.file = part.stored.slot;
    set.checkpoint = checkpoint;
  }
  if (is_lost) {
    faults.clear();
    set.warnings.emplace_back("The run's last checkpoint is lost, so its buffers are read from its results.");
  }
  set.warn_of_newer(faults);
  if (auto note = lost_work_note(run_, plan); !note.empty()) set.warnings.push_back(std::move(note));
  set.position = position_of(parts);
  if (run_.is_done() && faults.empty()) {
    if (!set.position.progress || job_state(parts.front().stored.snapshot()).flag_set)
      set.position.progress = 1;
    if (auto note = results_note(run_, plan); !note.empty()) set.warnings.push_back(std::move(note));
  }
  describe_position(set);
  // A change may have given a read-only buffer other contents.
  if (const auto changes = parts.front().stored.checkpoint.changes; changes > 0)
    parts.front().plan = plan = plan_after(run_, plan, changes);
  if (parts.size() > 1 && !run_.is_done() && std::ranges::any_of(plan.buffers, &Buffer::record))
    set.warnings.emplace_back(
        "The devices are at several places in the table, and the records between them are still zeros.");

  Manifest manifest = is_lost ? read_sealed<Manifest>(run_.manifest()) : Manifest();
  std::vector<std::string> known;
  for (const auto& buffer : plan.buffers) {
    const bool is_state = buffer.has_row_file() || (buffer.writable && !buffer.tiled);
    if (only == buffer.name && !is_state && buffer.writable)
      refuse("'{}' is tiled and has save = false, so it is only ever on the device.", buffer.name);
    if (!is_state && (buffer.writable || buffer.shape.front() == 0)) continue;
    known.push_back(buffer.name);
    if (set.is_before_first_checkpoint() || !(only ? only == buffer.name : is_state)) continue;
    if (is_lost && is_state && !buffer.has_row_file()) {
      const auto name = buffer.name + ".npy";
      if (buffer.save) set.buffers.push_back(result_contents(run_, name, manifest.files[name]));
      if (buffer.save || !only) continue;
      fail(ExitCode::storage,
           "'{}' has save = false, and the run's last checkpoint is lost.\n"
           "To get it, start a new run that saves it.",
           buffer.name);
    }
    const bool needs_input = !is_state || parts.size() > 1 || (buffer.tiled && plan.tiles->select);
    if (needs_input && buffer.initial == Initial::file) check_input_contents(run_, buffer.name, buffer.input);
    set.buffers.push_back(assembled_contents(plan, parts, buffer));
  }
  require_known(run_.root, only, known);
  return set;
}

ArraySet JobView::arrays_in(const Stored& stored, const Only& only) const {
  const Snapshot& snapshot = stored.snapshot();
  ArraySet set{stored.slot, stored.checkpoint, {snapshot.progress, job_cursor(snapshot.cursor).step}};
  describe_position(set);
  if (const auto count = stored.checkpoint.changes; count > 0)
    set.warnings.push_back(fmt::format("This checkpoint has had {}.", count_text(count, "change")));
  std::vector<std::string> known;
  for (const auto& payload : snapshot.layout.payloads) {
    known.push_back(payload.name);
    if (!only || only == payload.name) set.buffers.push_back(payload_contents(stored, payload));
  }
  require_known(stored.slot, only, known);
  return set;
}

RunView::Changes JobView::changes() const {
  if (count_changes(run_) == 0) return {};
  const auto all = read_changes(run_, read_plan(run_));
  const auto json = list_of(all, change_json_text);
  return {changes_text(all, run_.is_done()), fmt::format("[{}]", fmt::join(json, ","))};
}

bool JobView::needs(const Path& file) const {
  const auto is_it = [&](const Path& other) { return is_same_file(other, file); };
  const auto plan = try_read_sealed<Plan>(run_.plan());
  // A new file beside the results does no harm.
  bool harms = (plan || run_.is_merged()) && path_exists(file) && is_run_file(run_, file) &&
               !is_it(run_.results() / file.filename());
  const Manifest manifest = try_read_sealed<Manifest>(run_.manifest()).value_or(Manifest());
  for (const auto& result : manifest.files) harms |= is_it(run_.results() / result.first);
  if (plan) {
    for (const auto& input : plan->inputs()) harms |= is_it(input_path(run_, input.second));
    for (const auto& buffer : plan->buffers)
      harms |= buffer.save && is_it(run_.results() / (buffer.name + ".npy"));
    harms |= std::ranges::any_of(original_files(run_, *plan), is_it);
    if (const GivenJob given = last_given_job(run_, *plan); given.amendment > 0)
      harms |= std::ranges::any_of(original_files(run_, given.plan), is_it);
  }
  return harms;
}

void JobView::verify(Verifier& verifier) const {
  const bool merged = run_.is_merged();
  if (run_.is_done() || merged) verifier.attempt(run_.manifest(), [&] { verify_results(run_, verifier); });
  if (merged) return;
  verifier.settings_and_status(run_);
  std::optional<Plan> plan;
  verifier.attempt(run_.plan(), [&] { plan = read_plan(run_); });
  if (!plan) return;

  std::set<std::string> inputs_read;
  verify_copies(run_, run_, *plan, inputs_read, verifier);
  for (std::uint64_t number = changes_made(run_, *plan); number > 0; --number) {
    std::optional<Plan> changed;
    verifier.attempt(run_.change(number), [&] { changed = read_change(run_, *plan, number).plan; });
    if (changed) verify_copies(run_, {run_.change_files(number)}, *changed, inputs_read, verifier);
  }
  std::vector<Part> parts;
  verifier.attempt(run_.ledger(), [&] { parts = parts_of(run_, *plan); });
  for (const auto& one : parts) verify_part(one, verifier);
}

}  // namespace stint
