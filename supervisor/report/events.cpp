#include "supervisor/report/events.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <sstream>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/format/fields.hpp"

namespace stint {

std::vector<LoggedEvent> read_events(const Path& log, std::uint64_t& offset) {
  std::vector<LoggedEvent> events;
  if (!is_file(log)) return events;
  const File file(log, File::Mode::read);
  const auto size = file.size();
  if (size < offset) offset = 0;  // The run has started over.
  std::string text(size - offset, '\0');
  if (!file.read(offset, std::as_writable_bytes(std::span(text)))) return events;
  // The supervisor may be in the middle of the last line.
  text.resize(text.rfind('\n') + 1);
  offset += text.size();
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    try {
      const Json json = Json::parse(line);
      Event event{json.at("event"), json.at("message"), json.at("time")};
      if (json.contains("sequence")) {
        event.checkpoint = Event::Committed{json.at("sequence"), json.at("steps_done")};
        if (json.at("progress").is_number()) event.checkpoint->progress = json.at("progress").get<double>();
      }
      events.push_back({std::move(event), line});
    } catch (const Json::exception&) {
      continue;
    }
  }
  return events;
}

std::vector<Event> read_failures(const Path& log) {
  std::vector<Event> failures;
  std::uint64_t offset = 0;
  for (auto& each : read_events(log, offset)) {
    if (each.event == "failure" || each.event == "failed") failures.push_back(std::move(each));
  }
  return failures;
}

std::string date_text(double time) {
  const auto seconds = static_cast<std::time_t>(std::clamp(time, 0.0, 1e10));
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", *std::localtime(&seconds));
}

EventLog::EventLog(const Path& path) {
  try {
    size_ = file_.emplace(path, File::Mode::update).size();
    // A power cut may have left half a line. It is overwritten, so that it does not run into the next.
    std::byte last{};
    while (size_ > 0 && file_->read(size_ - 1, std::span(&last, 1)) && last != std::byte{'\n'}) --size_;
    file_->truncate(size_);
  } catch (const Error&) {
    file_.reset();
  }
}

void EventLog::append(const std::string& line, bool routine) {
  if (!file_ || (routine && size_ > 4 * mib && since(last_routine_) < 1min)) return;
  if (routine) last_routine_ = Clock::now();
  try {
    file_->write(size_, bytes_of(line + '\n'));
    size_ += line.size() + 1;
  } catch (const Error&) {
    // The next line is written over what there is of this one.
  }
}

}  // namespace stint
