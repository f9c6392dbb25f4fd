#include "supervisor/exec/histories.hpp"

#include "shared/journal/history.hpp"
#include "supervisor/exec/folder/program_folder.hpp"

namespace stint {

Histories::Histories(const RunLayout& run, std::uint64_t most_bytes, Seconds sync_interval, Monitor& monitor)
    : run_(run), most_bytes_(most_bytes), sync_interval_(sync_interval), monitor_(monitor) {
  for (const auto& [number, folder] : context_folders(run)) {
    if (!is_file(journal::history_file(folder))) continue;
    bytes_ += File(journal::history_file(folder), File::Mode::read).size();
    // A supervisor that was killed may not have flushed it.
    note_written(folder);
  }
  if (most_bytes > 0 || bytes_ > 0) return;
  are_kept_ = false;
  const File made(no_history_mark(run), File::Mode::update);
}

bool Histories::try_grow(std::uint64_t bytes) {
  if (are_kept_ && bytes_.fetch_add(bytes) + bytes > most_bytes_) {
    give_up(fmt::format("What the program has asked and read is more than the {} that --history allows.",
                        size_text(most_bytes_)));
  }
  return are_kept_;
}

void Histories::give_up(const std::string& reason) {
  const Lock lock(mutex_);
  if (!are_kept_.exchange(false)) return;
  unflushed_.clear();
  monitor_.notice(reason + "\nThis run can no longer be resumed. It goes on, and still survives resets.");
  try {
    for (const auto& context : context_folders(run_)) remove_file(journal::history_file(context.second));
    const File made(no_history_mark(run_), File::Mode::update);
  } catch (const Error&) {
    // A resume checks each history, and starts a context over if its history is missing or too short.
  }
}

void Histories::note_written(const Path& context_folder) {
  const Lock lock(mutex_);
  if (unflushed_.empty()) unflushed_since_ = Clock::now();
  if (are_kept_) unflushed_.insert(context_folder);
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
