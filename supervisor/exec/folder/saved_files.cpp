#include "supervisor/exec/folder/saved_files.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>

#include "shared/base/error.hpp"
#include "shared/platform/machine/disk.hpp"
#include "supervisor/folder/run_files.hpp"

namespace stint {
namespace {

constexpr std::uint64_t most_saved_bytes = gib;
constexpr std::size_t most_saved_files = 10'000;
// A program may run in the user's home folder.
constexpr std::size_t most_searched_entries = 200'000;
constexpr std::string_view saved_prefix = "saved-";

struct ChangedFiles {
  std::vector<FolderEntry> files;  // Their names lead from the program's folder.
  std::vector<Path> unsearched;
};

// A run that 0.1.0 began has no time of its start, but its lock file was made then.
double start_of(const RunLayout& run, const ProgramRun& program) {
  if (program.start_time) return *program.start_time;
  const auto entries = folder_entries(run.root);
  const auto lock = std::ranges::find(entries, run.lock().filename(), &FolderEntry::name);
  return lock != entries.end() ? lock->written : 0;
}

// The run's folder may be the program's own. Opening the lock file here would release the lock.
bool belongs_to_run(const RunLayout& run, const Path& name) {
  auto own = own_files(run);
  own.insert(own.end(), {run.lock(), run.program(), run.contexts()});
  return to_text(name).starts_with(saved_prefix) || std::ranges::count(own, run.root / name) > 0;
}

// It leaves out hidden folders and the folders of runs.
ChangedFiles find_changed_files(const RunLayout& run, const Path& top, double start) {
  ChangedFiles changed;
  const bool is_run_folder = is_same_file(top, run.root);
  std::size_t searched = 0;
  std::deque<Path> folders(1);
  std::set<Path> seen;  // Links may lead to one folder twice.
  for (; !folders.empty() && searched < most_searched_entries; folders.pop_front()) {
    const Path folder = folders.front();
    if (!seen.insert(real_path(top / folder)).second) continue;
    if (!folder.empty() && path_exists(RunLayout{top / folder}.lock())) continue;
    for (auto& entry : folder_entries(top / folder)) {
      ++searched;
      if (folder.empty() && is_run_folder && belongs_to_run(run, entry.name)) continue;
      const bool is_hidden = to_text(entry.name).starts_with('.');
      entry.name = folder / entry.name;
      if (entry.is_folder && !is_hidden) folders.push_back(entry.name);
      if (!entry.is_folder && entry.bytes > 0 && entry.written >= start)
        changed.files.push_back(std::move(entry));
    }
  }
  changed.unsearched.assign(folders.begin(), folders.end());
  std::ranges::sort(changed.files, {},
                    [](const FolderEntry& file) { return std::tie(file.bytes, file.name); });
  return changed;
}

std::string some_names(const std::vector<Path>& names) {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < std::min(names.size(), most_named); ++i) texts.push_back(to_text(names[i]));
  if (names.size() > most_named)
    texts.push_back(fmt::format("and {} more", count_text(names.size() - most_named)));
  return fmt::format("{}", fmt::join(texts, ", "));
}

}  // namespace

SavedFiles::SavedFiles(const RunLayout& run, const ProgramRun& program, Monitor& monitor)
    : source_(to_path(program.working_folder)), monitor_(monitor) {
  if (source_.empty()) return;
  const auto changed = find_changed_files(run, source_, start_of(run, program));
  for (int number = 1; !changed.files.empty() && folder_.empty(); ++number) {
    const Path folder = run.root / fmt::format("{}{}", saved_prefix, number);
    if (make_new_folder(folder, Privacy::private_to_user)) folder_ = folder;
  }
  const auto limit = std::min(most_saved_bytes, free_disk_bytes(run.root) / 2);
  std::uint64_t bytes = 0;
  std::vector<Path> left_out = changed.unsearched;
  for (const auto& file : changed.files) {
    if (bytes + file.bytes <= limit && copies_.size() < most_saved_files && try_copy(file.name)) {
      bytes += file.bytes;
    } else {
      left_out.push_back(file.name);
    }
  }
  if (!left_out.empty()) {
    monitor_.warning(fmt::format(
        "The program starts again and may write over its files. Stint copies aside at most {} in {}, and has "
        "no copy of: {}",
        size_text(limit), count_text(most_saved_files, "file"), some_names(left_out)));
  }
  if (copies_.empty()) {
    drop();
    return;
  }
  for (const auto& copy : copies_) File(folder_ / copy.name, File::Mode::update).flush();
  for (const auto& folder : {folder_, run.root}) flush_folder(folder);
  monitor_.notice(fmt::format("Copied {} that changed during the run to {}, until the program has caught up.",
                              count_text(copies_.size(), "file"), to_text(folder_)));
}

bool SavedFiles::try_copy(const Path& name) {
  const Path copy = folder_ / name;
  try {
    auto stamp = file_stamp(source_ / name);
    const File from(source_ / name, File::Mode::read);
    make_folder(copy.parent_path());
    File to(copy, File::Mode::update);
    const auto bytes = from.size();
    std::vector<std::byte> buffer(std::min(bytes, 4 * mib));
    for (std::uint64_t at = 0; at < bytes; at += buffer.size()) {
      const auto part = std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), bytes - at));
      if (!from.read(at, part)) fail(ExitCode::storage, "{} is being written.", to_text(from.path()));
      to.write(at, part);
    }
    to.start_writing_back(0, bytes);
    copies_.push_back({name, std::move(stamp)});
    return true;
  } catch (const Error&) {
    if (is_file(copy)) remove_file(copy);
    return false;
  }
}

void SavedFiles::drop() {
  copies_.clear();
  if (!folder_.empty()) remove_tree(std::exchange(folder_, {}));
}

void SavedFiles::keep_what_has_changed() {
  std::vector<Path> kept;
  for (const auto& [name, stamp] : std::exchange(copies_, {})) {
    if (is_file(source_ / name) && file_stamp(source_ / name) == stamp) {
      remove_file(folder_ / name);
    } else {
      kept.push_back(name);
    }
  }
  if (kept.empty()) return drop();
  monitor_.warning(fmt::format("These files, as they were before this resume, are kept in {}: {}",
                               to_text(std::exchange(folder_, {})), some_names(kept)));
}

}  // namespace stint
