#include "shared/base/vocabulary.hpp"

#include <algorithm>
#include <cctype>

namespace stint {

bool is_word_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80;
}

std::string with_lines_joined(std::string_view text) {
  std::string joined;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // A trigraph is a backslash too, and compilers forgive blanks after either.
    const std::size_t backslash = text[at] == '\\' ? 1 : text.substr(at, 3) == "?\?/" ? 3 : 0;
    const auto end = backslash == 0 ? std::string::npos : text.find_first_not_of(" \t", at + backslash);
    if (end != std::string::npos && (text[end] == '\n' || text[end] == '\r')) {
      at = text.substr(end, 2) == "\r\n" ? end + 1 : end;
    } else {
      joined += text[at];
    }
  }
  return joined;
}

Vocabulary::Vocabulary(const ProgramSource& source) {
  add(source.text);
  add(source.options);
  for (const auto& file : source.files) add(file.second);
}

void Vocabulary::add(std::string_view text) {
  const std::string joined = with_lines_joined(text);
  for (const char* pasting : {"##", "%:%:", "?\?="}) joins_ |= joined.find(pasting) != std::string::npos;
  for (auto end = joined.begin(); end != joined.end();) {
    const auto begin = std::find_if(end, joined.end(), is_word_character);
    end = std::find_if_not(begin, joined.end(), is_word_character);
    std::string_view word(begin, end);
    // A byte-order mark is no part of the first word.
    if (word.starts_with("\xEF\xBB\xBF")) word.remove_prefix(3);
    words_.emplace(word);
  }
}

std::vector<std::string> Vocabulary::words_starting(std::string_view prefix) const {
  const auto first = words_.lower_bound(prefix);
  return {first,
          std::find_if(first, words_.end(), [&](const auto& word) { return !word.starts_with(prefix); })};
}

bool Vocabulary::may_form(std::string_view wanted, bool may_go_on) const {
  // Entry i says whether whole words can be joined into the first i characters.
  std::vector<bool> reached(wanted.size() + 1);
  reached[0] = true;
  for (std::size_t begin = 0; begin < (joins_ ? wanted.size() : 1); ++begin) {
    if (!reached[begin]) continue;
    const auto rest = wanted.substr(begin);
    const auto next = words_.lower_bound(rest);
    if (next != words_.end() && (may_go_on ? next->starts_with(rest) : *next == rest)) return true;
    for (std::size_t length = 1; length <= rest.size(); ++length) {
      const auto piece = rest.substr(0, length);
      // Macros such as __LINE__ and __OPENCL_VERSION__ give numbers that stand in no text.
      if (has(piece) || piece.find_first_not_of("0123456789") == std::string::npos)
        reached[begin + length] = true;
    }
  }
  return reached.back();
}

}  // namespace stint
