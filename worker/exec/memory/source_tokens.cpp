#include "worker/exec/memory/source_tokens.hpp"

#include <algorithm>

#include "shared/base/vocabulary.hpp"

namespace stint::exec {
namespace {

// Returns how long the token, comment or string is that begins the text.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find_first_of("\r\n"), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (text.starts_with("&&") || text.starts_with("==") || text.starts_with("##")) return 2;
  if (text.front() == '"' || text.front() == '\'') {
    for (std::size_t at = 1; at < text.size() && text[at] != '\n' && text[at] != '\r';
         at += text[at] == '\\' ? 2 : 1) {
      if (text[at] == text.front()) return at + 1;
    }
  }
  return std::max<std::size_t>(std::ranges::find_if_not(text, is_word_character) - text.begin(), 1);
}

}  // namespace

SourceTokens::SourceTokens(std::string_view text) {
  const std::string joined = with_lines_joined(text);
  bool is_in_macro = false;
  for (std::string_view rest = joined; !rest.empty();) {
    const auto token = rest.substr(0, token_length(rest));
    rest.remove_prefix(token.size());
    is_in_macro = token != "\n" && token != "\r" && (is_in_macro || token == "define");
    if (static_cast<unsigned char>(token.front()) > ' ' && !token.starts_with("//") &&
        !token.starts_with("/*"))
      tokens_.push_back({std::string(token), is_in_macro, count() + 1});
  }
  match_brackets("(", ")");
  match_brackets("[", "]");
  match_brackets("{", "}");
}

bool SourceTokens::is_word(Index at) const { return is_word_character((*this)[at].front()); }

bool SourceTokens::is_store(Index at) const {
  const auto sign = (*this)[at];
  const auto next = (*this)[at + 1];
  if (sign == "<" || sign == ">") return next == sign && (*this)[at + 2] == "=";
  return sign == "=" || (sign.find_first_of("+-*/%|&^") == 0 &&
                         (next == "=" || ((sign == "+" || sign == "-") && next == sign)));
}

SourceTokens::Index SourceTokens::after_brackets(Index at) const {
  return at >= 0 && at < count() ? tokens_[at].after_group : at + 1;
}

// Each kind of bracket is matched on its own, since conditions and macros may leave any of them open.
void SourceTokens::match_brackets(std::string_view opening, std::string_view closing) {
  std::vector<Token*> open;
  for (Index at = 0; at < count(); ++at) {
    if (tokens_[at].text == opening) {
      open.emplace_back(&tokens_[at])->after_group = count() + 1;
    } else if (tokens_[at].text == closing && !open.empty()) {
      open.back()->after_group = at + 1;
      open.pop_back();
    }
  }
}

}  // namespace stint::exec
