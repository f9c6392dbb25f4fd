#include "supervisor/arrays/view.hpp"

#include <algorithm>

#include "shared/base/nearest.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/power.hpp"
#include "shared/store/file_lock.hpp"
#include "shared/store/npy.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/folder/program_view.hpp"
#include "supervisor/job/folder/input_guard.hpp"
#include "supervisor/job/input/dataset.hpp"
#include "supervisor/job/results/assemble.hpp"
#include "supervisor/job/results/results.hpp"

namespace stint {
namespace {

Contents held_contents(Contents contents, const std::function<void(std::span<std::byte>)>& fill) {
  auto scratch = std::make_shared<Scratch>(contents.bytes());
  if (contents.bytes() > 0) fill(scratch->bytes());
  contents.read = [scratch](const ByteSink& sink) { sink(scratch->bytes()); };
  return contents;
}

Contents npy_contents(const Path& file) {
  const NpyHeader header = read_npy_header(file);
  return {to_text(file.stem()),
          header.type,
          header.shape,
          [file](const ByteSink& sink) { read_dataset({file}, sink); },
          {},
          header.item};
}

void require_known(const Path& path, const std::optional<std::string>& name,
                   const std::vector<std::string>& known) {
  if (!name || std::ranges::find(known, *name) != known.end()) return;
  refuse("{} holds no buffer '{}'. {}", to_text(path), *name, suggestion(*name, known));
}

View slot_view(const Path& slot, const std::optional<std::string>& only) {
  const auto checkpoint = read_slot_header(slot);
  if (!checkpoint)
    refuse("{} holds no checkpoint just now.\nName the run's folder to get its newest.", to_text(slot));
  if (context_of(*checkpoint)) return context_slot_view({slot, *checkpoint}, only);
  const Snapshot& snapshot = checkpoint->snapshot;
  View view{slot, checkpoint, {snapshot.progress, job_cursor(snapshot.cursor).step}};
  if (checkpoint->changes > 0)
    view.warnings.push_back(
        fmt::format("This checkpoint has had {}.", count_text(checkpoint->changes, "change")));
  std::vector<std::string> known;
  for (const auto& payload : snapshot.layout.payloads) {
    known.push_back(payload.name);
    if (!only || only == payload.name) view.buffers.push_back(payload_contents({slot, *checkpoint}, payload));
  }
  require_known(slot, only, known);
  return view;
}

View merged_view(const RunLayout& run, const std::optional<std::string>& only) {
  View view{run.results()};
  std::vector<std::string> known;
  for (const auto& [name, covered] : read_sealed<Manifest>(run.manifest()).files) {
    const Path file = run.results() / name;
    known.push_back(to_text(file.stem()));
    if (only && only != known.back()) continue;
    check_file(file, covered);
    view.buffers.push_back(npy_contents(file));
  }
  require_known(run.root, only, known);
  return view;
}

View run_view(const RunLayout& run, const std::optional<std::string>& only, bool past_damage) {
  if (run.is_program()) return program_view(run, only, past_damage);
  Plan plan = read_plan(run);
  auto parts = parts_of(run, plan);
  View view;
  std::vector<Fault> faults;
  for (Part& part : parts) {
    part.stored =
        past_damage ? newest_sound(part.layout, part.plan, faults) : newest_header(part.layout, part.plan);
    const Checkpoint& checkpoint = part.stored.checkpoint;
    if (view.checkpoint && (checkpoint.sequence == 0 ||
                            (view.checkpoint->sequence > 0 && checkpoint.time < view.checkpoint->time)))
      continue;
    view.file = part.stored.slot;
    view.checkpoint = checkpoint;
  }
  for (const auto& fault : faults)
    view.warnings.push_back(fault.problem + " This is the newest checkpoint that is sound.");
  view.position = position_of(parts);
  if (run.is_done() && faults.empty()) {
    if (!view.position.progress || parts.front().stored.snapshot().flag_set) view.position.progress = 1;
    if (auto note = results_note(run, plan); !note.empty()) view.warnings.push_back(std::move(note));
  }
  // A change may have given a read-only buffer other contents.
  if (const auto changes = parts.front().stored.checkpoint.changes; changes > 0)
    parts.front().plan = plan = plan_after(run, plan, changes);
  if (parts.size() > 1 && !run.is_done() && std::ranges::any_of(plan.buffers, &Buffer::record))
    view.warnings.emplace_back(
        "The devices are at several places in the table, and the records between them are still zeros.");

  std::vector<std::string> known;
  for (const auto& buffer : plan.buffers) {
    const bool is_state = buffer.has_row_file() || (buffer.writable && !buffer.tiled);
    if (only == buffer.name && !is_state && buffer.writable)
      refuse("'{}' is tiled and has save = false, so it is only ever on the device.", buffer.name);
    if (!is_state && (buffer.writable || buffer.shape.front() == 0)) continue;
    known.push_back(buffer.name);
    if (view.is_before_first_checkpoint() || !(only ? only == buffer.name : is_state)) continue;
    const bool needs_input = !is_state || parts.size() > 1 || (buffer.tiled && plan.tiles->select);
    if (needs_input && buffer.initial == Initial::file) check_input_contents(run, buffer.name, buffer.input);
    view.buffers.push_back(assembled_contents(plan, parts, buffer));
  }
  require_known(run.root, only, known);
  return view;
}

}  // namespace

std::shared_ptr<Scratch> Contents::copy() const {
  auto scratch = std::make_shared<Scratch>(bytes());
  auto end = scratch->bytes().begin();
  read([&](std::span<const std::byte> piece) { end = std::ranges::copy(piece, end).out; });
  return scratch;
}

Contents payload_contents(const Stored& stored, const Payload& payload) {
  const SlotReader reader(stored.slot, stored.snapshot());
  return held_contents({payload.name, payload.type, payload.shape},
                       [&](auto to) { reader.read(payload, 0, to); });
}

Contents assembled_contents(const Plan& whole, std::span<const Part> parts, const Buffer& buffer) {
  Contents contents{buffer.name, buffer.type, assembled_shape(whole, parts, buffer)};
  contents.item = buffer.item;
  if (!is_plain_row_file(whole, parts, buffer))
    return held_contents(contents, [&](auto to) { assemble(whole, parts, buffer, to); });
  // Rows that a checkpoint counts never change, so they need no copy. Their file moves when the run ends.
  contents.read = [part = parts.front(), buffer](const ByteSink& sink) {
    row_file_of(part.layout, part.plan, buffer).read({}, part.stored.snapshot().row_count(buffer.name), sink);
  };
  return contents;
}

View open_view(const Path& path, const std::optional<std::string>& only) {
  if (!path_exists(path)) refuse("{} is not there.", to_text(path));
  if (!is_folder(path)) {
    if (is_npy(path)) return {.file = path, .buffers = {npy_contents(path)}};
    if (path.extension() == ".toml")
      refuse("{} is a job file.\nName its run's folder, which ends in .run.", to_text(path));
    return slot_view(path, only);
  }
  const RunLayout run{path};
  if (run.is_merged()) return merged_view(run, only);
  constexpr int most_tries = 200;
  for (int tries = 0; tries < most_tries && is_locked(run.lock()); ++tries) {
    try {
      return run_view(run, only, false);
    } catch (const Error& error) {
      if (error.code() != ExitCode::storage) throw;
      nap(2ms);
    }
  }
  return run_view(run, only, true);
}

}  // namespace stint
