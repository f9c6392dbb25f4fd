#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "worker/kernel/syntax/source_text.hpp"

namespace stint::suspend {

using Words = std::initializer_list<std::string_view>;
inline bool is_among(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

// A declaration, statement or expression, with the names that `clang -ast-dump=json` has for its parts.
struct Node {
  std::string_view kind;  // This is empty for a part that a `for` leaves out.
  std::string_view name;
  std::string_view detail;  // an operator, a kind of cast, a number, a storage class, or `struct` or `union`
  std::string_view type;
  std::string_view plain_type;  // This has no typedef at its top. It is empty if `type` has none.
  std::string_view link_name;
  std::uint64_t id = 0;
  std::uint64_t target = 0;  // This is the id of the declaration or label that the node refers to.
  Span span;                 // It is empty for what the source does not spell out.
  std::size_t name_at = 0;
  bool is_lvalue = false;
  bool is_implicit = false;
  bool is_in_header = false;  // It comes from Clang's own declarations of OpenCL C.
  bool has_initializer = false;
  std::vector<Node> inner;

  [[nodiscard]] bool is(Words kinds) const { return is_among(kind, kinds); }
  [[nodiscard]] bool is_loop() const { return is({"ForStmt", "WhileStmt", "DoStmt"}); }
  [[nodiscard]] bool is_jump() const { return is({"BreakStmt", "ContinueStmt", "GotoStmt", "ReturnStmt"}); }
  [[nodiscard]] bool is_operator(Words operators) const {
    return kind.ends_with("Operator") && is_among(detail, operators);
  }
  [[nodiscard]] bool is_cast(std::string_view how) const {
    return kind.ends_with("CastExpr") && detail == how;
  }
  // Returns the first child of this kind, or null.
  [[nodiscard]] const Node* child(std::string_view wanted) const;
  // Returns the expression without the parentheses and implicit casts around it.
  [[nodiscard]] const Node& bare() const;
  // Returns whether the type itself has this qualifier, and not only what it points to.
  [[nodiscard]] bool is_qualified(std::string_view qualifier) const;
  [[nodiscard]] const Node* initializer() const { return has_initializer ? &inner.front() : nullptr; }
  [[nodiscard]] std::vector<const Node*> parameters() const;

  // Calls `visit` for this node and for all below it, except below a node for which it returns false.
  void walk(const auto& visit) const {
    if (!visit(*this)) return;
    for (const Node& below : inner) below.walk(visit);
  }
  [[nodiscard]] bool has(const auto& is_wanted) const {
    bool found = false;
    walk([&](const Node& node) { return !(found = found || is_wanted(node)); });
    return found;
  }
};

// The parts of any kind of loop. Those that it lacks are null.
struct LoopParts {
  explicit LoopParts(const Node& loop);

  const Node* start = nullptr;
  const Node* test = nullptr;
  const Node* step = nullptr;
  const Node* body = nullptr;
};

// Keeps what the rewriter needs of Clang's JSON, which is many times as large.
class SyntaxTree {
 public:
  // Throws a Refusal if the text is no JSON.
  SyntaxTree(std::istream& json, const SourceText& text);
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree& operator=(const SyntaxTree&) = delete;

  [[nodiscard]] const std::vector<Node>& declarations() const { return root_.inner; }

 private:
  std::unordered_set<std::string> words_;  // The nodes' texts lie here.
  Node root_;
};

// A source, and what Clang has said about it.
struct ParsedSource {
  ParsedSource(SourceText its_text, std::istream& json) : text(std::move(its_text)), tree(json, text) {}

  SourceText text;
  SyntaxTree tree;
  // The tree has an empty body for each function that seemed unused or had an error. The key is the body's
  // offset.
  std::map<std::size_t, std::string> refusals;
};

}  // namespace stint::suspend
