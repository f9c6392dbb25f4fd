#include "worker/kernel/suspend/fixed_values.hpp"

#include "worker/kernel/suspend/known_values.hpp"

namespace stint::suspend {
namespace {

bool has_side_effect(const Node& node) {
  return node.is({"CompoundAssignOperator", "StmtExpr", "AtomicExpr"}) || node.is_operator({"=", "++", "--"});
}

// Returns the variable or literal that a place lies in, or else the node that follows a pointer.
const Node& whole_of(const Node& place) {
  if (place.inner.empty() || place.kind == "CompoundLiteralExpr") return place;
  const Node& first = place.inner.front();
  if (place.kind == "ArraySubscriptExpr" && first.is_cast("ArrayToPointerDecay"))
    return whole_of(first.inner.front());
  return first.is_lvalue ? whole_of(first) : place;
}

bool is_pure_call(const Unit& unit, const Node& call) {
  const auto name = call.inner.front().bare().name;
  if (unit.builtin(call) == Builtin::work_item) return true;
  const auto may_reach_memory = [](const Node& argument) {
    const auto type = argument.plain_type.empty() ? argument.type : argument.plain_type;
    return type.find('*') != std::string_view::npos || type.find("image") != std::string_view::npos;
  };
  return unit.callee(call) == nullptr && unit.builtin(call) == Builtin::plain && call.inner.size() > 1 &&
         !name.starts_with("__") && std::none_of(call.inner.begin() + 1, call.inner.end(), may_reach_memory);
}

// A division of integers may trap where the source had a test before it.
bool may_trap(const Unit& unit, const Node& node, const Instance& instance) {
  if (!node.is_operator({"/", "%"})) return false;
  const auto type = node.plain_type.empty() ? node.type : node.plain_type;
  const Node& divisor = node.inner[1].bare();
  return !type.starts_with("float") && !type.starts_with("double") &&
         (divisor.kind != "IntegerLiteral" || divisor.detail == "0") &&
         known_value(unit, node.inner[1], *instance.costs).value_or(0) <= 0;
}

}  // namespace

bool has_fixed_value(const Unit& unit, const FlatKernel& kernel, const Node& expression,
                     const Instance& instance) {
  const auto is_fixed = [&](const Node& part) { return has_fixed_value(unit, kernel, part, instance); };
  if (instance.replaced.contains(&expression) || has_side_effect(expression) ||
      may_trap(unit, expression, instance))
    return false;
  if (expression.kind == "DeclRefExpr") {
    const Node* declared = unit.declaration(expression.target);
    return declared == nullptr || declared->kind == "EnumConstantDecl" || !unit.is_in_function(*declared) ||
           instance.variables.contains(declared);
  }
  if (expression.kind == "UnaryExprOrTypeTraitExpr") return true;
  if (expression.kind == "CallExpr" && !is_pure_call(unit, expression)) return false;
  if (expression.is_cast("LValueToRValue")) {
    const Node& place = expression.inner.front();
    const Node& whole = whole_of(place);
    if (whole.kind == "CompoundLiteralExpr") return is_fixed(whole.inner.front());
    // An index may lie out of bounds where the source had a test before it.
    const auto has_open_index = [](const Node& node) {
      return node.kind == "ArraySubscriptExpr" && node.inner[1].bare().kind != "IntegerLiteral";
    };
    const Node* declared = whole.kind == "DeclRefExpr" ? unit.declaration(whole.target) : nullptr;
    if (declared == nullptr || place.has(has_open_index)) return false;
    if (!unit.is_in_function(*declared)) return true;
    const auto found = instance.variables.find(declared);
    return found != instance.variables.end() && kernel.variables[found->second].is_fixed &&
           kernel.variables[found->second].type.space != "__local";
  }
  // A literal that is not loaded at once has its address taken, so its contents may change.
  return expression.kind != "CompoundLiteralExpr" && std::ranges::all_of(expression.inner, is_fixed);
}

bool is_unaffected_by_calls(const Unit& unit, const Node& expression) {
  return !expression.has([&](const Node& node) {
    if (node.kind == "CallExpr") return !is_pure_call(unit, node);
    if (!node.is_cast("LValueToRValue")) return has_side_effect(node);
    const Node& whole = whole_of(node.inner.front());
    if (whole.kind != "DeclRefExpr") return whole.kind != "CompoundLiteralExpr";
    const Node* declared = unit.declaration(whole.target);
    return declared != nullptr && unit.is_in_function(*declared) && !unit.is_unaliased(*declared);
  });
}

}  // namespace stint::suspend
