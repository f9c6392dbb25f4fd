#include "worker/exec/memory/race_results.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>
#include <vector>

#include "shared/platform/files.hpp"
#include "worker/exec/memory_commands.hpp"

namespace stint::exec {
namespace {

// A file starts with this. A table of the parts follows, and then their contents.
struct RaceHeader {
  std::atomic<CommandNumber> after;  // It is 0 while the file is being written.
  std::uint64_t parts;
};
constexpr std::uint64_t race_part_alignment = 256;
// On NVIDIA's driver, each read into memory that is not pinned costs 50 µs more.
constexpr std::uint64_t most_staged_race_bytes = 4 * mib;

// The cost is reckoned and not measured, so that a busy host does not take the protection away.
constexpr Seconds cost_per_race_part = 10us;
constexpr double race_bytes_per_second = 5e9;
constexpr double new_race_bytes_per_second = 1e9;  // A file's pages cost far more at their first use.
constexpr double race_time_share = 0.05;
// A burst of reads may use what quieter times have left over.
constexpr Seconds first_race_credit = 100ms;
constexpr Seconds most_race_credit = 500ms;

RaceHeader& race_header(const SharedFile& file) {
  if (file.bytes().size() < page_bytes) journal::reject("the results of its races are cut short");
  return *reinterpret_cast<RaceHeader*>(file.bytes().data());
}

}  // namespace

RaceResults::RaceResults(const Path& context_folder, ObjectTable& objects, cl::CommandQueue transfer_queue,
                         CommandNumber first, CommandNumber told)
    : folder_(absolute_path(context_folder)),
      objects_(objects),
      transfer_queue_(std::move(transfer_queue)),
      credit_(first_race_credit) {
  for (std::size_t side = 0; side < files_.size(); ++side) {
    if (!is_file(path_of(side))) continue;
    auto& after = race_header(files_.at(side).emplace(path_of(side))).after;
    // The program never got those results, and will get this worker's.
    if (after > told) after = 0;
    if (after < first || after <= awaited_) continue;
    awaited_ = after;
    newest_ = side;
  }
}

Path RaceResults::path_of(std::size_t side) const { return folder_ / fmt::format("race-results-{}", side); }

// Where one kernel shows a race, the others of its program often have some that no word shows.
bool RaceResults::may_race(const journal::Launch& launch) {
  const auto& built = objects_.program(launch.program).built;
  if (!built.may_race()) return false;
  if (!built.keeps_to_own_elements(launch.kernel) || launch.global[1] != 1 || launch.global[2] != 1)
    return true;
  const auto storage_of = [&](const journal::Argument& argument) -> const StorageDescription* {
    const bool is_memory = argument.kind == journal::Argument::Kind::memory && argument.number != 0;
    return is_memory ? &*objects_.memory(argument.number).storage : nullptr;
  };
  // Memory that is given twice has two names, and may be read at any place under one of them.
  return std::ranges::any_of(launch.arguments, [&](const auto& argument) {
    const auto* storage = storage_of(argument);
    return storage != nullptr && std::ranges::count(launch.arguments, storage, storage_of) > 1;
  });
}

void RaceResults::note_written_arguments(const journal::Launch& launch, CommandNumber number) {
  const auto& parameters =
      objects_.program(launch.program).built.recipe().kernels.at(launch.kernel).parameters;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const auto& argument = launch.arguments[i];
    if (argument.kind != journal::Argument::Kind::memory || argument.number == 0) continue;
    const auto& memory = objects_.memory(argument.number);
    if (memory.storage->written_by_kernel_at == number ||
        (parameters.at(i).may_lose_const && !memory.is_read_only))
      written_[memory.storage->id()] = number;
  }
}

void RaceResults::note(const journal::Command& command, CommandNumber number, bool is_repeat) {
  if (const auto* launch = std::get_if<journal::Launch>(&command)) {
    if (may_race(*launch)) {
      last_race_ = number;
      has_unsaved_race_ = true;
    }
    if (last_race_ == 0) return;
    note_written_arguments(*launch, number);
  } else if (const auto* copy = std::get_if<journal::Copy>(&command); copy != nullptr && last_race_ != 0) {
    written_[objects_.memory(copy->to.memory).storage->id()] = number;
  } else if (const auto* release = std::get_if<journal::Release>(&command)) {
    written_.erase(release->object);
  } else if (std::holds_alternative<journal::Read>(command)) {
    is_needed_ = is_needed_ || (has_unsaved_race_ && !is_repeat);
  }
}

void RaceResults::trim(CommandNumber next) {
  if (last_race_ < next) {
    last_race_ = 0;
    has_unsaved_race_ = false;
  }
  std::erase_if(written_, [&](const auto& entry) { return last_race_ == 0 || entry.second < next; });
}

