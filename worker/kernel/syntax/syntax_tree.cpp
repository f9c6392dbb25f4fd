#include "worker/kernel/syntax/syntax_tree.hpp"

#include <charconv>
#include <istream>
#include <nlohmann/json.hpp>

namespace stint::suspend {
namespace {

std::uint64_t id_in(std::string_view text) {
  std::uint64_t id = 0;
  if (text.starts_with("0x")) std::from_chars(text.data() + 2, text.data() + text.size(), id, 16);
  return id;
}

// Takes the events of the JSON parser. Its methods have the names that the parser calls.
class TreeReader {
 public:
  TreeReader(Node& root, std::unordered_set<std::string>& words) : root_(root), words_(words) {}

  bool key(std::string& name) {
    key_.swap(name);
    return true;
  }
  bool start_object(std::size_t /*size*/) {
    levels_.push_back(levels_.empty() ? Level{Part::node, &root_} : below(levels_.back()));
    return true;
  }
  bool start_array(std::size_t /*size*/) {
    const auto [part, node] = levels_.back();
    const bool has_nodes = part == Part::node && is_among(key_, {"inner", "array_filler"});
    levels_.push_back({has_nodes ? Part::children : Part::other, node});
    return true;
  }
  bool end_object() { return levels_.pop_back(), true; }
  bool end_array() { return levels_.pop_back(), true; }

  bool string(std::string& text) {
    const auto [part, node] = levels_.back();
    if (part == Part::node) read_own(*node, text);
    if (part == Part::type && key_ == "qualType") node->type = kept(text);
    if (part == Part::type && key_ == "desugaredQualType") node->plain_type = kept(text);
    if (part == Part::target && key_ == "id") node->target = id_in(text);
    if (part == Part::target && key_ == "name") node->name = kept(text);
    return true;
  }
  bool number_unsigned(std::uint64_t value) {
    const auto [part, node] = levels_.back();
    if (key_ == "offset" && part == Part::name_place) node->name_at = value;
    if (key_ == "offset" && part == Part::first_token) node->span.begin = value;
    if (part == Part::last_token && is_among(key_, {"offset", "tokLen"})) node->span.end += value;
    return true;
  }
  bool boolean(bool value) {
    if (levels_.back().part == Part::node && key_ == "isImplicit") levels_.back().node->is_implicit = value;
    return true;
  }
  static bool null() { return true; }
  static bool number_integer(std::int64_t /*value*/) { return true; }
  static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return true; }
  static bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& /*error*/) {
    return false;
  }

 private:
  enum class Part { node, children, type, target, range, name_place, first_token, last_token, other };
  struct Level {
    Part part;
    Node* node;
  };

  Level below(Level level) {
    const auto [part, node] = level;
    if (part == Part::children) return {Part::node, &node->inner.emplace_back()};
    if (part == Part::node) {
      if (is_among(key_, {"referencedDecl", "decl"})) return {Part::target, node};
      return {key_ == "type"    ? Part::type
              : key_ == "range" ? Part::range
              : key_ == "loc"   ? Part::name_place
                                : Part::other,
              node};
    }
    if (part == Part::range) return {key_ == "begin" ? Part::first_token : Part::last_token, node};
    if (part == Part::name_place && key_ == "includedFrom") node->is_in_header = true;
    // What a macro of Clang's header has made lies where that macro's name does.
    return {key_ == "expansionLoc" ? part : Part::other, node};
  }

  void read_own(Node& node, const std::string& text) {
    if (key_ == "id") node.id = id_in(text);
    if (key_ == "kind") node.kind = kept(text);
    if (key_ == "name") node.name = kept(text);
    if (key_ == "mangledName") node.link_name = kept(text);
    if (key_ == "valueCategory") node.is_lvalue = text == "lvalue";
    if (key_ == "init") node.has_initializer = true;
    if (is_among(key_, {"declId", "targetLabelDeclId"})) node.target = id_in(text);
    if (is_among(key_, {"opcode", "castKind", "value", "storageClass", "tagUsed"})) node.detail = kept(text);
  }

  std::string_view kept(const std::string& text) { return *words_.insert(text).first; }

  Node& root_;
  std::unordered_set<std::string>& words_;
  std::vector<Level> levels_;
  std::string key_;
};

// Clang leaves the last parenthesis out of a vector such as `(float4)(x)`, and so out of all that ends with
// it.
void mend_spans(Node& node, const SourceText& text) {
  for (Node& below : node.inner) {
    mend_spans(below, text);
    if (node.span.contains(below.span.begin)) node.span.end = std::max(node.span.end, below.span.end);
  }
  if (node.kind != "CStyleCastExpr" || text.token(text.token_from(node.span.begin)) != "(") return;
  const auto operand = text.closing(text.token_from(node.span.begin)) + 1;
  if (text.token(operand) == "(")
    node.span.end = std::max(node.span.end, text.tokens()[text.closing(operand)].end);
}

}  // namespace

const Node* Node::child(std::string_view wanted) const {
  const auto found = std::ranges::find(inner, wanted, &Node::kind);
  return found == inner.end() ? nullptr : &*found;
}

const Node& Node::bare() const {
  return is({"ParenExpr", "ImplicitCastExpr", "ConstantExpr"}) ? inner.front().bare() : *this;
}

bool Node::is_qualified(std::string_view qualifier) const {
  const auto whole = plain_type.empty() ? type : plain_type;
  return whole.find(qualifier, whole.rfind('*') + 1) != std::string_view::npos;
}

std::vector<const Node*> Node::parameters() const {
  std::vector<const Node*> found;
  for (const Node& below : inner) {
    if (below.kind == "ParmVarDecl") found.push_back(&below);
  }
  return found;
}

LoopParts::LoopParts(const Node& loop) {
  const auto part = [&](std::size_t i) { return loop.inner.at(i).kind.empty() ? nullptr : &loop.inner[i]; };
  const bool is_for = loop.kind == "ForStmt";
  const bool is_do = loop.kind == "DoStmt";
  start = is_for ? part(0) : nullptr;
  test = part(is_for ? 2 : is_do ? 1 : 0);
  step = is_for ? part(3) : nullptr;
  body = is_do ? &loop.inner.front() : &loop.inner.back();
}

SyntaxTree::SyntaxTree(std::istream& json, const SourceText& text) {
  TreeReader reader(root_, words_);
  if (!nlohmann::json::sax_parse(json, &reader)) throw Refusal("Clang gave no syntax tree");
  for (Node& top : root_.inner) {
    if (!top.is_in_header) mend_spans(top, text);
  }
}

}  // namespace stint::suspend
