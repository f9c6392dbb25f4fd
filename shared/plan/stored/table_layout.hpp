#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace stint {

// Says how a table's rows are cut into cells, and which cells are taken.
struct TableLayout {
  char delimiter = ',';
  std::size_t margin = 0;          // This many cells at the left are empty in every row.
  std::size_t width = 0;           // The width includes the margin. Any further cells must be empty.
  std::size_t width_line = 0;      // This line set the width.
  std::size_t header_line = 0;     // With named columns, the rows come after this line.
  std::vector<std::size_t> taken;  // These are cell numbers, in the order that they are wanted.
  std::vector<std::string> names;  // Each cell has a name, unless there is no header.
};

}  // namespace stint
