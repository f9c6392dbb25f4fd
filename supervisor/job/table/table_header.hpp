#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "supervisor/job/table/table_cells.hpp"

// These functions judge what a single line near the top of a table appears to be.
namespace stint {

// The delimiter that Excel's "sep=;" line names.
std::optional<char> declared_delimiter(std::string_view line);

// The cells of a line, without the empty ones at its end.
Cells filled_cells(std::string_view line, char delimiter);
// Returns those of `delimiters` that cut the line, in their order. The result is never empty, because a line
// of one cell gets a harmless delimiter.
std::string delimiters_to_try(std::string_view line, std::string_view delimiters);
// The first delimiter that leaves a number, and nothing but numbers and empty cells.
std::optional<char> delimiter_of_numbers(std::string_view line, std::string_view delimiters);

// Whether these cells, which are not all numbers, are more likely a row with a mistake than names or a title.
bool looks_like_row(const Cells& cells);
// Returns true for a row with no number in it, such as TRUE,FALSE or n.d. under a header.
bool is_row_of_words(const Cells& cells);

// The cells that `name` may mean: those spelled the same, or else those that differ only in case.
std::vector<std::size_t> cells_named(const Cells& header, std::string_view name);

}  // namespace stint
