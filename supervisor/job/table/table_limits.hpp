#pragma once

#include <cstddef>

#include "shared/base/units.hpp"

// Past these a table is refused at once, so that a file of another kind cannot use up time or memory.
namespace stint {

constexpr std::size_t longest_table_line = 32 * mib;
constexpr std::size_t most_table_columns = 1'000'000;
// This many lines may stand above the first row. Comments and empty lines do not count.
constexpr std::size_t most_title_lines = 100;
// This many cells may be kept back while every number with a point or comma could be read in two ways, as
// 1,234 can.
constexpr std::size_t most_undecided_cells = 1'000'000;

}  // namespace stint
