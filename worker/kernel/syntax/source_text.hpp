#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace stint::suspend {

// The rewriter has met something that it does not understand. The message names the file, line and construct.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool contains(std::size_t offset) const { return begin <= offset && offset < end; }
};

// Puts a text in place of a span, which may be empty.
struct Edit {
  Span span;
  std::string text;
};

// What Clang's preprocessor has made of a source. It knows where tokens and lines lie, and nothing of their
// meaning. Every offset is the same in the text with line markers and in the text without.
class SourceText {
 public:
  explicit SourceText(std::string preprocessed);

  [[nodiscard]] const std::string& with_markers() const { return with_markers_; }
  // This has blanks for the line markers. It is the text that Clang parses.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string_view at(Span span) const {
    return std::string_view(text_).substr(span.begin, span.end - span.begin);
  }
  // An edit that lies within another one is left out.
  [[nodiscard]] std::string edited(Span span, std::vector<Edit> edits, bool keeps_markers = false) const;

  // The last token is an empty one, at the text's end.
  [[nodiscard]] const std::vector<Span>& tokens() const { return tokens_; }
  [[nodiscard]] std::string_view token(std::size_t number) const { return at(tokens_.at(number)); }
  // Returns the number of the first token that begins at this offset or later.
  [[nodiscard]] std::size_t token_from(std::size_t offset) const;
  // Returns the number of the token that closes the parenthesis with this number.
  [[nodiscard]] std::size_t closing(std::size_t number) const;
  // Returns the outermost braces around an offset, or an empty span.
  [[nodiscard]] Span braces_around(std::size_t offset) const;
  [[nodiscard]] const std::vector<Span>& pragmas() const { return pragmas_; }
  // Returns whether a pragma changes the rounding, or the layout of structs, in what follows it.
  [[nodiscard]] bool changes_code(Span pragma) const;

  [[nodiscard]] std::size_t offset_of(std::size_t line, std::size_t column) const;
  // Returns the user's own file and line, as "FILE:LINE".
  [[nodiscard]] std::string place_of(std::size_t offset) const;
  [[noreturn]] void refuse(std::size_t offset, std::string_view what) const;

 private:
  struct Marker {
    std::size_t own_line = 0;  // The marker describes the line after this one.
    std::size_t line = 0;
    std::string file;
  };

  void read_line(Span line);

  std::string with_markers_;
  std::string text_;
  std::vector<std::size_t> line_starts_;
  std::vector<Marker> markers_;
  std::vector<Span> tokens_;
  std::vector<Span> pragmas_;
};

}  // namespace stint::suspend
