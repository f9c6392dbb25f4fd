#include "supervisor/job/table/table_top.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

#include "shared/base/error.hpp"
#include "shared/base/letter_case.hpp"
#include "shared/base/list_of.hpp"
#include "shared/base/units.hpp"

namespace stint {
namespace {

bool means_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 10> words{"NA",   "N/A", "n/a", "null", "NULL",
                                                   "None", "-",   "--",  "?",    "."};
  return std::ranges::count(words, cell) > 0 ||
         (cell.size() > 2 && cell.starts_with('#') && !is_comment(cell));
}

// This is true of "1.5x", "$3", "O.5", "about 1.5" and full-width digits. It is false of "x1", "PM2.5" and
// "Sensor 1".
bool is_nearly_number(std::string_view cell) {
  if (cell.starts_with("\xEF\xBC") && cell.size() > 2 && (cell[2] & 0xF0) == 0x90) return true;
  if (const auto last = read_number(cell.substr(cell.rfind(' ') + 1)); last && last->mark != 0) return true;
  const auto is_letter = [](char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; };
  const auto digit = cell.find_first_of("0123456789");
  if (digit == std::string_view::npos) return false;
  if (std::ranges::none_of(cell.substr(0, digit),
                           [&](char letter) { return is_letter(letter) || (letter & 0x80) != 0; })) {
    return true;
  }
  return std::ranges::count_if(cell, is_letter) <= 1 && cell.find('.') != std::string_view::npos;
}

// The delimiter that Excel's "sep=;" line names.
std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || !same_but_for_case(line.substr(0, 4), "sep=")) return std::nullopt;
  if (line.size() > 5 && !is_empty_row(line.substr(5))) return std::nullopt;
  return line[4];
}

// The cells of a line, without the empty ones at its end.
Cells filled_cells(std::string_view line, char delimiter) {
  Cells cells;
  split_cells(line, delimiter, cells);
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  return cells;
}

// Returns those of `delimiters` that cut the line, in their order. The result is never empty, because a line
// of one cell gets a harmless delimiter.
std::string delimiters_to_try(std::string_view line, std::string_view delimiters) {
  std::string found;
  Cells cells;
  for (const char delimiter : delimiters) {
    split_cells(line, delimiter, cells);
    if (cells.size() > 1) found += delimiter;
  }
  if (found.empty()) found = delimiters.size() == 1 ? delimiters.front() : ',';
  return found;
}

// The first delimiter that leaves a number, and nothing but numbers and empty cells.
std::optional<char> delimiter_of_numbers(std::string_view line, std::string_view delimiters) {
  const auto fits = [](std::string_view cell) { return cell.empty() || read_number(cell); };
  for (const char delimiter : delimiters_to_try(line, delimiters)) {
    const auto cells = filled_cells(line, delimiter);
    if (!cells.back().empty() && std::ranges::all_of(cells, fits)) return delimiter;
  }
  return std::nullopt;
}

// Whether these cells, which are not all numbers, are more likely a row with a mistake than names or a title.
bool looks_like_row(const Cells& cells) {
  return std::ranges::any_of(cells, [](auto cell) { return read_number(cell) || means_missing(cell); }) ||
         std::ranges::all_of(cells, [](auto cell) { return cell.empty() || is_nearly_number(cell); });
}

// Returns true for a row with no number in it, such as TRUE,FALSE or n.d. under a header.
bool is_row_of_words(const Cells& cells) {
  // One of these may name a column, so only a whole line of them counts.
  constexpr std::array words{"true", "false", "missing", "n.d.", "n.a.", "na", "none", "nil"};
  return std::ranges::all_of(cells, [&](std::string_view cell) {
    return std::ranges::count(words, in_lower_case(std::string(cell))) > 0;
  });
}

// The cells that `name` may mean: those spelled the same, or else those that differ only in case.
std::vector<std::size_t> cells_named(const Cells& header, std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (std::size_t at = 0; at < header.size(); ++at) {
    if (same_but_for_case(header[at], name)) (header[at] == name ? exact : alike).push_back(at);
  }
  return exact.empty() ? alike : exact;
}

std::size_t empty_at_left(const Cells& cells) {
  return std::ranges::find_if_not(cells, &std::string_view::empty) - cells.begin();
}

}  // namespace

TableTop::TableTop(std::string source, std::vector<std::string> columns)
    : source_(std::move(source)), columns_(std::move(columns)) {}

