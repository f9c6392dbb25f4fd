#include "worker/kernel/suspend/pointers.hpp"

#include <fmt/format.h>

namespace stint::suspend {

Pointers::Pointers(const Unit& unit, const Types& types, const FlatKernel& kernel)
    : unit_(unit), types_(types), kernel_(kernel) {
  for (std::size_t i = 0; i < kernel.variables.size(); ++i)
    variables_[{kernel.variables[i].origin, kernel.variables[i].instance}] = i;
  const Instance* own = &kernel.instances.front();
  for (const Node* parameter : unit.kernel().parameters()) {
    if (types.of(*parameter).kind == Type::Kind::pointer) add({parameter, own}, {{parameter, own, true}});
  }
  function_ = &unit.kernel();
  do {
    has_changed_ = false;
    visited_.clear();
    visit(*function_->child("CompoundStmt"), own);
  } while (has_changed_ || !std::exchange(is_settled_, true));
}

void Pointers::add(const Object& object, const Objects& value) {
  if (value.empty()) return;
  Objects& contents = contents_[object];
  for (const Object& target : value) has_changed_ |= contents.insert(target).second;
}

Pointers::Objects Pointers::visit(const Node& node, const Instance* in) {
  Objects result;
  if (node.kind == "UnaryExprOrTypeTraitExpr") return result;
  if (node.kind == "DeclRefExpr") {
    const Node* declared = unit_.declaration(node.target);
    if (declared == nullptr || !declared->is({"VarDecl", "ParmVarDecl"})) return result;
    if (unit_.is_in_function(*declared)) return {{declared, in}};
    if (declared->has_initializer && has_pointers(*declared) && visited_.insert(declared).second)
      visit(*declared, nullptr);
    return {{declared}};
  }
  if (node.kind == "CallExpr") {
    result = visit_call(node, in);
  } else if (node.kind.ends_with("Operator")) {
    result = visit_operator(node, in);
  } else {
    // A block has the value of its last statement.
    for (const Node& child : node.inner) {
      if (node.kind == "CompoundStmt") result.clear();
      result.merge(visit(child, in));
    }
  }
  if (node.is({"VarDecl", "CompoundLiteralExpr"})) store(node, {{&node, in}}, result);
  if (node.kind == "CompoundLiteralExpr") return {{&node, in}};
  // A string that fills an array gives it no address.
  if ((node.is_cast("ArrayToPointerDecay") || node.is_operator({"&"})) &&
      node.inner[0].bare().is({"StringLiteral", "PredefinedExpr"}))
    return {{&node.inner[0], in}};
  if (node.kind == "ReturnStmt") add({function_, in}, result);
  if (node.is_cast("LValueToRValue")) result = load(node, result);
  if (node.is_cast("PointerToBoolean") || node.is_cast("IntegralToBoolean")) result.clear();
  if (node.is_cast("BitCast")) share_contents(result);
  if (is_settled_) check_origin(node, result);
  if (node.is({"ArraySubscriptExpr", "MemberExpr"}) && !result.empty()) {
    result.insert(Object{});
    if (!node.is_lvalue && !has_pointers(node)) result.clear();
  }
  if (in != nullptr && !result.empty() && !node.kind.ends_with("Decl") && variables_.contains({&node, in}))
    add({&node, in}, result);
  return result;
}

// Objects that are seen through another type may be copied byte by byte, so each may get the others'
// pointers.
void Pointers::share_contents(const Objects& places) {
  for (const Object& place : places) {
    if (place.node == nullptr || place.is_argument || !has_pointers(*place.node)) continue;
    for (const Object& target : contents_[place]) has_changed_ |= shared_.insert(target).second;
    add(place, shared_);
  }
}

// A pointer that leads to nothing known could only be restored as null.
void Pointers::check_origin(const Node& node, const Objects& value) const {
  const auto is_pointer_place = [this](const Node& operand) {
    return operand.is_lvalue && has_pointers(operand);
  };
  if (node.kind == "GCCAsmStmt" && std::ranges::any_of(node.inner, is_pointer_place))
    unit_.refuse(node, "a pointer that assembly makes");
  if (!node.is_cast("IntegralToPointer") || node.inner.back().bare().detail == "0") return;
  const auto space = types_.of(node).inner->space;
  const auto lies_there = [&](const Object& target) {
    if (target.node == nullptr) return false;
    const Type type = types_.of(*target.node);
    const auto& own = target.is_argument ? type.inner->space : type.space;
    return space == "__generic" ? own != "__constant" : own == space;
  };
  if (std::ranges::none_of(value, lies_there)) unit_.refuse(node, "a pointer that is made from a number");
}

Pointers::Objects Pointers::visit_operator(const Node& node, const Instance* in) {
  std::vector<Objects> sides;
  sides.reserve(node.inner.size());
  for (const Node& child : node.inner) sides.push_back(visit(child, in));
  if (node.is_operator({"="})) store(node, sides[0], sides[1]);
  if (node.is_operator({"=", ","})) return sides[1];
  if (node.kind == "CompoundAssignOperator" || node.is_operator({"++", "--"})) {
    Objects value = load(node, sides[0]);
    if (sides.size() > 1) value.merge(sides[1]);
    if (!value.empty()) value.insert(Object{});
    store(node, sides[0], value);
    return value;
  }
  if (sides.size() == 1) return node.detail == "!" ? Objects{} : sides[0];
  // Of an address, these leave only what is the same in every worker.
  const Node& right = node.inner[1].bare();
  const bool tests_alignment =
      node.is_operator({"&", "%"}) && right.kind == "IntegerLiteral" && right.detail.size() <= 3;
  if (tests_alignment || node.is_operator({"<", "<=", ">", ">=", "==", "!=", "&&", "||"}) ||
      (node.detail == "-" && !sides[0].empty() && !sides[1].empty() && !has_pointers(node)))
    return {};
  Objects result;
  for (std::size_t i = node.kind == "ConditionalOperator" ? 1 : 0; i < sides.size(); ++i)
    result.merge(sides[i]);
  if (node.kind == "BinaryOperator" && !result.empty()) result.insert(Object{});
  return result;
}

Pointers::Objects Pointers::visit_call(const Node& call, const Instance* in) {
  const Node* function = unit_.callee(call);
  const Instance* callee = in != nullptr && in->calls.contains(&call) ? in->calls.at(&call) : nullptr;
  const auto parameters = function == nullptr ? std::vector<const Node*>() : function->parameters();
  Objects given;
  for (std::size_t i = 1; i < call.inner.size(); ++i) {
    Objects value = visit(call.inner[i], in);
    if (function != nullptr) add({parameters[i - 1], callee}, value);
    given.merge(value);
  }
  if (function == nullptr) {
    const auto name = call.inner[0].bare().name;
    if (name.starts_with("__builtin_mem") && given.size() > 1 && !load(call, given).empty())
      unit_.refuse(call, fmt::format("{} of something with a pointer in it", name));
    return !given.empty() && has_pointers(call) ? given : Objects{};
  }
  if (callee != nullptr || visited_.insert(function).second) {
    const Node* caller = std::exchange(function_, function);
    visit(*function->child("CompoundStmt"), callee);
    function_ = caller;
  }
  const auto results = contents_.find({function, callee});
  return results == contents_.end() ? Objects{} : results->second;
}

// A struct has one set for all of its pointers, which its numbers must not get.
Pointers::Objects Pointers::load(const Node& node, const Objects& places) {
  Objects value;
  for (const Object& place : places) {
    const auto found = contents_.find(place);
    if (found != contents_.end() && (has_pointers(node) || !has_pointers(*place.node)))
      value.insert(found->second.begin(), found->second.end());
    if (place.is_argument && node.is_cast("LValueToRValue") && has_pointers(node))
      unit_.refuse(node, "a pointer that is read from a buffer");
  }
  return value;
}

void Pointers::store(const Node& node, const Objects& places, const Objects& value) {
  if (value.empty()) return;
  for (const Object& place : places) {
    if (place.node == nullptr) continue;
    const Type type = types_.of(*place.node);
    if (place.is_argument || type.space == "__local")
      unit_.refuse(node, "an address that is stored outside private memory");
    if (types_.has_pointers(type) && !has_pointers(node))
      unit_.refuse(node, "an address that is kept as a number");
    add(place, value);
  }
}

const Pointers::Objects& Pointers::contents_of(const Variable& variable) const {
  static const Objects none;
  const auto found = contents_.find({variable.origin, variable.instance});
  return found == contents_.end() ? none : found->second;
}

VariableSet Pointers::pointed_to() const {
  VariableSet found;
  for (const Variable& variable : kernel_.variables) {
    for (const Object& target : contents_of(variable)) {
      if (const auto known = variables_.find(target); known != variables_.end()) found.insert(known->second);
    }
  }
  return found;
}

Pointers::Targets Pointers::targets_of(const Variable& variable) const {
  Targets targets;
  const auto parameters = unit_.kernel().parameters();
  for (const Object& target : contents_of(variable)) {
    if (!types_.has_pointers(variable.type))
      unit_.refuse(*variable.origin, "an address that is kept as a number");
    if (target.node == nullptr) {
      targets.may_have_moved = true;
    } else if (target.is_argument) {
      targets.arguments.push_back(
          static_cast<std::size_t>(std::ranges::find(parameters, target.node) - parameters.begin()));
    } else if (!target.node->kind.ends_with("Decl")) {
      unit_.refuse(*target.node, "a literal whose address is kept through a loop");
    } else if (variables_.contains(target)) {
      targets.variables.push_back(variables_.at(target));
    } else if (!unit_.is_in_function(*target.node)) {
      targets.constants.push_back(target.node);
    } else if (types_.of(*target.node).space != "__private") {
      // Any other variable has ended its life before the next site.
      unit_.refuse(*target.node, "a helper's own constant, whose address is kept through a loop");
    }
  }
  // The same source must give the same text, so that a driver finds it in its cache.
  std::ranges::sort(targets.variables);
  std::ranges::sort(targets.arguments);
  std::ranges::sort(targets.constants, {}, &Node::name_at);
  return targets;
}

}  // namespace stint::suspend
