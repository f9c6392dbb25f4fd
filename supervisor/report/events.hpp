#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/platform/files.hpp"
#include "shared/slicing/cursor.hpp"

namespace stint {

struct Event {
  struct Committed {
    std::uint64_t sequence = 0;
    std::uint64_t steps_done = 0;
    std::optional<double> progress;
    Cursor cursor;
    std::optional<std::uint64_t> shard;
  };

  std::string event;  // This is started, checkpoint, failure, notice, stopped, done or failed.
  std::string message;
  double time = 0;
  std::optional<Committed> checkpoint;

  [[nodiscard]] bool is_routine() const { return checkpoint.has_value(); }
};

struct LoggedEvent : Event {
  std::string json;  // This is its line of the log.
};

// Returns the events of a run's log from `offset` on, and moves that past them. Lines that cannot be read are
// skipped. A checkpoint's cursor and shard are not read.
std::vector<LoggedEvent> read_events(const Path& log, std::uint64_t& offset);
std::vector<Event> read_failures(const Path& log);
// Returns the time on the user's clock, such as "2026-03-01 14:05:09".
std::string date_text(double time);

// Appends to events.jsonl, which is for people and scripts. Nothing in a run depends on it, so a failure to
// write is ignored.
class EventLog {
 public:
  explicit EventLog(const Path& path);

  // Once the log is large, it takes one `routine` line a minute.
  void append(const std::string& line, bool routine);

 private:
  std::optional<File> file_;
  std::uint64_t size_ = 0;
  Clock::time_point last_routine_;
};

}  // namespace stint
