#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "shared/platform/host_process.hpp"

namespace stint {

// The program `name` in the same folder as this one, with the system's suffix.
Path program_beside_this_one(std::string_view name);

// Tells this computer from others that share its files. It is empty if the system does not say.
std::string machine_name();

// The child's side of a ChildProcess; make it first thing in main. From then on the process ends with its
// parent, runs below normal priority, shows no crash dialog, leaves no core file, and ignores the signals and
// console events that ask its parent to stop. The two pipes move to private handles: standard output then
// leads to standard error, and standard input is empty.
class ParentPipes {
 public:
  explicit ParentPipes(int parent_id);

  // Blocks until there are bytes. Returns an empty string once the parent has closed the pipe.
  [[nodiscard]] std::string read() const;
  // Writes everything, or ends the process if the parent has gone.
  void write(std::string_view bytes) const;

 private:
  std::intptr_t in_ = -1;
  std::intptr_t out_ = -1;
};

// Flushes standard output and error, and ends without destructors or unloading libraries: a driver may hang
// there.
[[noreturn]] void exit_at_once(int status);

}  // namespace stint
