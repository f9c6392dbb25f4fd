#pragma once

#include <map>

#include "shared/journal/command_sum.hpp"
#include "shared/journal/history.hpp"
#include "shared/journal/programs.hpp"

namespace stint::client {

// Puts into words how a resumed program's command differs from its history.
class DifferenceWording {
 public:
  // It learns the kernels' names from the answers to builds.
  void note_answer(journal::Bytes command, const journal::HistoryEntry& entry);
  void note_release(journal::ObjectId object) { kernels_.erase(object); }

  // Returns what the program does now, and on a second line the likely cause. `before` is empty where the
  // program had finished with the context.
  [[nodiscard]] std::string describe(const journal::CommandSum& now, journal::Bytes body,
                                     const std::optional<journal::CommandSum>& before) const;

 private:
  [[nodiscard]] std::string kernel_in(journal::Bytes launch) const;

  std::map<journal::ObjectId, std::vector<std::string>> kernels_;
};

}  // namespace stint::client
