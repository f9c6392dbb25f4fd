#include "supervisor/job/table/table.hpp"

#include <utility>

#include "shared/base/error.hpp"
#include "shared/base/list_of.hpp"
#include "shared/store/input_file.hpp"

namespace stint {

std::vector<std::string> read_table(const Path& path, const std::vector<std::string>& columns,
                                    const RowSink& sink) {
  const InputFile file(path);
  if (file.size() == 0) refuse("{} is empty.\nCopy or save it again.", file.name());
  TableStream table(file.name(), columns, std::nullopt, sink);
  file.read_pieces(0, file.size(), [&table](std::span<std::byte> piece) {
    table.feed({reinterpret_cast<const char*>(piece.data()), piece.size()});
  });
  table.finish(true);
  const auto layout = table.layout();
  if (!layout || !table.has_rows())
    refuse("{} has no rows of numbers.\nCheck that it is the right file.", file.name());
  if (layout->names.empty()) return {};
  return list_of(layout->taken, [&](std::size_t cell) { return layout->names[cell]; });
}

TableStream::TableStream(std::string name, std::vector<std::string> columns, std::optional<std::size_t> width,
                         RowSink sink)
    : source_(std::move(name)),
      width_(width),
      sink_(std::move(sink)),
      top_(source_, std::move(columns)),
      lines_(source_, [this](std::string_view text, std::size_t number) { read_line(text, number); }) {}

std::optional<TableLayout> TableStream::layout() const {
  return rows_ ? std::optional(rows_->layout()) : std::nullopt;
}

void TableStream::continue_after(TableLayout earlier) {
  earlier.header_line = 0;
  top_.earlier = std::move(earlier);
}

void TableStream::read_line(std::string_view text, std::size_t number) {
  if (is_empty_row(text)) return;
  if (is_comment(text)) return rows_ ? rows_->check_comment(text, number) : top_.add_comment(text, number);
  if (!rows_) {
    auto found = top_.add(text, number);
    if (!found) return;
    if (width_ && found->taken.size() != *width_) {
      refuse(
          "{}:{}: this row gives {}, and a row of the buffer has {}.\n"
          "Check the buffer's shape and `columns`.",
          source_, number, count_text(found->taken.size(), "column"), *width_);
    }
    rows_.emplace(source_, std::move(*found), sink_);
    if (number == rows_->layout().header_line) return;
  }
  has_rows_ = true;
  rows_->read(text, number);
}

void TableStream::finish(bool with_last_line) {
  if (with_last_line) lines_.finish();
  rows_ ? rows_->finish() : top_.finish();
}

}  // namespace stint
