#pragma once

#include "shared/slicing/cursor.hpp"

namespace stint {

// What the numbers of a Cursor mean to a program's context.
struct ExecCursor {
  std::uint64_t command = 1;  // The commands before this one are done.
  std::uint64_t item = 0;     // This many work-items of the command's launch are done.
  std::uint64_t items = 0;    // The launch has this many in all. It is 0 in a checkpoint between commands.
  std::uint64_t fuel = 0;     // See Cursor.

  [[nodiscard]] bool is_within_launch() const { return item > 0 || fuel > 0; }
  // The last command of which any part is done, or 0.
  [[nodiscard]] std::uint64_t last_begun() const {
    return is_within_launch() || command == 0 ? command : command - 1;
  }

  // Stored runs fix where these numbers lie in a Cursor.
  operator Cursor() const { return {{0, 0, command}, item, {0, items}, fuel}; }
};

inline ExecCursor exec_cursor(const Cursor& cursor) {
  return {cursor.launch[2], cursor.item, cursor.sizes[1], cursor.fuel};
}

}  // namespace stint
