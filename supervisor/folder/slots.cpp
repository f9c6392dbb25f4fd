#include "supervisor/folder/slots.hpp"

#include <algorithm>
#include <utility>

#include "shared/store/slot.hpp"

namespace stint {
namespace {

constexpr std::size_t usual_slots = 4;

Path make_slot(const SlotFolder& folder, std::uint64_t bytes) {
  Path slot;
  for (int number = 0; slot.empty() || path_exists(slot) || path_exists(Path(slot) += ".lost"); ++number) {
    slot = folder.path / fmt::format("{}.ckpt", number);
  }
  invalidate_slot(slot);
  File(slot, File::Mode::update).reserve(bytes);
  return slot;
}

void invalidate_for_good(const Path& slot) {
  invalidate_slot(slot);
  File(slot, File::Mode::update).flush();
}

Checkpoint starting_checkpoint(const SlotFolder& folder) {
  Checkpoint start{.fingerprint = folder.fingerprint,
                   .time = wall_time(),
                   .snapshot = {.cursor = folder.start, .source_state = folder.start_state}};
  start.snapshot.layout.checksums_offset = page_bytes;
  return start;
}

}  // namespace

void Slots::create(const SlotFolder& folder, bool reserve_space, Durability durability) {
  make_folder(folder.path);
  const auto bytes = reserve_space ? folder.slot_bytes : 0;
  const Path first = make_slot(folder, bytes);
  write_slot_header(first, starting_checkpoint(folder), folder.least_version);
  for (std::size_t i = 1; i < usual_slots; ++i) make_slot(folder, bytes);
  if (durability == Durability::unflushed) return;
  File(first, File::Mode::update).flush();
  flush_folder(folder.path);
}

Slots::Slots(SlotFolder folder, Stored newest)
    : folder_(std::move(folder)), files_(slot_files(folder_.path)), newest_(std::move(newest)) {
  for (const auto& lost : files_in(folder_.path, ".lost")) remove_file(lost);
  invalidate_newer();
  std::vector<Fault> faults;
  auto found = survey_slots(folder_.path, folder_.fingerprint, faults);
  for (const auto& fault : faults) invalidate_slot(fault.file);
  std::ranges::reverse(found);
  for (const auto& stored : found) {
    std::erase(files_, stored.slot);
    files_.push_back(stored.slot);
    if (folder_.is_fallback(stored.snapshot().cursor)) fallback_ = stored;
    if (stored.checkpoint.sequence == 0) flushed_ = stored;
    payload_files_[stored.slot] = stored.snapshot().layout.payload_files();
  }
  remove_unused_payload_files();
}

void Slots::remove_unused_payload_files() {
  std::vector<std::uint64_t> named;
  for (const auto& each : payload_files_) named.insert(named.end(), each.second.begin(), each.second.end());
  remove_payload_files_but(folder_.path, named);
}

void Slots::write_back_new_payload_files(const Checkpoint& checkpoint) {
  auto files = checkpoint.snapshot.layout.payload_files();
  for (const auto old : newest_.snapshot().layout.payload_files()) std::erase(files, old);
  // This is only a hint, so it is left out while the disk is busy with the last one, and nobody asks how it
  // went.
  if (files.empty() || (writing_back_.valid() && writing_back_.wait_for(0s) != std::future_status::ready))
    return;
  writing_back_ = std::async(std::launch::async, [files, folder = folder_.path] {
    for (const auto number : files) {
      const File file(payload_file(folder, number), File::Mode::read);
      file.start_writing_back(0, file.size());
    }
  });
}

void Slots::invalidate_newer() {
  std::vector<Fault> ignored;
  for (const auto& stored : survey_slots(folder_.path, folder_.fingerprint, ignored)) {
    if (stored.checkpoint.sequence > newest_.checkpoint.sequence) invalidate_for_good(stored.slot);
  }
}

const Stored& Slots::oldest_kept() const {
  const Stored* oldest = &newest_;
  for (const auto* other : {&fallback_, &flushing_, &flushed_}) {
    if (*other && (*other)->checkpoint.sequence < oldest->checkpoint.sequence) oldest = &**other;
  }
  return *oldest;
}

bool Slots::is_kept(const Path& slot) const {
  const auto holds = [&](const std::optional<Stored>& stored) { return stored && stored->slot == slot; };
  return newest_.slot == slot || holds(fallback_) || holds(held_) || holds(flushing_) || holds(flushed_) ||
         is_kept_for_its_age(slot);
}

bool Slots::is_kept_for_its_age(const Path& slot) const {
  return folder_.kept_age && (slot == aged_ || slot == ageing_);
}

const Path& Slots::lend() {
  if (!lent_) {
    const auto free = std::ranges::find_if(files_, [&](const Path& slot) { return !is_kept(slot); });
    const Path slot = free != files_.end() ? *free : make_slot(folder_, folder_.slot_bytes);
    std::erase(files_, slot);
    files_.push_back(slot);
    invalidate_slot(slot);
    payload_files_.erase(slot);
    lent_ = slot;
  }
  return *lent_;
}

void Slots::commit(const Checkpoint& checkpoint) {
  write_slot_header(*lent_, checkpoint, folder_.least_version);
  if (folder_.outlasts_work) write_back_new_payload_files(checkpoint);
  newest_ = {*std::exchange(lent_, {}), checkpoint};
  payload_files_[newest_.slot] = checkpoint.snapshot.layout.payload_files();
  remove_unused_payload_files();
  if (folder_.is_fallback(checkpoint.snapshot.cursor)) fallback_ = newest_;
  if (!folder_.kept_age || since(ageing_since_) < *folder_.kept_age) return;
  aged_ = std::exchange(ageing_, newest_.slot);
  ageing_since_ = Clock::now();
}

void Slots::abandon_lent() {
  if (!lent_) return;
  std::erase(files_, *lent_);
  rename_path(*lent_, Path(*lent_) += ".lost");
  lent_.reset();
}

bool Slots::fall_back(bool to_start) {
  finish_flush(true);
  if (to_start) {
    lend();
    commit(starting_checkpoint(folder_));
  }
  if (!fallback_) return false;
  check_payloads(*fallback_);
  flush_checkpoint(*fallback_);
  flushed_ = newest_ = *fallback_;
  invalidate_newer();
  return true;
}

void Slots::hold(const std::function<bool(const Cursor&)>& is_wanted) {
  held_.reset();
  std::vector<Fault> ignored;
  for (auto& stored : survey_slots(folder_.path, folder_.fingerprint, ignored)) {
    if (!held_ && is_wanted(stored.snapshot().cursor)) held_ = std::move(stored);
  }
}

void Slots::go_back(const std::function<bool(const Cursor&)>& is_wanted) {
  if (is_wanted(newest_.snapshot().cursor)) return;
  finish_flush(true);
  std::vector<Fault> ignored;
  for (auto& stored : survey_slots(folder_.path, folder_.fingerprint, ignored)) {
    if (!is_wanted(stored.snapshot().cursor)) continue;
    fallback_ = std::move(stored);
    flush_folder(folder_.path);
    fall_back(false);
    return;
  }
}

void Slots::start_flush(std::function<void()> flush_rows) {
  flushing_ = newest_;
  flush_ = std::async(std::launch::async, [flush_rows = std::move(flush_rows), stored = newest_] {
    flush_rows();
    flush_checkpoint(stored);
    flush_folder(stored.slot.parent_path());
  });
}

bool Slots::finish_flush(bool wait) {
  if (!flushing_ || (!wait && flush_.wait_for(0s) != std::future_status::ready)) return false;
  auto flushed = std::exchange(flushing_, {});
  flush_.get();
  // Once real work has been flushed, the starting checkpoint is dropped. Later damage is then an error,
  // instead of a silent return to the start.
  if (flushed_ && flushed_->checkpoint.sequence == 0 && flushed_->slot != flushed->slot &&
      !is_kept_for_its_age(flushed_->slot) && !(held_ && held_->slot == flushed_->slot)) {
    if (fallback_ && fallback_->slot == flushed_->slot) fallback_.reset();
    invalidate_slot(flushed_->slot);
  }
  flushed_ = std::move(flushed);
  return true;
}

}  // namespace stint
