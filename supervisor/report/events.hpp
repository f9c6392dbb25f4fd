#pragma once

#include <optional>
#include <string>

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
