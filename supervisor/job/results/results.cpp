#include "supervisor/job/results/results.hpp"

#include "shared/base/checksum.hpp"
#include "shared/base/mutex.hpp"
#include "shared/base/pipeline.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/store/npy.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/job/folder/input_guard.hpp"
#include "supervisor/job/folder/input_placing.hpp"
#include "supervisor/job/results/assemble.hpp"

namespace stint {
namespace {

Manifest::Covered write_result(const Path& path, const Plan& whole, std::span<const Part> parts,
                               const Buffer& buffer) {
  const Shape shape = assembled_shape(whole, parts, buffer);
  const auto header = npy_header(buffer.type, shape, buffer.item);
  const auto bytes = page_bytes + element_count(shape) * traits(buffer.type).bytes;
  if (buffer.has_row_file()) {
    const RowFile rows = row_file_of(parts.front().layout, parts.front().plan, buffer);
    if (rows.data == path) {
      NonFinite non_finite;
      rows.read({}, row_count(parts.front().stored.snapshot(), buffer.name),
                [&](auto piece) { non_finite.count(buffer.type, piece); });
      rows.complete(shape.front());
      rows.flush();
      return {bytes, page_bytes, checksum(bytes_of(header)), non_finite};
    }
  }
  File file(path, File::Mode::update);
  file.reserve(bytes);
  file.truncate(bytes);
  file.write(0, bytes_of(header));
  Manifest::Covered covered{bytes, bytes};
  Checksum sum;
  sum.add(header);
  if (bytes > page_bytes) {
    const Mapping mapping(path, Mapping::Access::write, page_bytes, bytes - page_bytes);
    const auto to = mapping.bytes();
    // Most results are one payload, whose chunks are copied, handed to the disk and summed in one pass.
    const Payload* payload = plain_payload(whole, parts, buffer);
    std::optional<SlotReader> slot;
    if (payload != nullptr) slot.emplace(parts.front().stored.slot, parts.front().stored.snapshot());
    if (payload == nullptr) assemble(whole, parts, buffer, to);
    const auto chunk = [&](std::uint64_t number) {
      return to.subspan(number * chunk_bytes, std::min(chunk_bytes, to.size() - number * chunk_bytes));
    };
    Mutex counting;
    run_pipeline(
        divide_up(to.size(), chunk_bytes),
        [&](std::uint64_t number, std::vector<std::byte>& /*buffer*/) {
          if (slot) {
            prefault(chunk(number), true);
            slot->read(*payload, number * chunk_bytes, chunk(number));
          }
          file.start_writing_back(page_bytes + number * chunk_bytes, chunk(number).size());
          NonFinite found;
          found.count(buffer.type, chunk(number));
          const Lock lock(counting);
          covered.non_finite.nans += found.nans;
          covered.non_finite.infinities += found.infinities;
        },
        [&](std::uint64_t number, std::vector<std::byte>& /*buffer*/) { sum.add(chunk(number)); });
  }
  covered.checksum = sum.value();
  file.flush_mapped();
  return covered;
}

// Only Linux can swap two folders in one step, so this takes two renames. Between them the run is not done,
// and both sets of results are whole.
bool try_to_show_results(const RunLayout& run) {
  if (path_exists(run.results())) {
    if (!try_rename_path(run.results(), run.old_results())) return false;
    flush_folder(run.root);
  }
  const bool shown = try_rename_path(run.pending(), run.results());
  if (shown || (path_exists(run.old_results()) && try_rename_path(run.old_results(), run.results())))
    flush_folder(run.root);
  return shown;
}

}  // namespace

void check_file(const Path& file, const Manifest::Covered& covered) {
  if (File(file, File::Mode::read).size() != covered.file_bytes ||
      checksum(Mapping(file, Mapping::Access::read, 0, covered.covered_bytes).bytes()) != covered.checksum) {
    fail(ExitCode::storage, "{} is damaged or was changed: it fails its checksum.", to_text(file));
  }
}

std::string non_finite_warning(const RunLayout& run) {
  std::vector<std::string> found;
  const Manifest manifest = try_read_sealed<Manifest>(run.manifest()).value_or(Manifest());
  for (const auto& [name, covered] : manifest.files) {
    const auto [nans, infinities] = covered.non_finite;
    std::vector<std::string> counts;
    if (nans > 0) counts.push_back(count_text(nans, "NaN"));
    if (infinities > 0) counts.push_back(count_text(infinities, "value") + " of infinity");
    if (!counts.empty()) found.push_back(fmt::format("{} has {}", name, fmt::join(counts, " and ")));
  }
  return found.empty() ? "" : fmt::format("Not all results are finite: {}.\n", fmt::join(found, "; "));
}

void reserve_row_files(const RunLayout& run, const Plan& plan, bool reserve_space) {
  make_folder(run.pending());
  for (const auto& buffer : plan.buffers) {
    if (buffer.streamed()) make_folder(run.stream());
    if (!buffer.has_row_file()) continue;
    make_folder(run.rows());
    row_file_of(run, plan, buffer).reserve(reserve_space ? plan.final_rows(buffer).value_or(0) : 0);
  }
}

void reserve_results(const RunLayout& run, const Plan& plan, bool from_parts) {
  make_folder(run.pending());
  for (const auto& buffer : plan.buffers) {
    const bool selected = buffer.tiled && plan.tiles->select;
    if (!buffer.save || (buffer.has_row_file() && !selected && !from_parts)) continue;
    const bool whole = !buffer.has_row_file() || (selected && !plan.shard);
    const auto elements = element_count(
        whole ? buffer.shape : with_rows(plan.final_rows(buffer).value_or(0), row_shape(buffer)));
    File(result_file(run, buffer), File::Mode::update)
        .reserve(page_bytes + elements * traits(buffer.type).bytes);
  }
}

bool publish_results(const RunLayout& run, const Plan& whole, std::span<const Part> parts,
                     const Patience& patience, const std::function<void()>& when_written) {
  // Unselected rows and merged elements are read from the inputs once more.
  const bool reads_inputs = parts.size() > 1 || (whole.tiles && whole.tiles->select);
  InputGuard inputs(parts.front().layout, reads_inputs ? parts.front().plan : Plan());
  Manifest manifest{results_fingerprint(whole)};
  if (!whole.tiles && !parts.front().plan.shard) manifest.last_checkpoint = parts.front().stored.checkpoint;
  for (const auto& buffer : whole.buffers) {
    if (buffer.save)
      manifest.files[buffer.name + ".npy"] = write_result(result_file(run, buffer), whole, parts, buffer);
  }
  if (when_written) when_written();
  if (inputs.check()) refuse("An input was written to while the results were made from it.\nTry again.");
  flush_folder(run.pending());
  write_sealed(run.manifest(), manifest);
  const Path held = path_exists(run.results()) ? run.results() : run.pending();
  if (!retry_while_held(
          held, [&] { return try_to_show_results(run); }, patience))
    return false;
  try {
    discard_old_results(run, whole);
  } catch (const Error& error) {
    patience.say(
        fmt::format("The earlier results are still in {}: {}", to_text(run.old_results()), error.what()));
  }
  return true;
}

void reopen_results(const RunLayout& run, const Plan& plan, const Patience& patience) {
  discard_old_results(run, plan);
  remove_tree(run.pending_draft());
  make_folder(run.pending_draft());
  try {
    for (const auto& buffer : plan.buffers) {
      const Path result = result_file(run, buffer);
      if (buffer.has_row_file() && path_exists(result))
        copy_flushed(result, run.pending_draft() / result.filename());
    }
    flush_folder(run.pending_draft());
    rename_when_free(run.pending_draft(), run.pending(), patience);
  } catch (const Error&) {
    remove_tree(run.pending_draft());  // If the disk is full, this gives the space back.
    throw;
  }
  flush_folder(run.root);
}

void remove_saved_buffers(const Path& folder, const Plan& plan) {
  for (const auto& buffer : plan.buffers) {
    if (buffer.save) remove_file(folder / (buffer.name + ".npy"));
  }
}

void discard_old_results(const RunLayout& run, const Plan& plan) {
  if (!path_exists(run.old_results())) return;
  remove_saved_buffers(run.old_results(), plan);
  for (const auto& name : list_folder(run.old_results())) {
    if (path_exists(run.results() / name))
      refuse("{} is in the way.\nMove it elsewhere.", to_text(run.old_results() / name));
    rename_path(run.old_results() / name, run.results() / name);
  }
  flush_folder(run.results());
  remove_folder_if_empty(run.old_results());
}

}  // namespace stint
