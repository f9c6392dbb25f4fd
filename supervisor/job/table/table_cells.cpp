#include "supervisor/job/table/table_cells.hpp"

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <charconv>

namespace stint {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::string_view minus_sign = "\xE2\x88\x92";

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }

std::string_view without_blanks(std::string_view text) {
  for (;;) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      return text;
    }
  }
}

// Where the quote that opens at `at` closes; a doubled quote does not close it.
std::size_t closing_quote(std::string_view line, std::size_t at) {
  for (at = line.find('"', at + 1); at != std::string_view::npos; at = line.find('"', at + 2)) {
    if (!line.substr(at + 1).starts_with('"')) break;
  }
  return at;
}

template <typename T>
bool read_whole(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

// `text` is in from_chars' own notation.
std::optional<CellNumber> read_plain_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto unsigned_text = text.substr(negative ? 1 : 0);
  const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(unsigned_text, is_decimal_digit) -
                                               unsigned_text.begin());
  const auto after_digits = unsigned_text.substr(digits);
  if (after_digits.empty()) {
    // Only a double keeps the sign of -0.
    if (std::int64_t value = 0; read_whole(text, value) && !(negative && value == 0))
      return CellNumber{value};
    if (std::uint64_t value = 0; read_whole(text, value)) return CellNumber{value};
  }
  double value = 0;
  if (!read_whole(text, value)) return std::nullopt;
  if (!after_digits.starts_with('.')) return CellNumber{value};
  const bool may_be_grouped = after_digits.size() == 4 && digits >= 1 && digits <= 3 &&
                              unsigned_text.front() != '0' &&
                              std::ranges::all_of(after_digits.substr(1), is_decimal_digit);
  return CellNumber{value, '.', may_be_grouped};
}

}  // namespace

bool is_comment(std::string_view line) {
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
  if (!line.starts_with('#')) return line.starts_with("//");
  // Taking #DIV/0! for a comment would drop its row without a word.
  const auto word = line.substr(0, line.find_first_of(",;\t| "));
  const bool capitals =
      std::ranges::none_of(word, [](char letter) { return letter >= 'a' && letter <= 'z'; });
  const bool error_value = word.starts_with("#N/") || word == "#NV" ||
                           (word.size() > 4 && (word.ends_with('!') || word.ends_with('?')));
  return !(capitals && error_value);
}

bool is_empty_row(std::string_view line) {
  // A lone "" is how a missing value is saved in a table of one column.
  return line != "\"\"" && std::ranges::all_of(line, [](char letter) {
           return is_blank(letter) || letter == ',' || letter == ';' || letter == '|' || letter == '"' ||
                  letter == '\x1A';
         });
}

void split_cells(std::string_view line, char delimiter, Cells& cells) {
  cells.clear();
  const bool by_blanks = delimiter == ' ';
  const char other_delimiter = by_blanks ? '\t' : delimiter;
  if (by_blanks) line = without_blanks(line);
  for (std::size_t at = 0; at <= line.size() && cells.size() <= most_table_columns; ++at) {
    while (at < line.size() && is_blank(line[at]) && (by_blanks || line[at] != delimiter)) ++at;
    const auto start = at;
    const auto closing =
        at < line.size() && line[at] == '"' ? closing_quote(line, at) : std::string_view::npos;
    if (closing != std::string_view::npos) at = closing;
    while (at < line.size() && line[at] != delimiter && line[at] != other_delimiter) ++at;
    auto cell = without_blanks(line.substr(start, at - start));
    if (closing != std::string_view::npos && cell.size() == closing + 1 - start) {
      cell = without_blanks(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
  }
}

std::optional<CellNumber> read_number(std::string_view cell) {
  if (auto number = read_plain_number(cell)) return number;

  std::string text(cell);
  if (text.starts_with(minus_sign)) text.replace(0, minus_sign.size(), 1, '-');
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  // Fortran writes 1.5D+03.
  if (const auto exponent = text.find_first_of("dD"); exponent != std::string::npos) {
    if (text.find_first_of("+-", exponent) == exponent + 1) text[exponent] = 'e';
  }
  const auto comma = text.find(',');
  if (comma != std::string::npos) {
    if (comma + 1 == text.size() || !is_decimal_digit(text[comma + 1])) return std::nullopt;
    text[comma] = '.';
  }
  auto number = read_plain_number(text);
  if (number && comma != std::string::npos) number->mark = ',';
  return number;
}

std::string cell_name(std::string_view cell) {
  return boost::nowide::utf::convert_string<char>(cell.data(), cell.data() + cell.size());
}

std::string cell_text(std::string_view cell) {
  constexpr std::size_t longest = 40;
  auto text = cell_name(cell.substr(0, longest));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return '\'' + text + (cell.size() > longest ? "...'" : "'");
}

}  // namespace stint
