#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/platform/program_process.hpp"

namespace stint {

// Another `stint`, which this one has started for a run of its own. It shares the terminal, and ends when
// this object does. Make one only while this process has no other thread and holds no lock.
class OtherSupervisor {
 public:
  // With `keeps_output`, its standard output goes to standard error, so that this process's holds only JSON.
  OtherSupervisor(std::vector<std::string> arguments, bool keeps_output);

  // Waits at most `timeout`, and returns nothing while it lives.
  std::optional<int> exit_code(Seconds timeout);
  // Sees to it that it has had this signal once.
  void pass_on(const StopSignal& signal);
  // Lets it, or what its program has left behind, outlive this process.
  void release() { process_->release(); }

 private:
  std::unique_ptr<ProgramProcess> process_;
};

}  // namespace stint
