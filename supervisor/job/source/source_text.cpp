#include "supervisor/job/source/source_text.hpp"

#include <algorithm>

namespace stint {
namespace {

std::string with_plain_newlines(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  std::string text;
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (source.substr(i, 2) != "\r\n") text += source[i] == '\r' ? '\n' : source[i];
  }
  return text;
}

// Where the line that holds `from` ends, with its continuations.
std::size_t line_end(std::string_view text, std::size_t from) {
  auto end = text.find('\n', from);
  while (end != std::string::npos && end > 0 && text[end - 1] == '\\') end = text.find('\n', end + 1);
  return std::min(end, text.size());
}

std::size_t literal_end(std::string_view text, std::size_t from) {
  auto end = from + 1;
  while (end < text.size() && text[end] != text[from] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return end < text.size() && text[end] == text[from] ? end + 1 : std::min(end, text.size());
}

}  // namespace

std::string without_comments(std::string_view source) {
  const std::string plain = with_plain_newlines(source);
  const std::string_view text = plain;
  std::string result;
  bool in_directive = false;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    const bool block = text.substr(at, 2) == "/*" && text.find("*/", at + 2) != std::string::npos;
    if (block || text.substr(at, 2) == "//") {
      end = block ? text.find("*/", at + 2) + 2 : line_end(text, at);
      // A comment does not end a directive, so the lines that it spans there are continued.
      for (const char c : text.substr(at, end - at)) result += c != '\n' ? " " : in_directive ? "\\\n" : "\n";
      continue;
    }
    end = text[at] == '"' || text[at] == '\'' ? literal_end(text, at) : at + 1;
    if (text[at] == '#') in_directive = true;
    if (text[at] == '\n' && (at == 0 || text[at - 1] != '\\')) in_directive = false;
    result += text.substr(at, end - at);
  }
  return result;
}

}  // namespace stint
