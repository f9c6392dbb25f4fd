#include "supervisor/job/table/table.hpp"

#include <optional>
#include <utility>

#include "shared/base/error.hpp"
#include "shared/store/input_file.hpp"
#include "supervisor/job/table/table_lines.hpp"
#include "supervisor/job/table/table_rows.hpp"
#include "supervisor/job/table/table_top.hpp"

namespace stint {

// Lines go to `top` until it has found the first row, and to `rows` from then on.
struct TableReader {
  TableReader(std::string name, std::vector<std::string> columns, std::optional<std::size_t> cells,
              RowSink to)
      : source(std::move(name)),
        width(cells),
        sink(std::move(to)),
        top(source, std::move(columns)),
        lines(source, [this](std::string_view text, std::size_t number) { read_line(text, number); }) {}
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  void read_line(std::string_view text, std::size_t number) {
    if (is_empty_row(text)) return;
    if (is_comment(text)) return rows ? rows->check_comment(text, number) : top.add_comment(text, number);
    if (!rows) {
      auto layout = top.add(text, number);
      if (!layout) return;
      if (width && layout->taken.size() != *width) {
        refuse(
            "{}:{}: this row gives {}, and a row of the buffer has {}.\n"
            "Check the buffer's shape and `columns`.",
            source, number, count_text(layout->taken.size(), "column"), *width);
      }
      rows.emplace(source, std::move(*layout), sink);
      if (number == rows->layout().header_line) return;
    }
    has_rows = true;
    rows->read(text, number);
  }

  void finish(bool with_last_line) {
    if (with_last_line) lines.finish();
    if (rows) {
      rows->finish();
    } else {
      top.finish();
    }
  }

  std::string source;
  std::optional<std::size_t> width;
  RowSink sink;
  TableTop top;
  std::optional<TableRows> rows;
  bool has_rows = false;
  TableLines lines;
};

std::vector<std::string> read_table(const Path& path, const std::vector<std::string>& columns,
                                    const RowSink& sink) {
  const InputFile file(path);
  if (file.size() == 0) refuse("{} is empty.\nCopy or save it again.", file.name());
  TableReader reader(file.name(), columns, std::nullopt, sink);
  file.read_pieces(0, file.size(), [&reader](std::span<std::byte> piece) {
    reader.lines.feed({reinterpret_cast<const char*>(piece.data()), piece.size()});
  });
  reader.finish(true);
  if (!reader.rows || !reader.has_rows)
    refuse("{} has no rows of numbers.\nCheck that it is the right file.", file.name());

  const auto& layout = reader.rows->layout();
  std::vector<std::string> names;
  if (layout.names.empty()) return names;
  for (const auto cell : layout.taken) names.push_back(layout.names[cell]);
  return names;
}

struct TableStream::State : TableReader {
  using TableReader::TableReader;
};

TableStream::TableStream(std::string name, std::vector<std::string> columns, std::size_t width, RowSink sink)
    : state_(std::make_unique<State>(std::move(name), std::move(columns), width, std::move(sink))) {}

TableStream::~TableStream() = default;

std::optional<TableLayout> TableStream::layout() const {
  return state_->rows ? std::optional(state_->rows->layout()) : std::nullopt;
}

void TableStream::continue_after(TableLayout earlier) {
  earlier.header_line = 0;
  state_->top.earlier = std::move(earlier);
}

void TableStream::feed(std::string_view text) { state_->lines.feed(text); }

bool TableStream::inside_line() const { return state_->lines.inside_line(); }

void TableStream::finish(bool with_last_line) { state_->finish(with_last_line); }

}  // namespace stint
