#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/units.hpp"
#include "supervisor/job/table/table_lines.hpp"
#include "supervisor/job/table/table_rows.hpp"
#include "supervisor/job/table/table_top.hpp"

// This file reads tables of numbers from text, as people and spreadsheets save them. Every fault is a
// bad-input error that gives the line and the column.
namespace stint {

// Gives each row's `columns` (all, if that is empty) to the sink, and returns their names as the header
// spells them; none for a table without a header. Columns that are not asked for may hold anything.
std::vector<std::string> read_table(const Path& path, const std::vector<std::string>& columns,
                                    const RowSink& sink);

// Reads a table that arrives in pieces of any size. Messages call its source `name`. The sink gets a row as
// soon as its line is complete and the text so far decides how to read it.
class TableStream {
 public:
  // `width` is how many cells the sink must get for each row, if that is fixed.
  TableStream(std::string name, std::vector<std::string> columns, std::optional<std::size_t> width,
              RowSink sink);
  TableStream(const TableStream&) = delete;
  TableStream& operator=(const TableStream&) = delete;

  // Returns the layout once the header or the first row has decided it.
  [[nodiscard]] std::optional<TableLayout> layout() const;
  // Says that the text continues an earlier text with this layout. The first line is then a row, unless it is
  // a header that has the columns.
  void continue_after(TableLayout earlier);

  void feed(std::string_view text) { lines_.feed(text); }
  // Whether the text so far ends inside a line.
  [[nodiscard]] bool inside_line() const { return lines_.inside_line(); }
  [[nodiscard]] bool has_rows() const { return has_rows_; }
  // Ends the text. A last line without a newline is read if `with_last_line`, and dropped otherwise.
  void finish(bool with_last_line);

 private:
  void read_line(std::string_view text, std::size_t number);

  std::string source_;
  std::optional<std::size_t> width_;
  RowSink sink_;
  // Lines go to `top_` until it has found the first row, and to `rows_` from then on.
  TableTop top_;
  std::optional<TableRows> rows_;
  bool has_rows_ = false;
  TableLines lines_;
};

}  // namespace stint
