#include "supervisor/report/console.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "shared/base/error.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/host_process.hpp"

namespace stint {
namespace {

bool colour_is_welcome() {
  const char* refusal = std::getenv("NO_COLOR");  // NOLINT(concurrency-mt-unsafe): nothing sets variables
  const auto terminal = error_terminal();
  return terminal && terminal->escapes && (refusal == nullptr || *refusal == '\0');
}

// Other terminals take the same sequence for a notification, so it goes only to those that are known.
bool terminal_has_taskbar() {
  const auto terminal = error_terminal();
  return terminal && terminal->escapes &&
         (!environment_variable("WT_SESSION").empty() || environment_variable("ConEmuANSI") == "ON");
}

// The first number is 0 for no progress, 1 for a percentage, and 3 for work without a known end.
std::string taskbar_sequence(bool is_working, std::optional<double> share) {
  const int state = !is_working ? 0 : share ? 1 : 3;
  const int percent = state == 1 ? static_cast<int>(100 * std::clamp(*share, 0.0, 1.0)) : 0;
  return fmt::format("\x1b]9;4;{};{}\x1b\\", state, percent);
}

}  // namespace

Console::Console()
    : colour_(colour_is_welcome()), has_taskbar_(terminal_has_taskbar()), writer_([this] { write_all(); }) {}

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

void Console::say_beside_program(const std::string& line, bool may_be_writing) {
  const Lock lock(mutex_);
  lines_.push_back({line + '\n', false, may_be_writing ? "\n" : ""});
  changed_.notify_one();
}

void Console::print(const std::string& line, bool routine) {
  const Lock lock(mutex_);
  if (!routine || lines_.size() < 10'000) lines_.push_back({line + '\n', true});
  changed_.notify_one();
}

void Console::set_progress(std::string line, std::optional<double> share) {
  const Lock lock(mutex_);
  share_ = share;
  progress_ = std::move(line);
  progress_changed_ = true;
  changed_.notify_one();
}

void Console::Line::write() const {
  const auto start = unknown_start ? way_to_empty_line().value_or(*unknown_start) : "";
  is_output ? write_output(text) : write_error(start + text);
}

void Console::write_all() {
  bool shown = false;
  std::string taskbar = taskbar_sequence(false, {});
  for (bool last = false; !last;) {
    Lock lock(mutex_);
    while (!closing_ && !progress_changed_ && lines_.empty()) changed_.wait(lock.held());
    const auto lines = std::exchange(lines_, {});
    const auto progress = progress_;
    const auto sequence = taskbar_sequence(!progress.empty(), share_);
    progress_changed_ = false;
    last = closing_;
    lock.unlock();

    // The progress line is padded to the terminal's width, so only other lines need it wiped first.
    if (const auto terminal = error_terminal(); terminal && shown && (!lines.empty() || progress.empty())) {
      write_error(fmt::format("\r{:{}}\r", "", std::max(1, terminal->columns - 1)));
    }
    for (const auto& line : lines) line.write();
    if (has_taskbar_ && std::exchange(taskbar, sequence) != sequence) write_error(sequence);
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
