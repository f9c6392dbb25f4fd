#include "worker/kernel/syntax/source_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "shared/base/vocabulary.hpp"

namespace stint::suspend {
namespace {

bool starts_with_digit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

// Of the operators with several characters, only the arrow matters here.
std::size_t token_length(std::string_view rest) {
  std::size_t length = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0]) length += rest[length] == '\\' ? 2 : 1;
    return std::min(length + 1, rest.size());
  }
  if (!is_word_character(rest[0])) return rest.starts_with("->") ? 2 : 1;
  const bool is_number = starts_with_digit(rest);
  while (length < rest.size() && (is_word_character(rest[length]) || (is_number && rest[length] == '.')))
    ++length;
  return length;
}

}  // namespace

SourceText::SourceText(std::string preprocessed)
    : with_markers_(std::move(preprocessed)), text_(with_markers_) {
  for (std::size_t begin = 0; begin < text_.size();) {
    const auto end = std::min(text_.find('\n', begin), text_.size());
    line_starts_.push_back(begin);
    read_line({begin, end});
    begin = end + 1;
  }
  tokens_.push_back({text_.size(), text_.size()});
}

void SourceText::read_line(Span line) {
  const auto words = at(line);
  if (words.starts_with("# ") && starts_with_digit(words.substr(2))) {
    Marker marker{.own_line = line_starts_.size()};
    std::from_chars(words.data() + 2, words.data() + words.size(), marker.line);
    const auto quote = words.find('"');
    marker.file = words.substr(quote + 1, words.rfind('"') - quote - 1);
    markers_.push_back(std::move(marker));
    std::fill_n(&text_[line.begin], words.size(), ' ');
    return;
  }
  for (std::size_t from = 0; (from = words.find_first_not_of(" \t\r\f\v", from)) != std::string_view::npos;) {
    if (words[from] == '#') pragmas_.push_back({line.begin + from, line.end});
    const auto length = token_length(words.substr(from));
    tokens_.push_back({line.begin + from, line.begin + from + length});
    from += length;
  }
}

std::string SourceText::edited(Span span, std::vector<Edit> edits, bool keeps_markers) const {
  // At one offset an insertion comes first, and then the longest replacement.
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) {
    return std::tuple(edit.span.begin, edit.span.end != edit.span.begin, ~edit.span.end);
  });
  const std::string& whole = keeps_markers ? with_markers_ : text_;
  std::string result;
  std::size_t done = span.begin;
  for (const auto& [part, text] : edits) {
    if (part.begin < done) continue;
    result.append(whole, done, part.begin - done).append(text);
    done = part.end;
  }
  return result.append(whole, done, span.end - std::min(done, span.end));
}

std::size_t SourceText::token_from(std::size_t offset) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(tokens_, offset, {}, &Span::begin) -
                                  tokens_.begin());
}

std::size_t SourceText::closing(std::size_t number) const {
  for (int depth = 0;; ++number) {
    depth += token(number) == "(" ? 1 : token(number) == ")" ? -1 : 0;
    if (depth == 0 || number + 1 == tokens_.size()) return number;
  }
}

Span SourceText::braces_around(std::size_t offset) const {
  int depth = 0;
  std::size_t begin = 0;
  for (const Span one : tokens_) {
    if (at(one) == "{" && depth++ == 0) begin = one.begin;
    if (at(one) == "}" && --depth == 0 && offset < one.end)
      return begin < offset ? Span{begin, one.end} : Span{};
  }
  return {};
}

bool SourceText::changes_code(Span pragma) const {
  const std::initializer_list<std::string_view> words{"FP_CONTRACT", " fp ",          "STDC",
                                                      "ROUNDING",    "float_control", "pack"};
  return std::ranges::any_of(words,
                             [&](auto word) { return at(pragma).find(word) != std::string_view::npos; });
}

std::size_t SourceText::offset_of(std::size_t line, std::size_t column) const {
  return line == 0 || line > line_starts_.size() ? 0 : line_starts_[line - 1] + column - 1;
}

void SourceText::refuse(std::size_t offset, std::string_view what) const {
  throw Refusal(fmt::format("{}: {}", place_of(offset), what));
}

std::string SourceText::place_of(std::size_t offset) const {
  const auto line =
      static_cast<std::size_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
  const auto after = std::ranges::lower_bound(markers_, line, {}, &Marker::own_line);
  const Marker marker = after == markers_.begin() ? Marker{0, 1, "<source>"} : *(after - 1);
  const auto file = std::string_view(marker.file).substr(marker.file.starts_with("./") ? 2 : 0);
  return fmt::format("{}:{}", file, marker.line + line - marker.own_line - 1);
}

}  // namespace stint::suspend
