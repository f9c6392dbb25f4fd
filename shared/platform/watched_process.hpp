#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "shared/platform/program_process.hpp"

namespace stint {

// One of the processes of a user's program, which need not be a child of this one.
class WatchedProcess {
 public:
  explicit WatchedProcess(std::uint32_t id);
  ~WatchedProcess();
  WatchedProcess(const WatchedProcess&) = delete;
  WatchedProcess& operator=(const WatchedProcess&) = delete;

  // Call this many times a second. A process that has become another program, by exec(), has ended too.
  bool has_ended();
  // Call this afterwards, with what on_orderly_exit() has told in that process. Becoming another program
  // counts as success. So does being ended by one's own pool of workers, as Python's pools end theirs when
  // all is done. A process whose end nothing tells counts as killed.
  [[nodiscard]] ProgramEnding ending(std::optional<int> told_status) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stint
