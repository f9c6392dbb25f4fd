#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "shared/base/units.hpp"

namespace stint {

// Call first in main. Standard input and output become binary, a console shows UTF-8 and takes escape
// sequences where it can, and writing to a closed pipe is an error instead of a signal.
void prepare_console();
// Call this last in main, because the console outlives this process.
void restore_console();

// After this call, a request to stop only sets stop_signalled(). The requests are Ctrl-C, Ctrl-Break,
// SIGTERM, SIGHUP, SIGUSR1, closing the console, logging off and shutting down. For the last three, Windows
// is kept waiting until the process exits by itself, for as long as Windows allows.
void catch_stop_signals();
bool stop_signalled();
// Returns whether the latest request was one that the system makes when it shuts down or ends a session.
bool is_stop_from_system();

struct StopSignal {
  int number = 0;
  bool is_ctrl_c = false;  // Ctrl-Break counts too.
  Clock::time_point time;
  bool asks_to_end = true;  // Programs handle the others for purposes of their own, such as a report.
};
// Call this after catch_stop_signals(). The signals that a user's program could get are then only noted, and
// take_signal() returns each once. They include SIGQUIT, SIGXCPU and SIGALRM. On Windows those are Ctrl-C and
// Ctrl-Break, and the rest stay requests.
void leave_signals_to_program();
std::optional<StopSignal> take_signal();
// Returns whether another process of this terminal's job reads it key by key, as at an interpreter's prompt.
bool is_terminal_at_prompt();

struct Terminal {
  int columns;
  bool escapes;  // understands ANSI escape sequences
};
// Returns the terminal that standard error leads to, if any.
std::optional<Terminal> error_terminal();

// These write any bytes, without buffering. They may block on a full pipe, or while text is selected in a
// console. They return false if the reader has gone or the disk is full.
bool write_output(std::string_view bytes);
bool write_error(std::string_view bytes);

// Returns what to write to standard error, so that the next text starts on an empty line although another
// process writes there too. Returns nothing where that cannot be told, as of a pipe.
std::optional<std::string> way_to_empty_line();

// While this lives, standard output leads to standard error. Processes that are started meanwhile keep that.
class OutputLedToError {
 public:
  OutputLedToError();
  ~OutputLedToError();
  OutputLedToError(const OutputLedToError&) = delete;
  OutputLedToError& operator=(const OutputLedToError&) = delete;

 private:
  std::intptr_t original_;
};

// Returns whether the console's window was made for this process alone, as when a file is dropped on the
// program.
bool console_closes_on_exit();
void wait_for_enter();

// Says how far into their files standard input and output are.
struct StreamPlaces {
  std::int64_t input = 0;
  std::int64_t output = 0;
};
StreamPlaces stream_places();
// Readies both for a program that starts again. Returns false if that would miss input which was read since
// those places, or repeat output. Output may be repeated on a terminal, and in a log that has the errors too.
bool rewind_streams(const StreamPlaces& places);

enum class InputKind { file, pipe, terminal };
InputKind standard_input_kind();
// Blocks until there are bytes, and returns how many. Returns 0 at the end of the input. It asks for a large
// pipe buffer where it can.
std::size_t read_standard_input(std::span<std::byte> to);

}  // namespace stint
