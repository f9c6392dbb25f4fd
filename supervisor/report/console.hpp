#pragma once

#include <condition_variable>
#include <deque>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "shared/base/mutex.hpp"

namespace stint {

// Writes a running supervisor's output on a thread of its own. A write blocks while text is selected in a
// Windows console, or while nobody reads a pipe, and supervision must go on.
class Console {
 public:
  Console();
  ~Console();  // The destructor waits until everything is written.

  void say(const std::string& line);
  // Says it on a line of its own, although another process writes to the same place. Where Stint cannot tell
  // whether that process is within a line, it takes it to be so if it `may_be_writing`.
  void say_beside_program(const std::string& line, bool may_be_writing);
  // Writes to standard output. A `routine` line is dropped while the reader is far behind.
  void print(const std::string& line, bool routine);
  // Sets the line that a terminal keeps below the others. An empty line removes it. `share` is how much
  // of the work is done, for the taskbar.
  void set_progress(std::string line, std::optional<double> share = {});
  [[nodiscard]] bool has_colour() const { return colour_; }

 private:
  struct Line {
    std::string text;
    bool is_output = false;
    std::optional<std::string> unknown_start;  // If this is set, the line is beside a program's.

    void write() const;
  };

  void write_all();

  bool colour_;
  bool has_taskbar_;
  Mutex mutex_;
  std::condition_variable changed_;
  std::deque<Line> lines_ STINT_GUARDED_BY(mutex_);
  std::string progress_ STINT_GUARDED_BY(mutex_);
  std::optional<double> share_ STINT_GUARDED_BY(mutex_);
  bool progress_changed_ STINT_GUARDED_BY(mutex_) = false;
  bool closing_ STINT_GUARDED_BY(mutex_) = false;
  std::thread writer_;
};

// Writes a short command's answer to standard output. It throws if the reader has gone.
void print_answer(const std::string& text);

// Returns the rows as lines, with their columns aligned.
std::string table_text(const std::vector<std::vector<std::string>>& rows);

}  // namespace stint
