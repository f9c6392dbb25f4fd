#pragma once

#include <string>
#include <vector>

#include "shared/platform/console.hpp"
#include "shared/platform/posix/forked_process.hpp"

namespace stint {

// A signal does not say who else got it. The witness is an idle process that stands where the user's program
// does: it is in the same process group and control group, and has the program's words in its command line.
// So it gets what a terminal, systemd, Slurm or `pkill -f` sends the program, and not what is meant for Stint
// alone.
class SignalWitness {
 public:
  // Make it before this process starts a thread.
  explicit SignalWitness(const std::vector<std::string>& command);
  ~SignalWitness();
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;

  // It waits a little before it says no, since some senders go from one process to the next.
  [[nodiscard]] bool has_had(const StopSignal& signal) const;

 private:
  ForkedProcess process_;
};

}  // namespace stint
