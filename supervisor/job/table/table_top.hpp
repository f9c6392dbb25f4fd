#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/plan/stored/table_layout.hpp"
#include "supervisor/job/table/table_cells.hpp"

namespace stint {

// This many lines may stand above the first row. Comments and empty lines do not count.
constexpr std::size_t most_title_lines = 100;

// Reads a table from the top down to its first row, and works out the layout. With `columns`, the header is
// the first line that has them all. Without, the first row is the first line of numbers alone, and the header
// is the line above it. A comment serves as the header where there is no other.
class TableTop {
 public:
  TableTop(std::string source, std::vector<std::string> columns);

  std::optional<TableLayout> earlier;  // see TableStream::continue_after

  void add_comment(std::string_view text, std::size_t number);
  // Returns the layout once this line decides it, as the first row or as the header that has `columns`.
  std::optional<TableLayout> add(std::string_view text, std::size_t number);
  // For a table that ends before its first row: refuses it, unless it is empty or just a header.
  void finish() const;

 private:
  struct Line {
    std::string text;
    std::size_t number = 0;
  };

  [[nodiscard]] bool has_columns(const Cells& cells) const;
  [[nodiscard]] TableLayout named_layout(const Cells& header, char delimiter, std::size_t number) const;
  [[nodiscard]] std::optional<Cells> header_in_comment(std::size_t width) const;
  [[nodiscard]] std::optional<TableLayout> find_named(const Line& line) const;
  [[nodiscard]] TableLayout layout_from_row(const Line& row, char delimiter) const;
  [[nodiscard]] std::optional<Cells> header_above(const Line& row, char delimiter) const;
  [[nodiscard]] Cells likely_cells(const Line& line) const;
  [[noreturn]] void refuse_as_row(const Line& line, const Cells& cells) const;
  [[noreturn]] void refuse_top() const;

  std::string source_;
  std::vector<std::string> columns_;
  std::string delimiters_ = ";\t,| ";  // The comma comes after the delimiters that decimal commas go with.
  // These lines include the header, until the first row shows which line that is.
  std::vector<Line> titles_;
  std::deque<Line> comments_;  // These are the last few comments, with the newest first.
};

}  // namespace stint
