#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/program_source.hpp"

namespace stint {

// Knows which words a preprocessor could make of some texts. It ignores directives, conditions and comments,
// so it may report a word that the compiler never sees. It never misses a word that the compiler does see.
class Vocabulary {
 public:
  Vocabulary() = default;
  explicit Vocabulary(const ProgramSource& source);

  void add(std::string_view text);
  // From now on words may be joined, as if the texts used the ## operator.
  void allow_joining() { joins_ = true; }

  // Returns whether the word stands in a text as it is.
  [[nodiscard]] bool has(std::string_view word) const { return words_.contains(word); }
  [[nodiscard]] bool may_form(std::string_view word) const { return may_form(word, false); }
  [[nodiscard]] bool may_form_word_starting(std::string_view prefix) const { return may_form(prefix, true); }
  // Returns the words that stand in a text as they are, and have this start.
  [[nodiscard]] std::vector<std::string> words_starting(std::string_view prefix) const;

 private:
  [[nodiscard]] bool may_form(std::string_view wanted, bool may_go_on) const;

  std::set<std::string, std::less<>> words_;
  bool joins_ = false;
};

// Returns the text with each line that ends in a backslash joined to the next.
std::string with_lines_joined(std::string_view text);
// Returns true for letters, digits, the underscore and all that is not ASCII.
bool is_word_character(char character);

}  // namespace stint
