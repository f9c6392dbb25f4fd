#include "tests/file_layer/history.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

namespace stint::file_layer {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void give_up(const fs::path& path) {
  std::perror(("file layer: " + path.string()).c_str());
  std::_Exit(EXIT_FAILURE);
}

// Returns the name under which the file's present contents are kept.
std::string keep_contents(const fs::path& file, const fs::path& folder) {
  std::ostringstream contents;
  contents << std::ifstream(file, std::ios::binary).rdbuf();
  auto name = std::to_string(std::hash<std::string_view>()(contents.view()));
  if (!fs::exists(folder / name)) std::ofstream(folder / name, std::ios::binary) << contents.view();
  return name;
}

// A process without this layer may remove a folder meanwhile, and the listing then starts again.
std::vector<fs::directory_entry> entries_under(const fs::path& folder) {
  for (;;) {
    std::vector<fs::directory_entry> entries;
    std::error_code error;
    for (fs::recursive_directory_iterator at(folder); !error && at != end(at); at.increment(error))
      entries.push_back(*at);
    if (!error) return entries;
  }
}

}  // namespace

History::History(fs::path watched, fs::path folder)
    : watched_(std::move(watched)),
      folder_(std::move(folder)),
      log_(open((folder_ / "moments.jsonl").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644)) {
  while (flock(log_, LOCK_EX) != 0) {
    if (errno != EINTR) give_up(folder_);
  }
}

History::~History() {
  // A child that is being started shares the descriptor, so closing alone would not let go.
  flock(log_, LOCK_UN);
  close(log_);
}

void History::note(std::string_view call, const fs::path& path) const {
  const std::chrono::duration<double, std::milli> now = std::chrono::system_clock::now().time_since_epoch();
  std::ostringstream line;
  line << R"({"call": ")" << call << R"(", "path": )" << path.lexically_relative(watched_)
       << R"(, "time_ms": )" << std::to_string(now.count()) << R"(, "tree": {".": [0, null])";
  for (const auto& entry : entries_under(watched_)) {
    struct stat status {};
    if (stat(entry.path().c_str(), &status) != 0) continue;
    line << ", " << entry.path().lexically_relative(watched_) << ": [" << status.st_ino << ", ";
    if (S_ISDIR(status.st_mode)) {
      line << "null]";
      continue;
    }
    // A second name keeps the number of a deleted file from being given to a new one.
    std::error_code linked_already;
    fs::create_hard_link(entry.path(), folder_ / ("file-" + std::to_string(status.st_ino)), linked_already);
    // Closing any descriptor of the lock file, which is empty, would drop the lock. A program's journal and
    // replies are huge and never flushed, so a test may give them any contents.
    const auto name = entry.path().filename();
    const bool is_left_out = status.st_size == 0 || name == "journal" || name == "replies";
    line << '"' << (is_left_out ? "" : keep_contents(entry.path(), folder_)) << "\"]";
  }
  line << "}}\n";
  if (write(log_, line.view().data(), line.view().size()) != std::ssize(line.view())) give_up(folder_);
}

}  // namespace stint::file_layer
