#include <fmt/format.h>

#include <set>

#include "worker/kernel/suspend/rewriter.hpp"

namespace stint::suspend {
namespace {

// Declarations that share their text, such as a struct and the typedef around it.
struct TopStatement {
  Span span;
  std::vector<std::string_view> own_names;  // No other unit sees these.
};

std::vector<TopStatement> top_statements(const ParsedSource& unit) {
  std::vector<TopStatement> statements;
  for (const Node& top : unit.tree.declarations()) {
    if (top.is_in_header || top.is_implicit || top.span.end == 0) continue;
    if (statements.empty() || statements.back().span.end <= top.span.begin) statements.push_back({top.span});
    TopStatement& statement = statements.back();
    statement.span = {std::min(statement.span.begin, top.span.begin),
                      std::max(statement.span.end, top.span.end)};
    if (top.child("CompoundStmt") == nullptr) {
      auto last = unit.text.token_from(statement.span.end - 1);
      while (last + 1 < unit.text.tokens().size() && unit.text.token(last) != ";") ++last;
      statement.span.end = unit.text.tokens()[last].end;
    }
    if (top.is({"FunctionDecl", "VarDecl"})) {
      if (top.detail == "static") statement.own_names.push_back(top.name);
      continue;
    }
    top.walk([&](const Node& node) {
      const bool defines = node.is({"TypedefDecl", "EnumConstantDecl"}) ||
                           (node.is({"RecordDecl", "EnumDecl"}) && !node.inner.empty());
      if (defines && !node.name.empty()) statement.own_names.push_back(node.name);
      return node.kind != "TypedefDecl";
    });
  }
  return statements;
}

// Returns the names of the functions and variables that the unit shares with others.
std::set<std::string_view> external_names(const ParsedSource& unit) {
  std::set<std::string_view> names;
  std::set<std::string_view> statics;
  for (const Node& top : unit.tree.declarations()) {
    if (top.is_in_header || top.is_implicit || !top.is({"FunctionDecl", "VarDecl"})) continue;
    if (top.detail == "static") statics.insert(top.name);
    if (!statics.contains(top.name)) names.insert(top.name);
  }
  return names;
}

// A pragma ends with its unit, and in the joined text it would not. So each later unit must start with it
// too.
void check_unit_pragmas(std::span<const std::unique_ptr<ParsedSource>> units) {
  const SourceText* text = nullptr;
  Span in_force;
  for (const auto& unit : units) {
    std::vector<Span> own;
    std::ranges::copy_if(unit->text.pragmas(), std::back_inserter(own), [&](Span pragma) {
      return unit->text.changes_code(pragma) && unit->text.braces_around(pragma.begin).end == 0;
    });
    const auto comes_sooner = [&](const Node& top) {
      return !top.is_in_header && top.child("CompoundStmt") != nullptr && top.span.begin < own.front().begin;
    };
    if (text != nullptr && (own.empty() || unit->text.at(own.front()) != text->at(in_force) ||
                            std::ranges::any_of(unit->tree.declarations(), comes_sooner)))
      text->refuse(in_force.begin, "a pragma that changes how code is compiled, in only some of the units");
    if (own.empty()) continue;
    text = &unit->text;
    in_force = own.back();
  }
}

// Joins units one after another.
class UnitJoiner {
 public:
  explicit UnitJoiner(std::span<const std::unique_ptr<ParsedSource>> units) {
    for (const auto& unit : units) external_.merge(external_names(*unit));
  }

  void add(const ParsedSource& unit) {
    const auto own_external = external_names(unit);
    // A tag may have the name of one of its own unit's functions, which must keep that.
    const auto is_taken = [&](std::string_view name) {
      return !own_external.contains(name) && (names_.contains(name) || external_.contains(name));
    };
    const auto statements = top_statements(unit);
    std::set<std::string_view> renamed;
    const auto is_repeat = [&](const TopStatement& statement) {
      return said_.contains(words_of(unit, statement, renamed));
    };
    // A statement that names something renamed is no repeat either, so this goes on until nothing changes.
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const auto& statement : statements) {
        if (statement.own_names.empty() || is_repeat(statement)) continue;
        for (const auto name : statement.own_names) {
          has_grown |= is_taken(name) && renamed.insert(name).second;
        }
      }
    }

    std::vector<Edit> edits;
    const auto& tokens = unit.text.tokens();
    for (const auto& statement : statements) {
      const bool is_dropped = is_repeat(statement);
      for (auto number = unit.text.token_from(statement.span.begin);
           tokens[number].begin < statement.span.end; ++number) {
        if (is_dropped || renamed.contains(unit.text.token(number)))
          edits.push_back({tokens[number], is_dropped ? "" : new_name(unit.text.token(number))});
      }
    }
    for (const auto& statement : statements) said_.insert(words_of(unit, statement, renamed));
    for (const Node& top : unit.tree.declarations()) {
      if (!top.is_in_header && !top.is_implicit) names_.insert(top.name);
    }
    for (const auto& statement : statements)
      names_.insert(statement.own_names.begin(), statement.own_names.end());
    text += unit.text.edited({0, unit.text.text().size()}, std::move(edits), true) + '\n';
    ++units_;
  }

  std::string text;

 private:
  [[nodiscard]] std::string new_name(std::string_view name) const {
    return fmt::format("{}_stint_unit_{}", name, units_);
  }

  [[nodiscard]] std::string words_of(const ParsedSource& unit, const TopStatement& statement,
                                     const std::set<std::string_view>& renamed) const {
    std::string words;
    const auto& tokens = unit.text.tokens();
    for (auto number = unit.text.token_from(statement.span.begin); tokens[number].begin < statement.span.end;
         ++number) {
      const auto word = unit.text.token(number);
      words.append(renamed.contains(word) ? new_name(word) : word).push_back(' ');
    }
    return words;
  }

  std::set<std::string> said_;
  std::set<std::string_view> names_;
  std::set<std::string_view> external_;
  int units_ = 0;
};

}  // namespace

std::string joined_units(std::span<const std::unique_ptr<ParsedSource>> units) {
  check_unit_pragmas(units);
  UnitJoiner joiner(units);
  for (const auto& unit : units) joiner.add(*unit);
  return std::move(joiner.text);
}

}  // namespace stint::suspend