void TableTop::add_comment(std::string_view text, std::size_t number) {
  constexpr std::size_t comments_kept = 8;
  text.remove_prefix(std::min(text.find_first_not_of("#/ \t"), text.size()));
  comments_.push_front({std::string(text), number});
  if (comments_.size() > comments_kept) comments_.pop_back();
}

std::optional<TableLayout> TableTop::add(std::string_view text, std::size_t number) {
  if (const auto declared = declared_delimiter(text); declared && titles_.empty()) {
    delimiters_.assign(1, *declared);
    return std::nullopt;
  }
  Line line{std::string(text), number};
  if (likely_cells(line).size() > most_table_columns) {
    refuse("{}:{}: the line has more than {} columns.\nUse a .npy file.", source_, number,
           count_text(most_table_columns));
  }
  if (!columns_.empty()) {
    if (auto layout = find_named(line)) return layout;
    if (earlier) return earlier;
  } else if (const auto delimiter = delimiter_of_numbers(text, delimiters_)) {
    return layout_from_row(line, *delimiter);
  }
  // A stream that lacks a column is refused at its first row. One number alone may be a title.
  const auto numbers = delimiter_of_numbers(text, delimiters_);
  const bool past_header = numbers && filled_cells(text, *numbers).size() > 1;
  titles_.push_back(std::move(line));
  if (past_header || titles_.size() > most_title_lines) refuse_top();
  return std::nullopt;
}

void TableTop::finish() const {
  if (titles_.empty()) return;
  if (!columns_.empty() || titles_.size() > 1 || looks_like_row(likely_cells(titles_.front()))) refuse_top();
}

bool TableTop::has_columns(const Cells& cells) const {
  return std::ranges::none_of(columns_,
                              [&cells](const auto& name) { return cells_named(cells, name).empty(); });
}

TableLayout TableTop::named_layout(const Cells& header, char delimiter, std::size_t number) const {
  TableLayout layout{.delimiter = delimiter,
                     .width = header.size(),
                     .width_line = number,
                     .names = list_of(header, cell_name)};
  for (const auto& name : columns_) {
    const auto cells = cells_named(header, name);
    if (cells.size() > 1) {
      refuse("{}:{}: column {} and column {} are both called {}.\nRename one of them.", source_, number,
             cells[0] + 1, cells[1] + 1, cell_text(name));
    }
    layout.taken.push_back(cells.front());
  }
  return layout;
}

// NumPy's savetxt writes the header as it is given, so its delimiter need not be that of the rows.
std::optional<Cells> TableTop::header_in_comment(std::size_t width) const {
  for (const auto& comment : comments_) {
    for (const char delimiter : delimiters_to_try(comment.text, ";\t,| ")) {
      const auto cells = filled_cells(comment.text, delimiter);
      if (cells.size() == width && has_columns(cells) && !looks_like_row(cells)) return cells;
    }
  }
  return std::nullopt;
}

std::optional<TableLayout> TableTop::find_named(const Line& line) const {
  const auto as_header = [&](const Cells& cells, char delimiter) {
    auto layout = named_layout(cells, delimiter, line.number);
    layout.header_line = line.number;
    return layout;
  };
  // Under a header of one name a comma cannot separate cells, so it may be a decimal comma.
  if (const auto cells = filled_cells(line.text, '\t'); cells.size() == 1 && has_columns(cells)) {
    return as_header(cells, delimiters_.size() == 1 ? delimiters_.front() : '\t');
  }
  const auto delimiters = delimiters_to_try(line.text, delimiters_);
  for (const char delimiter : delimiters) {
    // Spaces come last, and count only in a line that nothing else cuts: "x and y, in mm" is a title.
    if (delimiter == ' ' && delimiters.find_first_not_of(" \t") != std::string::npos) break;
    if (const auto cells = filled_cells(line.text, delimiter); has_columns(cells))
      return as_header(cells, delimiter);
  }
  const auto numbers = delimiter_of_numbers(line.text, delimiters_);
  for (const char delimiter : numbers ? std::string(1, *numbers) : delimiters) {
    const auto cells = filled_cells(line.text, delimiter);
    const auto header = header_in_comment(cells.size());
    const bool first_row =
        looks_like_row(cells) && (titles_.empty() || !looks_like_row(likely_cells(titles_.back())));
    if (header && first_row) return named_layout(*header, delimiter, line.number);
  }
  return std::nullopt;
}

