#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/number.hpp"

// These functions work on one line of a table and the cells in it.
namespace stint {

using Cells = std::vector<std::string_view>;
constexpr std::size_t most_table_columns = 1'000'000;

// A comment starts with # or //. A spreadsheet's error value, such as #N/A, is not a comment.
bool is_comment(std::string_view line);
// An empty row holds nothing but blanks, delimiters and empty quotes.
bool is_empty_row(std::string_view line);

// Cells lose their quotes and the blanks around them. A space as the delimiter stands for any run of spaces
// and tabs. Stops soon after most_table_columns.
void split_cells(std::string_view line, char delimiter, Cells& cells);

struct CellNumber {
  Number value;
  char mark = 0;                // the decimal point or comma, if there is one
  bool may_be_grouped = false;  // as in 1,234, where the mark could as well set off thousands
};
std::optional<CellNumber> read_number(std::string_view cell);

// Returns the cell as valid UTF-8, whatever the file's encoding.
std::string cell_name(std::string_view cell);
// Returns the cell for a message: in quotes, and shortened if it is long.
std::string cell_text(std::string_view cell);

}  // namespace stint
