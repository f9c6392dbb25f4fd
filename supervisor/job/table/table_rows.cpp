#include "supervisor/job/table/table_rows.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "shared/base/error.hpp"
#include "shared/base/letter_case.hpp"
#include "shared/base/units.hpp"

namespace stint {
namespace {

// This many cells may be kept back while every number with a point or comma could be read in two ways, as
// 1,234 can.
constexpr std::size_t most_undecided_cells = 1'000'000;

bool is_totals_label(std::string_view cell) {
  if (cell.empty() || cell.front() < 'A') return false;
  if (cell.ends_with(':')) cell.remove_suffix(1);
  constexpr std::array labels{"total", "totals", "grand total", "sum", "summe", "gesamt"};
  return std::ranges::any_of(labels, [cell](const char* label) { return same_but_for_case(cell, label); });
}

}  // namespace

TableRows::TableRows(std::string source, TableLayout layout, RowSink sink)
    : source_(std::move(source)), layout_(std::move(layout)), sink_(std::move(sink)) {}

void TableRows::read(std::string_view text, std::size_t line) {
  split_cells(text, layout_.delimiter, cells_);
  if (cells_.size() != layout_.width || layout_.margin > 0) {
    if (text == "\"\"") return;  // a missing value only in a table of one column
    check_width(line);
  }
  for (const auto cell : layout_.taken) {
    const auto number = read_number(cells_[cell]);
    if (!number) refuse_cell(line, cell);
    if (number->mark != 0 && (number->mark != mark_ || mark_in_doubt_)) note_mark(*number, line, cell);
    numbers_.push_back(number->value);
  }
  totals_line_ = is_totals_label(cells_.front()) ? line : 0;
  lines_.push_back(line);
  if (mark_in_doubt_) {
    if (numbers_.size() > most_undecided_cells) refuse_undecided();
    return;
  }
  const auto count = layout_.taken.size();
  for (std::size_t row = 0; row < lines_.size(); ++row)
    sink_(std::span(numbers_).subspan(row * count, count), lines_[row]);
  numbers_.clear();
  lines_.clear();
}

void TableRows::check_comment(std::string_view text, std::size_t line) {
  if (text.starts_with("# ") || layout_.margin > 0) return;
  split_cells(text, layout_.delimiter, cells_);
  const auto is_number = [this](std::size_t cell) { return read_number(cells_[cell]).has_value(); };
  if (cells_.size() != layout_.width || !std::ranges::all_of(layout_.taken, is_number)) return;
  refuse(
      "{} holds {}, so this line could be a row or a comment.\n"
      "Put the cell in quotes, or start the comment with # and a space.",
      place_text(line, 0), cell_text(cells_[0]));
}

void TableRows::finish() const {
  if (mark_in_doubt_) refuse_undecided();
  if (totals_line_ == 0) return;
  refuse(
      "{} labels the last row as totals, which would be read as data.\nRemove the row, or change its label.",
      place_text(totals_line_, 0));
}

void TableRows::refuse_undecided() const {
  auto grouped = first_mark_.text;
  std::erase(grouped, mark_);
  refuse(
      "{} holds {}, which could be a fraction or {}, and no other number settles it.\n"
      "Write {}0 for the fraction, or save the table without thousands separators.",
      place_text(first_mark_.line, first_mark_.cell), cell_text(first_mark_.text), grouped, first_mark_.text);
}

void TableRows::check_width(std::size_t line) const {
  auto count = cells_.size();
  while (count > layout_.width && cells_[count - 1].empty()) --count;
  if (count != layout_.width) {
    const bool maybe_decimal_commas = count > layout_.width && layout_.delimiter == ',';
    refuse("{} is {}: this row has {}, and line {} has {}.\nGive every row the same columns.{}",
           place_text(line, std::min(count, layout_.width)),
           count < layout_.width ? "missing" : "one too many", count_text(count, "cell"), layout_.width_line,
           layout_.width,
           maybe_decimal_commas ? " Where commas separate cells, a number cannot have one." : "");
  }
  for (std::size_t cell = 0; cell < layout_.margin; ++cell) {
    if (cells_[cell].empty()) continue;
    refuse("{} holds {}, but is empty on line {}.\nFill the column in every row, or in none.",
           place_text(line, cell), cell_text(cells_[cell]), layout_.width_line);
  }
}

void TableRows::note_mark(const CellNumber& number, std::size_t line, std::size_t cell) {
  if (mark_ == 0) {
    mark_ = number.mark;
    first_mark_ = {line, cell, std::string(cells_[cell])};
  }
  if (number.mark != mark_) {
    refuse(
        "{} holds {}, but line {}, column {} holds {}: one of the two marks is not a decimal mark.\n"
        "Use the same decimal mark throughout, and no thousands separators.",
        place_text(line, cell), cell_text(cells_[cell]), first_mark_.line, first_mark_.cell + 1,
        cell_text(first_mark_.text));
  }
  // Points set off thousands where spreadsheets separate cells with semicolons. Elsewhere 1.234 is a
  // fraction.
  mark_in_doubt_ = number.may_be_grouped && (mark_ == ',' || layout_.delimiter == ';');
}

std::string TableRows::place_text(std::size_t line, std::size_t cell) const {
  const bool named = cell < layout_.names.size() && !layout_.names[cell].empty();
  return fmt::format("{}:{}: column {}{}", source_, line, cell + 1,
                     named ? fmt::format(" ({})", cell_text(layout_.names[cell])) : "");
}

void TableRows::refuse_cell(std::size_t line, std::size_t cell) const {
  const auto place = place_text(line, cell);
  const auto text = cells_[cell];
  if (text.empty()) refuse("{} is empty.\nFill it in; NaN stands for a missing value.", place);
  if (text.find_first_not_of("0123456789+-.,' ") == std::string_view::npos &&
      text.find_first_of(",' ") != std::string_view::npos) {
    refuse(
        "{} holds {}, which is not one plain number.\n"
        "Save the table without thousands separators, and with the same delimiter in every row.",
        place, cell_text(text));
  }
  refuse(
      "{} holds {}, which cannot be read as a number.\n"
      "Correct it, start the line with # if it is not a row, or leave the column out (for a buffer, with "
      "`columns`).",
      place, cell_text(text));
}

}  // namespace stint
