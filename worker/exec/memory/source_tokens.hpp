#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace stint::exec {

// Holds the words and signs of a source, without its comments. No macro is expanded.
class SourceTokens {
 public:
  using Index = std::ptrdiff_t;

  explicit SourceTokens(std::string_view text);

  [[nodiscard]] Index count() const { return std::ssize(tokens_); }
  // Beyond either end there are semicolons.
  [[nodiscard]] std::string_view operator[](Index at) const {
    return at >= 0 && at < count() ? std::string_view(tokens_[at].text) : ";";
  }
  [[nodiscard]] bool is_word(Index at) const;
  [[nodiscard]] bool is_in_macro(Index at) const { return at < count() && tokens_[at].is_in_macro; }
  // Returns whether an assignment, an increment or a decrement begins here.
  [[nodiscard]] bool is_store(Index at) const;
  // Returns the place after the bracket, parenthesis or brace that closes the one here. If none does, that is
  // more than count().
  [[nodiscard]] Index after_brackets(Index at) const;

 private:
  struct Token {
    std::string text;
    bool is_in_macro = false;
    Index after_group = 0;
  };

  void match_brackets(std::string_view opening, std::string_view closing);

  std::vector<Token> tokens_;
};

}  // namespace stint::exec
