#include "supervisor/report/console.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "shared/base/error.hpp"
#include "shared/platform/console.hpp"

namespace stint {
namespace {

bool colour_is_welcome() {
  const char* refusal = std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  const auto terminal = error_terminal();
  return terminal && terminal->escapes && (refusal == nullptr || *refusal == '\0');
}

}  // namespace

Console::Console() : colour_(colour_is_welcome()), writer_([this] { write_all(); }) {}

Console::~Console() {
  set_progress("");
  Lock lock(mutex_);
  closing_ = true;
  lock.unlock();
  changed_.notify_one();
  writer_.join();
}

void Console::say(const std::string& line) {
  const Lock lock(mutex_);
  lines_.push_back({line + '\n'});
  changed_.notify_one();
}

void Console::print(const std::string& line, bool routine) {
  const Lock lock(mutex_);
  if (!routine || lines_.size() < 10'000) lines_.push_back({line + '\n', true});
  changed_.notify_one();
}

void Console::set_progress(std::string line) {
  const Lock lock(mutex_);
  progress_ = std::move(line);
  progress_changed_ = true;
  changed_.notify_one();
}

void Console::write_all() {
  bool shown = false;
  for (bool last = false; !last;) {
    Lock lock(mutex_);
    while (!closing_ && !progress_changed_ && lines_.empty()) changed_.wait(lock.held());
    const auto lines = std::exchange(lines_, {});
    const auto progress = progress_;
    progress_changed_ = false;
    last = closing_;
    lock.unlock();

    // The progress line is padded to the terminal's width, so only other lines need it wiped first.
    if (const auto terminal = error_terminal(); terminal && shown && (!lines.empty() || progress.empty())) {
      write_error(fmt::format("\r{:{}}\r", "", std::max(1, terminal->columns - 1)));
    }
    for (const auto& line : lines) line.is_output ? write_output(line.text) : write_error(line.text);
    shown = !progress.empty();
    // The cursor returns to the left, so that the echo of Ctrl-C does not wrap.
    if (shown) write_error('\r' + progress + '\r');
  }
}

void print_answer(const std::string& text) {
  if (!write_output(text)) fail(ExitCode::storage, "Cannot write to standard output.");
}

std::string table_text(const std::vector<std::vector<std::string>>& rows) {
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t c = 0; c + 1 < row.size(); ++c) {
      const auto widest =
          std::ranges::max_element(rows, {}, [c](const auto& other) { return other.at(c).size(); });
      text += fmt::format("{:<{}}  ", row.at(c), widest->at(c).size());
    }
    text += row.back() + '\n';
  }
  return text;
}

}  // namespace stint
