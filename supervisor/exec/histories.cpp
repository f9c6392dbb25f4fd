#include "supervisor/exec/histories.hpp"

#include <utility>

#include "shared/journal/history.hpp"
#include "shared/platform/machine/disk.hpp"
#include "supervisor/exec/folder/program_folder.hpp"

namespace stint {

Histories::Histories(const RunLayout& run, std::optional<std::uint64_t> most_bytes, Seconds sync_interval,
                     Monitor& monitor)
    : run_(run),
      most_bytes_(most_bytes),
      sync_interval_(sync_interval),
      monitor_(monitor),
      are_growing_(most_bytes != std::uint64_t{0}) {
  for (const auto& [number, folder] : context_folders(run)) {
    if (!is_file(journal::history_file(folder))) continue;
    bytes_ += File(journal::history_file(folder), File::Mode::read).size();
    // A supervisor that was killed may not have flushed it.
    note_written(folder);
  }
  monitor_.status.set(&Status::resumable, Position());
}

void Histories::grow(std::uint64_t bytes) {
  const auto all = bytes_ + bytes;
  if (most_bytes_ && all > *most_bytes_) {
    stop_growing(fmt::format("What the program has asked and read is more than the {} that --history allows.",
                             size_text(*most_bytes_)));
  }
  if (!are_growing_) fail(ExitCode::storage, "The history can grow no more.");
  if (const auto free = free_disk_bytes(run_.contexts()); free < bytes + (most_bytes_ ? 0 : all)) {
    fail(ExitCode::storage, "The disk of {} is too full for a history of {}: {} are free.",
         to_text(run_.root), size_text(all), size_text(free));
  }
  bytes_ += bytes;
}

void Histories::stop_growing(const std::string& reason) {
  if (!are_growing_.exchange(false)) return;
  monitor_.warning(
      reason +
      "\nThe history can grow no more. The run goes on and survives resets, but a resume would go "
      "back to the last checkpoint so far. `stint pause` frees the device without that loss.");
}

void Histories::note_short(std::uint32_t context, const std::string& reason) {
  const Lock lock(mutex_);
  try {
    const File made(short_history_mark(run_), File::Mode::update);
  } catch (const Error&) {
    // Without the mark, a resume takes the short history for a damaged one, and uses the same checkpoint.
  }
  if (!short_.insert(context).second) return;
  monitor_.status.set(&Status::history_is_short, true);
  monitor_.status.publish();
  if (are_growing_ && !std::exchange(told_of_wait_, true)) {
    monitor_.warning(reason +
                     "\nUntil there is room, the history waits in memory, and a resume would go back to the "
                     "last checkpoint so far.");
  }
}

void Histories::note_whole(std::uint32_t context) {
  const Lock lock(mutex_);
  if (short_.erase(context) == 0 || !short_.empty()) return;
  monitor_.status.set(&Status::history_is_short, false);
  if (!std::exchange(told_of_recovery_, true)) monitor_.notice("The history is whole again.");
}

bool Histories::is_any_short() {
  const Lock lock(mutex_);
  return !short_.empty();
}

void Histories::note_resumable(std::uint32_t context, const Position& position) {
  const Lock lock(mutex_);
  update_reach(context, {position, reaches_[context].is_earlier});
}

void Histories::note_earlier(std::uint32_t context, bool is_earlier) {
  const Lock lock(mutex_);
  update_reach(context, {reaches_[context].position, is_earlier});
}

void Histories::update_reach(std::uint32_t context, const Reach& reach) {
  const Reach before = std::exchange(reaches_[context], reach);
  if (!before.is_earlier) resumable_.steps_done -= before.position.steps_done;
  if (!reach.is_earlier) resumable_.steps_done += reach.position.steps_done;
  if (!reach.is_earlier || !before.is_earlier)
    resumable_.progress = reach.is_earlier ? std::nullopt : reach.position.progress;
  monitor_.status.set(&Status::resumable, resumable_);
}

Position Histories::resumable() {
  const Lock lock(mutex_);
  return resumable_;
}

void Histories::note_written(const Path& context_folder) {
  const Lock lock(mutex_);
  if (unflushed_.empty()) unflushed_since_ = Clock::now();
  unflushed_.insert(context_folder);
}

void Histories::flush() {
  const Lock one_at_a_time(flush_mutex_);
  Lock lock(mutex_);
  for (const auto& folder : std::exchange(unflushed_, {})) {
    // Opening it would make it again.
    if (!is_file(journal::history_file(folder))) continue;
    File file(journal::history_file(folder), File::Mode::update);
    lock.unlock();
    file.flush_mapped();
    if (is_folder(folder)) flush_folder(folder);
    lock.lock();
  }
  lock.unlock();
  for (const auto& file : {run_.program(), run_.settings()}) File(file, File::Mode::update).flush();
  for (const auto& folder : {run_.contexts(), run_.root, folder_above(run_.root)}) flush_folder(folder);
}

void Histories::flush_if_due() {
  if (background_flush_.valid()) {
    if (background_flush_.wait_for(0s) != std::future_status::ready) return;
    background_flush_.get();
  }
  const Lock lock(mutex_);
  if (!unflushed_.empty() && since(unflushed_since_) > sync_interval_)
    background_flush_ = std::async(std::launch::async, [this] { flush(); });
}

}  // namespace stint
