#include "supervisor/job/table/table_header.hpp"

#include <algorithm>
#include <array>

#include "shared/base/letter_case.hpp"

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

}  // namespace

std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || !same_but_for_case(line.substr(0, 4), "sep=")) return std::nullopt;
  if (line.size() > 5 && !is_empty_row(line.substr(5))) return std::nullopt;
  return line[4];
}

Cells filled_cells(std::string_view line, char delimiter) {
  Cells cells;
  split_cells(line, delimiter, cells);
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  return cells;
}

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

std::optional<char> delimiter_of_numbers(std::string_view line, std::string_view delimiters) {
  const auto fits = [](std::string_view cell) { return cell.empty() || read_number(cell); };
  for (const char delimiter : delimiters_to_try(line, delimiters)) {
    const auto cells = filled_cells(line, delimiter);
    if (!cells.back().empty() && std::ranges::all_of(cells, fits)) return delimiter;
  }
  return std::nullopt;
}

bool looks_like_row(const Cells& cells) {
  return std::ranges::any_of(cells, [](auto cell) { return read_number(cell) || means_missing(cell); }) ||
         std::ranges::all_of(cells, [](auto cell) { return cell.empty() || is_nearly_number(cell); });
}

bool is_row_of_words(const Cells& cells) {
  // One of these may name a column, so only a whole line of them counts.
  constexpr std::array words{"true", "false", "missing", "n.d.", "n.a.", "na", "none", "nil"};
  return std::ranges::all_of(cells, [&](std::string_view cell) {
    return std::ranges::count(words, in_lower_case(std::string(cell))) > 0;
  });
}

std::vector<std::size_t> cells_named(const Cells& header, std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (std::size_t at = 0; at < header.size(); ++at) {
    if (same_but_for_case(header[at], name)) (header[at] == name ? exact : alike).push_back(at);
  }
  return exact.empty() ? alike : exact;
}

}  // namespace stint
