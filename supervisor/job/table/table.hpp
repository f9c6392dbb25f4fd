#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/number.hpp"
#include "shared/base/units.hpp"
#include "shared/plan/stored/table_layout.hpp"

// This file reads tables of numbers from text, as people and spreadsheets save them. Every fault is a
// bad-input error that gives the line and the column.
namespace stint {

// A cell that is written as an integer arrives as an integer, and any other as a double. `line` counts from
// 1.
using RowSink = std::function<void(std::span<const Number> cells, std::size_t line)>;

// Gives each row's `columns` (all, if that is empty) to the sink, and returns their names as the header
// spells them; none for a table without a header. Columns that are not asked for may hold anything.
std::vector<std::string> read_table(const Path& path, const std::vector<std::string>& columns,
                                    const RowSink& sink);

// Reads a table that arrives in pieces of any size. Messages call its source `name`. The sink gets a row as
// soon as its line is complete and the text so far decides how to read it.
class TableStream {
 public:
  // `width` is how many cells the sink must get for each row.
  TableStream(std::string name, std::vector<std::string> columns, std::size_t width, RowSink sink);
  ~TableStream();

  // Returns the layout once the header or the first row has decided it.
  [[nodiscard]] std::optional<TableLayout> layout() const;
  // Says that the text continues an earlier text with this layout. The first line is then a row, unless it is
  // a header that has the columns.
  void continue_after(TableLayout earlier);

  void feed(std::string_view text);
  // Whether the text so far ends inside a line.
  [[nodiscard]] bool inside_line() const;
  // Ends the text. A last line without a newline is read if `with_last_line`, and dropped otherwise.
  void finish(bool with_last_line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stint
