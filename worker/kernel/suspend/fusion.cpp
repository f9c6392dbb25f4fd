#include "worker/kernel/suspend/fusion.hpp"

namespace stint::suspend {
namespace {

const Node& without_sign(const Node& value) {
  const Node& bare = value.bare();
  return bare.is_operator({"-"}) && bare.inner.size() == 1 ? without_sign(bare.inner[0]) : bare;
}

// Returns the id of the variable that a value is, or is a part of.
std::uint64_t variable_in(const Node& value) {
  const Node& bare = without_sign(value);
  return bare.is({"MemberExpr", "ExtVectorElementExpr", "ArraySubscriptExpr"}) ? variable_in(bare.inner[0])
                                                                               : bare.target;
}

std::vector<const Node*> accesses_to(const Node& within, std::uint64_t variable, bool are_reads) {
  std::vector<const Node*> found;
  for_each_access(within, [&](const Node& name, Access access) {
    if (name.target == variable && (access == Access::read) == are_reads) found.push_back(&name);
  });
  return found;
}

// Returns whether a value has only variables that pass a test, and nothing else that could change.
bool has_only(const Node& value, const auto& passes) {
  return !value.has([&](const Node& node) {
    if (node.kind == "DeclRefExpr") return node.is_lvalue && !passes(node);
    return node.is({"CallExpr", "ArraySubscriptExpr", "MemberExpr"}) ||
           (node.is_lvalue && node.is_operator({"*"}));
  });
}

// Constants and the kernel's arguments take no register.
bool takes_no_register(const Unit& unit, const Node& value) {
  return has_only(value, [&](const Node& name) {
    const Node* declared = unit.declaration(name.target);
    if (declared == nullptr || unit.usage(*declared).writes > 0) return false;
    if (declared->has_initializer)
      return !declared->span.contains(name.span.begin) && takes_no_register(unit, declared->inner[0]);
    return std::ranges::count(unit.kernel().parameters(), declared) > 0;
  });
}

bool frees_a_register(const Unit& unit, const Node& function, const Node& product, const Node& sum) {
  const auto stays_alive = [&](const Node& factor) {
    const auto variable = factor.bare().target;
    const auto is_late = [&](const Node* name) { return name->span.begin >= sum.span.begin; };
    const auto is_between = [&](const Node* name) {
      return name->span.begin > product.span.end && !is_late(name);
    };
    return takes_no_register(unit, factor) ||
           (variable != 0 && std::ranges::any_of(accesses_to(function, variable, true), is_late) &&
            std::ranges::none_of(accesses_to(function, variable, false), is_between));
  };
  const auto first = product.inner[0].bare().target;
  return std::ranges::any_of(product.inner, stays_alive) ||
         (first != 0 && first == product.inner[1].bare().target);
}

}  // namespace

bool keeps_its_unrolling(const Node& loop, const std::optional<LoopCounter>& counter) {
  const LoopParts parts(loop);
  // A loop whose end depends on real numbers, or that has a second way out, is not unrolled.
  const auto is_real = [](const Node& node) { return is_among(node.type, {"float", "double"}); };
  if (parts.test == nullptr || parts.test->has(is_real) || parts.test->bare().is_operator({"&&", "||"}))
    return true;
  // How one with a constant count is unrolled depends on that count.
  const auto is_constant = [](const Node& part) {
    return !part.has([](const Node& node) { return node.kind == "DeclRefExpr" && node.is_lvalue; });
  };
  if (!counter || parts.start == nullptr || is_constant(counter->test->inner[1])) return false;
  const Node* first =
      parts.start->is_operator({"="}) ? &parts.start->inner[1] : counter->variable->initializer();
  return first != nullptr && is_constant(*first);
}

const Node* find_carried_product(const Types& types, const Node& loop) {
  std::map<std::uint64_t, const Node*> products;
  std::set<std::uint64_t> added_first;  // A round adds these before it has written them.
  std::set<std::uint64_t> written;
  const std::function<void(const Node&)> visit = [&](const Node& node) {
    for (const Node& child : node.inner) visit(child);
    if (node.kind == "VarDecl") written.insert(node.id);
    if (node.inner.size() != 2 || !node.is_operator({"=", "*=", "+", "-", "+=", "-="}) ||
        !types.of(node).is_real)
      return;
    for (const Node& side : node.inner) {
      if (!node.is_operator({"=", "*="}) && !written.contains(variable_in(side)))
        added_first.insert(variable_in(side));
    }
    if (node.is_operator({"+", "-"})) return;
    const auto variable = variable_in(node.inner[0]);
    if (node.inner[0].bare().kind == "DeclRefExpr") written.insert(variable);
    if (node.detail == "*=" || (node.detail == "=" && without_sign(node.inner[1]).is_operator({"*"}))) {
      products[variable] = &node;
    } else if (node.inner[0].bare().kind == "DeclRefExpr") {
      products.erase(variable);
    }
  };
  visit(*LoopParts(loop).body);
  const Node* first = nullptr;
  for (const auto& [variable, node] : products) {
    if (variable != 0 && added_first.contains(variable) &&
        (first == nullptr || node->span.begin < first->span.begin))
      first = node;
  }
  return first;
}

std::optional<LateSum> find_late_sum(const Unit& unit, const Instance& instance, const Node& variable,
                                     const Node& product) {
  const Node& function = *instance.function;
  const auto reads = accesses_to(function, variable.id, true);
  if (reads.size() != 1) return std::nullopt;
  const Node& name = *reads.front();
  const Node* sum = nullptr;
  const Node* loop = nullptr;  // This is the outermost one that has the sum and not the product.
  bool passes_a_stop = false;
  function.walk([&](const Node& node) {
    const bool has_name = node.span.contains(name.span.begin);
    const auto is_name = [&](const Node& side) { return &without_sign(side) == &name; };
    if (node.inner.size() == 2 && node.is_operator({"+", "-", "+=", "-="}) &&
        std::ranges::any_of(node.inner, is_name))
      sum = &node;
    if (node.span.begin < product.span.end || node.span.begin > name.span.begin) return true;
    if (has_name && node.is_loop() && loop == nullptr) loop = &node;
    passes_a_stop |= !has_name && loop == nullptr && instance.costs->entered.contains(&node);
    return true;
  });
  if (sum == nullptr || (!passes_a_stop && !instance.costs->entered.contains(loop))) return std::nullopt;
  const Node& other = sum->inner[&without_sign(sum->inner[0]) == &name ? 1 : 0];
  // A product in the sum's own expression is fused first, and a change of type is never fused.
  if (without_sign(other).is_operator({"*"}) || sum->has([](const Node& node) {
        return node.is_cast("FloatingCast") && node.bare().kind == "DeclRefExpr";
      }))
    return std::nullopt;
  const auto is_invariant = [&](const Node& read) {
    const Node* declared = unit.declaration(read.target);
    return declared != nullptr && !loop->span.contains(declared->name_at) &&
           accesses_to(*loop, read.target, false).empty();
  };
  if (loop != nullptr && !has_only(other, is_invariant)) return std::nullopt;
  return LateSum{&name, !passes_a_stop || frees_a_register(unit, function, product, *sum)};
}

}  // namespace stint::suspend
