#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/units.hpp"
#include "shared/platform/console.hpp"

namespace stint {

// Changes to this process's environment. A variable without a value is removed.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct ProgramSetting {
  EnvironmentChanges environment;
  // On Windows, the program and its descendants look here for DLLs, after their own folders.
  Path libraries;
};

struct ProgramEnding {
  int exit_code = 0;          // 128 + N for signal N
  std::optional<int> signal;  // On Windows, this is the status of a crash or of a forced end.
  bool was_killed = false;    // by another process or the terminal, and not by a fault of its own
};
// Takes a wait status, or on Windows an exit status.
ProgramEnding ending_of(int status);
// "exited with status 3", "was ended by signal 9"
std::string ending_text(const ProgramEnding& ending);

struct StartFailure {
  bool is_missing = false;
  std::string cause;
};

// A user's program, with this process's open handles, folder and terminal. It ends when this process does,
// however that comes about, and so do the processes that it has started.
class ProgramProcess {
 public:
  // Make it before this process starts a thread or opens a file: the program inherits what is open now.
  ProgramProcess(const std::vector<std::string>& command, const ProgramSetting& setting);
  ~ProgramProcess();  // as kill_all()
  ProgramProcess(const ProgramProcess&) = delete;
  ProgramProcess& operator=(const ProgramProcess&) = delete;

  // Looks for the program as a shell does. The other calls are for a program that has started.
  [[nodiscard]] std::optional<StartFailure> start();
  [[nodiscard]] int id() const;
  // Only Windows tells this.
  [[nodiscard]] bool is_known_as_32_bit() const;
  // Waits at most `timeout`, and returns nothing while the program lives.
  std::optional<ProgramEnding> ending(Seconds timeout);
  // Likewise, this returns whether the processes that the program has started are gone too.
  bool have_all_ended(Seconds timeout);
  // Returns whether one of its processes has a library loaded whose name says OpenCL.
  [[nodiscard]] bool has_opencl_loaded() const;

  // Bit N of these is set if signal N is ignored. The first asks the program's first process, and the second
  // all those with OpenCL loaded, if there are any. Windows does not tell.
  [[nodiscard]] std::uint64_t ignored_signals() const;
  [[nodiscard]] std::uint64_t signals_ignored_around_opencl() const;
  // Returns whether a signal to this process went to the program too, as those of a terminal and of a batch
  // system do. It waits a little before it says no.
  bool was_signalled_too(const StopSignal& signal);
  // Sees to it that the program has had this signal once. When the program has ended, the same goes for each
  // process that has lost its parent, such as the command that a script was waiting for.
  void pass_on(const StopSignal& signal, bool was_signalled_too);
  // Passes on SIGTERM. On Windows, each of the program's processes gets a Ctrl-C.
  void ask_to_end();
  // Call this when the program has carried on, so that it may leave processes behind as usual.
  void stop_passing_on();
  // Ends the program and all that it has started, and waits a little for that.
  void kill_all();
  // Lets the processes that an ended program has left behind outlive this one.
  void release();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stint
