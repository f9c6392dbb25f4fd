#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shared/plan/stored/table_layout.hpp"
#include "supervisor/job/table/table_cells.hpp"

namespace stint {

// A cell that is written as an integer arrives as an integer, and any other as a double. `line` counts from
// 1.
using RowSink = std::function<void(std::span<const Number> cells, std::size_t line)>;

// Reads the rows of a table whose layout is known. A table has one decimal mark and no thousands separators;
// rows are kept back while nothing shows that a number like 1,234 is a fraction.
class TableRows {
 public:
  TableRows(std::string source, TableLayout layout, RowSink sink);

  [[nodiscard]] const TableLayout& layout() const { return layout_; }
  void read(std::string_view text, std::size_t line);
  // Refuses a comment that could as well be a row whose first cell, which is not taken, starts with #.
  void check_comment(std::string_view text, std::size_t line);
  // Refuses a table that has left its decimal mark open, or that ends with a row of totals.
  void finish() const;

 private:
  struct Place {
    std::size_t line = 0;
    std::size_t cell = 0;
    std::string text;
  };

  void check_width(std::size_t line) const;
  [[noreturn]] void refuse_undecided() const;
  void note_mark(const CellNumber& number, std::size_t line, std::size_t cell);
  [[nodiscard]] std::string place_text(std::size_t line, std::size_t cell) const;
  [[noreturn]] void refuse_cell(std::size_t line, std::size_t cell) const;

  std::string source_;
  TableLayout layout_;
  RowSink sink_;
  Cells cells_;
  std::vector<Number> numbers_;  // of the rows in `lines_`
  std::vector<std::size_t> lines_;
  char mark_ = 0;
  bool mark_in_doubt_ = false;
  Place first_mark_;
  std::size_t totals_line_ = 0;  // set while the newest row is labelled as totals
};

}  // namespace stint
