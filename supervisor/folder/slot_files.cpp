#include "supervisor/folder/slot_files.hpp"

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/platform/files.hpp"
#include "shared/store/slot.hpp"

namespace stint {
namespace {

bool is_slot(const Path& file) {
  return to_text(file.stem()).find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

std::vector<Path> slot_files(const Path& folder) {
  auto files = files_in(folder, ".ckpt");
  std::erase_if(files, std::not_fn(is_slot));
  return files;
}

std::vector<Path> payload_files(const Path& folder) { return files_in(folder, payload_file_extension); }

std::vector<Stored> survey_slots(const Path& folder, const std::string& fingerprint,
                                 std::vector<Fault>& faults) {
  std::vector<Stored> found;
  for (const auto& slot : slot_files(folder)) {
    try {
      auto checkpoint = read_slot_header(slot);
      if (!checkpoint) continue;
      if (checkpoint->fingerprint != fingerprint)
        fail(ExitCode::storage, "{} belongs to another job.", to_text(slot));
      found.push_back({slot, std::move(*checkpoint)});
    } catch (const Error& error) {
      if (error.code() != ExitCode::storage) throw;
      faults.push_back({slot, error.what()});
    }
  }
  std::ranges::sort(found, std::greater(), [](const Stored& stored) { return stored.checkpoint.sequence; });
  return found;
}

void check_payloads(const Stored& stored) {
  if (stored.checkpoint.sequence == 0) return;
  const SlotReader reader(stored.slot, stored.snapshot());
  for (const auto& payload : stored.snapshot().layout.all_payloads()) reader.read(payload, [](auto) {});
}

void flush_checkpoint(const Stored& stored) {
  for (const auto number : stored.snapshot().layout.payload_files()) {
    const Path file = payload_file(stored.slot.parent_path(), number);
    if (!is_file(file)) fail(ExitCode::storage, "{} has gone, and the checkpoints need it.", to_text(file));
    File(file, File::Mode::update).flush_mapped();
  }
  File(stored.slot, File::Mode::update).flush_mapped();
}

void remove_payload_files_but(const Path& folder, const std::vector<std::uint64_t>& kept) {
  auto unused = payload_files(folder);
  const auto keep = [&](const std::vector<std::uint64_t>& numbers) {
    for (const auto number : numbers) std::erase(unused, payload_file(folder, number));
  };
  keep(kept);
  if (unused.empty()) return;
  for (const auto& copy : files_in(folder, ".ckpt")) {
    try {
      if (is_slot(copy)) continue;
      if (const auto header = read_slot_header(copy)) keep(header->snapshot.layout.payload_files());
    } catch (const Error&) {
      // A copy that cannot be read needs nothing.
    }
  }
  // On Windows a reader may hold one, and the next call then tries again.
  for (const auto& file : unused) try_remove_file(file);
}

void remove_other_checkpoints(const Stored& kept) {
  const Path folder = kept.slot.parent_path();
  flush_checkpoint(kept);
  flush_folder(folder);
  for (const auto& slot : slot_files(folder)) {
    if (slot != kept.slot) remove_file(slot);
  }
  remove_payload_files_but(folder, kept.snapshot().layout.payload_files());
}

std::optional<Stored> search_slots(const SlotSearch& search, bool past_damage, std::vector<Fault>& faults) {
  for (auto& stored : survey_slots(search.slots, search.fingerprint, faults)) {
    try {
      if (past_damage) {
        check_payloads(stored);
        search.check_other_files(stored.checkpoint);
      }
      return std::move(stored);
    } catch (const Error& error) {
      faults.push_back({stored.slot, error.what()});
    }
  }
  return std::nullopt;
}

Stored newest_checkpoint(const SlotSearch& search, bool past_damage, std::vector<Fault>& faults) {
  if (auto found = search_slots(search, past_damage, faults)) return std::move(*found);
  fail_without_checkpoint(search, faults);
}

void fail_without_checkpoint(const SlotSearch& search, const std::vector<Fault>& faults) {
  fail(ExitCode::storage,
       "{} has no usable checkpoint left. {}\n"
       "Restore the folder from a copy, or start over with: {}",
       to_text(search.run), faults.empty() ? "Its checkpoint files are missing." : faults.back().problem,
       search.start_over);
}

}  // namespace stint