TableLayout TableTop::layout_from_row(const Line& row, char delimiter) const {
  const auto cells = filled_cells(row.text, delimiter);
  TableLayout layout{.delimiter = delimiter,
                     .margin = empty_at_left(cells),
                     .width = cells.size(),
                     .width_line = row.number};
  if (const auto header = header_above(row, delimiter)) {
    if (empty_at_left(*header) > layout.margin) {
      refuse(
          "{}:{}: column {} has no name, so it may hold row numbers and not data.\n"
          "Name it, remove it, or list the columns to read in `columns`.",
          source_, titles_.back().number, layout.margin + 1);
    }
    layout.margin = empty_at_left(*header);
    layout.width = header->size();
    layout.width_line = titles_.back().number;
    layout.names = list_of(*header, cell_name);
    // A header shows the delimiter that a row of one cell cannot.
    if (cells.size() == 1 && header->size() > 1)
      layout.delimiter = delimiters_to_try(titles_.back().text, delimiters_).front();
  } else if (const auto comment = header_in_comment(cells.size())) {
    layout.names = list_of(*comment, cell_name);
  }
  layout.margin = std::min(layout.margin, layout.width - 1);
  layout.taken.resize(layout.width - layout.margin);
  std::iota(layout.taken.begin(), layout.taken.end(), layout.margin);
  return layout;
}

std::optional<Cells> TableTop::header_above(const Line& row, char delimiter) const {
  if (titles_.empty()) return std::nullopt;
  const auto width = filled_cells(row.text, delimiter).size();
  auto above = titles_.rbegin();
  const auto cells = filled_cells(above->text, delimiter);
  const bool under_header = titles_.size() > 1 && filled_cells(above[1].text, delimiter).size() == width;
  if (under_header && is_row_of_words(cells)) refuse_as_row(*above, cells);
  if (looks_like_row(cells)) {
    while (above + 1 != titles_.rend() && looks_like_row(filled_cells(above[1].text, delimiter))) ++above;
    refuse_as_row(*above, filled_cells(above->text, delimiter));
  }
  if (cells.size() == 1 && width == 2 && delimiter == ',' && delimiters_.size() > 1 &&
      read_number(row.text)) {
    refuse(
        "{}:{}: column 1 holds {}, which could be one number or two.\n"
        "Add the first line sep=; if it is one, or sep=, if it is two.",
        source_, row.number, cell_text(row.text));
  }
  // A header of another width makes the row a ragged one. A title is one cell, or words between spaces.
  if (cells.size() == width || (cells.size() > 1 && delimiter != ' ')) return cells;
  return std::nullopt;
}

Cells TableTop::likely_cells(const Line& line) const {
  return filled_cells(line.text, delimiters_to_try(line.text, delimiters_).front());
}

void TableTop::refuse_as_row(const Line& line, const Cells& cells) const {
  const auto cell =
      std::ranges::find_if(cells, [](auto text) { return !text.empty() && !read_number(text); });
  const auto at = cell == cells.end() ? 0 : static_cast<std::size_t>(cell - cells.begin());
  refuse(
      "{}:{}: column {} holds {}, which cannot be read as a number.\n"
      "Correct it, start the line with # if it is not a row, or list the columns to read in `columns`.",
      source_, line.number, at + 1, cell_text(cells[at]));
}

void TableTop::refuse_top() const {
  const auto row = std::ranges::find_if(titles_.rbegin(), titles_.rend(), [this](const Line& line) {
                     return !looks_like_row(likely_cells(line));
                   }).base();
  if (columns_.empty()) {
    if (row != titles_.end()) refuse_as_row(*row, likely_cells(*row));
    refuse(
        "{} has no row of numbers in its first {}.\n"
        "Check that it is the right file; start any other lines with #.",
        source_, count_text(titles_.size(), "line"));
  }
  if (row == titles_.begin() && comments_.empty()) {
    refuse("{}:{}: the table has no header with column {}.\nAdd a line of names, or leave `columns` out.",
           source_, row->number, cell_text(columns_.front()));
  }
  const Line& header = row == titles_.begin() ? comments_.front() : row[-1];
  auto cells = likely_cells(header);
  const auto missing =
      std::ranges::find_if(columns_, [&cells](const auto& name) { return cells_named(cells, name).empty(); });
  if (missing == columns_.end()) {
    refuse("{}:{}: the rows do not have the {} that this line names.\nGive every row the same columns.",
           source_, header.number, count_text(cells.size(), "column"));
  }
  constexpr std::size_t most_listed = 20;
  const auto names = list_of(std::span(cells).first(std::min(cells.size(), most_listed)), cell_text);
  refuse("{}:{}: the header has no column {}.\nIt has {}{}.", source_, header.number, cell_text(*missing),
         fmt::join(names, ", "), cells.size() > most_listed ? " and more" : "");
}

}  // namespace stint
