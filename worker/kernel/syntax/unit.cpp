#include "worker/kernel/syntax/unit.hpp"

#include <fmt/format.h>

namespace stint::suspend {
namespace {

Access access_to_child(const Node& node, const Node& child, Access access) {
  const bool is_first = &child == &node.inner.front();
  if (node.is_cast("ArrayToPointerDecay") || (node.kind == "UnaryOperator" && node.detail == "&"))
    return Access::address;
  // The choices of a _Generic are nodes without a kind.
  if (node.kind.empty() || node.kind == "GenericSelectionExpr")
    return access == Access::write ? Access::update : access;
  if (!child.is_lvalue) return Access::read;
  if (is_first && node.is_operator({"="})) return Access::write;
  if (node.kind == "GCCAsmStmt" || node.is_operator({"++", "--"}) ||
      (is_first && node.kind == "CompoundAssignOperator"))
    return Access::update;
  if (!node.is_lvalue) return Access::read;
  return access == Access::write && node.kind != "ParenExpr" ? Access::update : access;
}

bool starts_with_any(std::string_view name, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

// Returns whether the token stands directly inside `__attribute__((` and `))`.
bool is_attribute_name(const SourceText& text, std::size_t number) {
  for (int depth = 0; number > 2 && !is_among(text.token(--number), {";", "{", "}"});) {
    depth += text.token(number) == ")" ? 1 : text.token(number) == "(" ? -1 : 0;
    if (depth < 0) return text.token(number - 1) == "(" && text.token(number - 2) == "__attribute__";
  }
  return false;
}

std::string_view link_name_of(const Node& function) {
  return function.link_name.empty() ? function.name : function.link_name;
}

}  // namespace

void for_each_access(const Node& node, const std::function<void(const Node&, Access)>& visit,
                     const std::function<bool(const Node&)>& skips, Access access) {
  if ((skips && skips(node)) || node.kind == "UnaryExprOrTypeTraitExpr") return;
  if (node.kind == "DeclRefExpr") return visit(node, access);
  for (const Node& child : node.inner) {
    // An array that is indexed at once gives its address to nothing else.
    const bool is_indexed = node.kind == "ArraySubscriptExpr" && child.is_cast("ArrayToPointerDecay");
    const Node& next = is_indexed ? child.inner.front() : child;
    for_each_access(next, visit, skips, access_to_child(node, next, access));
  }
}

Unit::Unit(const ParsedSource& source, std::string_view kernel)
    : text(source.text), declarations(source.tree.declarations()), refusals_(source.refusals) {
  for (const Node& top : declarations) {
    if (top.is_in_header || top.is_implicit) continue;
    by_id_[top.id] = &top;
    if (top.kind == "FunctionDecl" && top.child("CompoundStmt") != nullptr) {
      definitions_[link_name_of(top)] = &top;
      if (top.name == kernel) kernel_ = &top;
    }
    if (top.is({"FunctionDecl", "VarDecl"})) continue;
    top.walk([this](const Node& node) { return node.kind.ends_with("Decl") && (by_id_[node.id] = &node); });
  }
  if (kernel_ == nullptr) throw Refusal("Clang finds no kernel of that name in the source");
  add_function(*kernel_);
}

void Unit::add_function(const Node& function) {
  if (const auto [entry, is_new] = is_finished_.try_emplace(&function, false); !is_new) {
    if (!entry->second) refuse(function, fmt::format("'{}' calls itself", function.name));
    return;
  }
  if (const auto refusal = refusals_.find(function.child("CompoundStmt")->span.begin);
      refusal != refusals_.end())
    throw Refusal(refusal->second);
  for (const Node& part : function.inner) add_names(part, function.span.end);
  for_each_access(function, [this](const Node& name, Access access) {
    const auto found = usages_.find(declaration(name.target));
    if (found == usages_.end()) return;
    found->second.writes += access == Access::write || access == Access::update ? 1 : 0;
    found->second.is_addressed |= access == Access::address;
  });
  function.walk([&](const Node& node) {
    check_construct(node);
    if (node.kind == "CallExpr") add_call(node, function);
    return true;
  });
  is_finished_[&function] = true;
}

void Unit::add_names(const Node& node, std::size_t scope_end) {
  if (node.is({"CompoundStmt", "ForStmt"})) scope_end = span_of_statement(node).end;
  if (node.kind == "DeclRefExpr") explained_[node.span.begin] = node.target;
  if (node.kind == "LabelStmt") explained_[node.span.begin] = 0;
  if (node.kind.ends_with("Decl")) {
    by_id_[node.id] = &node;
    const bool is_own =
        !node.is({"FieldDecl", "IndirectFieldDecl", "FunctionDecl"}) && node.detail != "extern";
    if (!node.name.empty()) explained_[node.name_at] = is_own ? node.id : 0;
    if (is_own) usages_[&node] = {};
    if (is_own) scopes_.emplace(node.name, Scope{{node.name_at, scope_end}, &node});
    if (node.kind == "FunctionDecl") return;
  }
  for (const Node& child : node.inner) add_names(child, scope_end);
}

void Unit::add_call(const Node& call, const Node& caller) {
  const Node& named = call.inner.front().bare();
  if (named.kind != "DeclRefExpr") refuse(call, "a call through a pointer or a block");
  if (const Node* function = callee(call)) {
    if (function->parameters().size() + 1 != call.inner.size())
      refuse(call, fmt::format("a call of '{}' with another number of arguments than it has", named.name));
    add_function(*function);
    if (asks_place(*function)) asking_.insert(&caller);
    return;
  }
  const Node* declared = declaration(named.target);
  if (declared != nullptr && declared->child("AsmLabelAttr") != nullptr)
    refuse(call, fmt::format("'{}' stands for a function of the driver's", named.name));
  // The result of some of these depends on which items happen to come to them together.
  if (starts_with_any(named.name,
                      {"sub_group_non_uniform", "sub_group_ballot", "sub_group_elect", "sub_group_clustered",
                       "sub_group_broadcast_first", "enqueue_", "__enqueue_", "__spirv_", "__ockl_", "_Z"}) ||
      named.name.ends_with("_pipe") || named.name.find("named_barrier") != std::string_view::npos)
    refuse(call, fmt::format("a call of {}", named.name));
  has_sub_groups_ |= named.name.find("sub_group") != std::string_view::npos;
  if (builtin(call) == Builtin::work_item) asking_.insert(&caller);
}

void Unit::check_construct(const Node& node) const {
  if (node.is({"IndirectGotoStmt", "AddrLabelExpr"})) refuse(node, "a computed goto");
  if (node.kind == "BlockExpr") refuse(node, "a block");
  if (node.child("CleanupAttr") != nullptr) refuse(node, "a variable with a cleanup function");
  if (node.kind != "GCCAsmStmt") return;
  for (const std::string_view word :
       {"ctaid", "envreg", "clusterid", "%tid", "%ntid", "bar.", "barrier", "shfl", "vote", "activemask",
        "match.", "redux", "mma", ".shared ", "exit", "bra "}) {
    const auto at = text.at(node.span).find(word);
    if (at != std::string_view::npos && (word != "bar." || text.at(node.span).substr(at - 3, 3) != "mem"))
      refuse(node, fmt::format("assembly with '{}'", word));
  }
}

const Node* Unit::declaration(std::uint64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

Unit::Usage Unit::usage(const Node& variable) const {
  const auto found = usages_.find(&variable);
  return found == usages_.end() ? Usage{} : found->second;
}

bool Unit::is_unaliased(const Node& variable) const {
  return is_in_function(variable) && !usage(variable).is_addressed && !variable.is_qualified("__local") &&
         !variable.is_qualified("volatile");
}

const Node* Unit::definition_of(const Node& function) const {
  const auto found = definitions_.find(link_name_of(function));
  return found == definitions_.end() ? nullptr : found->second;
}

const Node* Unit::callee(const Node& call) const {
  const Node* declared = declaration(call.inner.front().bare().target);
  return declared == nullptr ? nullptr : definition_of(*declared);
}

Builtin Unit::builtin(const Node& call) const {
  const auto name = call.inner.front().bare().name;
  if (callee(call) != nullptr) return Builtin::plain;
  if (is_among(name, {"get_work_dim", "get_global_size", "get_global_id", "get_local_size", "get_local_id",
                      "get_num_groups", "get_group_id", "get_global_offset", "get_enqueued_local_size",
                      "get_global_linear_id", "get_local_linear_id"}))
    return Builtin::work_item;
  if (is_among(name, {"barrier", "work_group_barrier"})) return Builtin::barrier;
  if (name == "wait_group_events") return Builtin::copy_wait;
  if (name.starts_with("async_work_group_")) return Builtin::copy;
  if (name.starts_with("work_group_")) return Builtin::collective;
  return starts_with_any(name, {"sub_group_", "intel_sub_group_"}) ? Builtin::sub_group : Builtin::plain;
}

// Clang's tree has no node for a name inside a type, as in `float part[N]`. The scope explains those.
const Node* Unit::declared_by_token(std::size_t number) const {
  const auto offset = text.tokens()[number].begin;
  if (const auto found = explained_.find(offset); found != explained_.end()) {
    const Node* declared = declaration(found->second);
    return declared != nullptr && is_in_function(*declared) ? declared : nullptr;
  }
  const auto before = number == 0 ? "" : text.token(number - 1);
  if (is_among(before, {".", "->", "goto", "#", "pragma"})) return nullptr;
  const Node* visible = visible_at(offset, text.token(number), is_among(before, {"struct", "union", "enum"}));
  return visible == nullptr || is_attribute_name(text, number) ? nullptr : visible;
}

const Node* Unit::visible_at(std::size_t offset, std::string_view name, bool is_tag) const {
  const Scope* innermost = nullptr;
  for (auto [entry, end] = scopes_.equal_range(name); entry != end; ++entry) {
    const Scope& scope = entry->second;
    if (scope.span.contains(offset) && scope.declared->is({"RecordDecl", "EnumDecl"}) == is_tag &&
        (innermost == nullptr || innermost->span.begin < scope.span.begin))
      innermost = &scope;
  }
  return innermost == nullptr ? nullptr : innermost->declared;
}

Span Unit::span_of_statement(const Node& statement) const {
  if (statement.is({"IfStmt", "ForStmt", "WhileStmt", "SwitchStmt", "LabelStmt", "CaseStmt", "DefaultStmt",
                    "AttributedStmt"}))
    return {statement.span.begin, span_of_statement(statement.inner.back()).end};
  const auto next = text.token_from(statement.span.end);
  if (statement.is({"CompoundStmt", "DeclStmt", "NullStmt"}) || text.token(next) != ";")
    return statement.span;
  return {statement.span.begin, text.tokens()[next].end};
}

}  // namespace stint::suspend
