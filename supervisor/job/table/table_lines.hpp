#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "shared/base/units.hpp"

namespace stint {

// A table is refused at once past this and the other limits in this folder, so that a file of another kind
// cannot use up time or memory.
constexpr std::size_t longest_table_line = 32 * mib;

// Cuts text that arrives in pieces into lines, which end with LF, CRLF or CR. A line break inside a quoted
// cell does not end one. A byte-order mark is dropped.
class TableLines {
 public:
  using Sink = std::function<void(std::string_view line, std::size_t number)>;

  TableLines(std::string source, Sink sink);

  void feed(std::string_view text);
  [[nodiscard]] bool inside_line() const { return !begun_.empty(); }
  // Passes on a last line that has no line break.
  void finish();

 private:
  void keep(std::string_view part);
  void end_line(std::string_view last_part);

  std::string source_;
  Sink sink_;
  std::string begun_;        // the current line, as far as it has come
  std::size_t scanned_ = 0;  // how much of it has been searched for quotes
  bool in_quotes_ = false;
  bool after_return_ = false;
  std::size_t number_ = 1;  // where the current line began
  std::size_t breaks_ = 0;  // inside it
};

}  // namespace stint