bool RaceResults::is_affordable(std::size_t parts, std::uint64_t bytes) {
  const auto& file = files_.at(1 - newest_);
  const bool is_new = !file || file->bytes().size() < bytes;
  const Seconds cost =
      static_cast<double>(parts + 1) * cost_per_race_part +
      Seconds(static_cast<double>(bytes) / (is_new ? new_race_bytes_per_second : race_bytes_per_second));
  const auto now = Clock::now();
  const Seconds earned = race_time_share * Seconds(now - std::exchange(credited_, now));
  // Saving a few of the reads protects little, so a program that reads too often soon pays far less.
  credit_ = std::min(credit_, most_race_credit) + (is_over_budget_ && earned < cost ? earned / 10 : earned);
  is_over_budget_ = credit_ < cost;
  if (!is_over_budget_) credit_ -= cost;
  return !is_over_budget_;
}

// Without room on the disk the work goes on, as it does where saving takes too long.
bool RaceResults::try_make_room(std::size_t side, std::uint64_t bytes) {
  auto& file = files_.at(side);
  if (file && file->bytes().size() >= bytes) return true;
  file.reset();
  const Path draft = Path(path_of(side)) += ".new";
  const auto size = round_up(bytes + bytes / 8, 64 * kib);
  try {
    remove_file(path_of(side));
    remove_file(draft);
    SharedFile(draft, size).reserve(0, size);
    rename_path(draft, path_of(side));
    file.emplace(path_of(side));
  } catch (const Error&) {
    remove_file(draft);
  }
  return file.has_value();
}

bool RaceResults::try_download(CommandNumber last, SliceQueue& queue, const journal::Read* fetched) {
  if (!std::exchange(is_needed_, false)) return false;
  std::vector<Part> parts;
  std::uint64_t bytes = 0;
  for (const auto& [id, command] : written_) {
    parts.push_back({id, objects_.memory(id).storage->bytes});
    bytes += round_up(parts.back().bytes, race_part_alignment);
  }
  const auto table_bytes = round_up(sizeof(RaceHeader) + parts.size() * sizeof(Part), race_part_alignment);
  is_fetched_ = fetched != nullptr && parts.size() == 1 && parts[0].memory == fetched->from.memory &&
                parts[0].bytes == fetched->size[0];
  if (!(is_fetched_ || is_affordable(parts.size(), bytes)) ||
      !try_make_room(1 - newest_, table_bytes + bytes))
    return false;

  const SharedFile& file = *files_.at(1 - newest_);
  race_header(file).after = 0;
  race_header(file).parts = parts.size();
  std::ranges::copy(std::as_bytes(std::span(parts)), file.bytes().subspan(sizeof(RaceHeader)).begin());
  destination_ = file.bytes().subspan(table_bytes).data();
  downloading_ = last;
  has_unsaved_race_ = false;
  if (is_fetched_) return true;

  const auto& ordered = queue.queues.ordered();
  const bool is_staged = bytes <= most_staged_race_bytes;
  if (is_staged && !staging_) staging_.emplace(objects_.context(), transfer_queue_, most_staged_race_bytes);
  std::byte* place = is_staged ? staging_->bytes().data() : destination_;
  staged_ = {place, is_staged ? bytes : 0};
  queue.allow_for_bytes(bytes);
  for (const Part& part : parts) {
    const auto& memory = objects_.memory(part.memory);
    enqueue_read(ordered, memory, {}, whole_size(*memory.storage), place);
    place += round_up(part.bytes, race_part_alignment);
  }
  return true;
}

void RaceResults::note_fetched(std::span<const std::byte> place) {
  if (is_fetched_) staged_ = place;
}

void RaceResults::commit(CommandNumber proven) {
  if (downloading_ == 0 || proven < downloading_) return;
  if (!staged_.empty()) journal::bulk_copy(destination_, staged_.data(), staged_.size());
  newest_ = 1 - newest_;
  race_header(*files_.at(newest_)).after = std::exchange(downloading_, 0);
}

void RaceResults::put_back(SliceQueue& queue) {
  const SharedFile& file = *files_.at(newest_);
  const CommandNumber after = std::exchange(awaited_, 0);
  const std::uint64_t parts = race_header(file).parts;
  journal::Decoder table(file.bytes().subspan(sizeof(RaceHeader)));
  journal::Decoder contents(file.bytes());
  contents.take(round_up(sizeof(RaceHeader) + parts * sizeof(Part), race_part_alignment));
  for (std::uint64_t i = 0; i < parts; ++i) {
    Part part;
    std::memcpy(&part, table.take(sizeof part).data(), sizeof part);
    const auto& memory = objects_.memory(part.memory);
    auto& storage = *memory.storage;
    if (storage.id() != part.memory || storage.bytes != part.bytes)
      journal::reject("the results of its races do not fit its memory");
    queue.allow_for_bytes(part.bytes);
    enqueue_write(queue.queues.ordered(), memory, {}, whole_size(storage),
                  contents.take(round_up(part.bytes, race_part_alignment)).data());
    // To the next checkpoint and the next download, this is a change like any other.
    written_[part.memory] = storage.changed_at = after;
  }
  last_race_ = after;
  has_unsaved_race_ = false;
}

}  // namespace stint::exec
