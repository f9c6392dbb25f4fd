#include "tests/driver/journal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "tests/driver/layer.hpp"

namespace stint::driver {
namespace {

// Without a file, the journal is this process's own.
struct JournalCopy {
  Mutex mutex;
  std::string text STINT_GUARDED_BY(mutex);
};

double wall_clock_ms() { return Milliseconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

std::string line_start(std::string_view event) {
  return fmt::format(R"({{"event": "{}", "time_ms": )", event);
}

std::string whole_line(std::string_view event, std::string_view fields) {
  return fmt::format("{}{:.1f}, \"pid\": {}, {}}}\n", line_start(event), wall_clock_ms(), getpid(), fields);
}

[[noreturn]] void give_up(const std::string& path) {
  std::perror(("simulated driver: " + path).c_str());
  std::_Exit(EXIT_FAILURE);
}

int open_to_append(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  if (file < 0) give_up(path);
  return file;
}

// One write, so that lines from several processes never mix.
void append(int file, const std::string& path, const std::string& line) {
  if (write(file, line.data(), line.size()) != std::ssize(line)) give_up(path);
}

}  // namespace

Journal::Journal() : lock_(the<JournalCopy>().mutex), text_(the<JournalCopy>().text) {
  if (settings().journal.empty()) return;
  file_ = open_to_append(settings().journal);
  while (flock(file_, LOCK_EX) != 0) {
    if (errno != EINTR) give_up(settings().journal);
  }
  text_.clear();
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(file_, block.data(), block.size())) > 0;) {
    text_.append(block.data(), size);
  }
}

Journal::~Journal() {
  if (file_ >= 0) close(file_);
}

std::uint64_t Journal::count(std::string_view event) const {
  const auto start = line_start(event);
  std::uint64_t found = 0;
  for (auto at = text_.find(start); at != std::string::npos; at = text_.find(start, at + 1)) ++found;
  return found;
}

std::optional<Milliseconds> Journal::age_of_last(std::string_view event) const {
  const auto start = line_start(event);
  const auto at = text_.rfind(start);
  if (at == std::string::npos) return std::nullopt;
  return Milliseconds(wall_clock_ms() - std::stod(text_.substr(at + start.size())));
}

void Journal::add(std::string_view event, std::string_view fields) {
  const auto line = whole_line(event, fields);
  text_ += line;
  if (file_ >= 0) append(file_, settings().journal, line);
}

void trace(std::string_view event, std::string_view fields) {
  if (settings().trace.empty()) return;
  static const int file = open_to_append(settings().trace);
  append(file, settings().trace, whole_line(event, fields));
}

}  // namespace stint::driver
