#pragma once

#include <algorithm>
#include <array>

#include "shared/journal/commands.hpp"

namespace stint::journal {

// The commands that must have ended before one begins, as the program's queues, events and waits ask. It may
// hold more than was added, but never less. A command that has no such set follows all earlier commands, and
// all later ones follow it.
struct Predecessors {
  CommandNumber all_until = 0;
  std::array<CommandNumber, 3> others{};  // An unused place holds 0.

  void add_all_until(CommandNumber last) { all_until = std::max(all_until, last); }
  void add(CommandNumber command) {
    if (command <= all_until || std::ranges::count(others, command) > 0) return;
    CommandNumber& oldest = *std::ranges::min_element(others);
    add_all_until(std::min(oldest, command));
    oldest = std::max(oldest, command);
  }
  void add(const Predecessors& more) {
    add_all_until(more.all_until);
    for (const CommandNumber command : more.others) add(command);
  }
};

}  // namespace stint::journal
