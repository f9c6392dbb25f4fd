#include "worker/kernel/suspend/costs.hpp"

#include <cmath>

#include "worker/kernel/suspend/known_values.hpp"

namespace stint::suspend {
namespace {

// A loop that costs no more than this in all is left alone. One that asks to be unrolled may cost more, since
// its arrays stay in registers only while its indices are constants.
constexpr double short_loop_cost = 20'000;
constexpr double unrolled_loop_cost = 200'000;

constexpr double memory_cost = 12;
constexpr double division_cost = 8;
constexpr double meeting_cost = 40;

double cost_of_builtin(std::string_view name) {
  if (name == "printf") return 5000;
  if (name.starts_with("atom") || name.find("_image") != std::string_view::npos) return 50;
  for (const std::string_view cheap :
       {"as_", "convert_", "get_", "native_", "mad", "mul", "fma", "fmin", "min", "max", "abs", "fabs",
        "rotate", "select", "bitselect", "clamp"}) {
    if (name.starts_with(cheap)) return 2;
  }
  return 20;
}

double own_cost(const Node& node) {
  const bool is_in_memory = node.is_lvalue && node.kind != "ParenExpr" &&
                            node.type.find('*') == std::string_view::npos &&
                            node.type.find("__global") != std::string_view::npos;
  if (is_in_memory) return memory_cost;
  if (node.is_operator({"/", "%", "/=", "%="})) return division_cost;
  return node.kind.ends_with("Operator") || node.kind == "GCCAsmStmt" ? 1 : 0;
}

void add_to(FunctionCosts::Measure& sum, const FunctionCosts::Measure& part) {
  sum.cost += part.cost;
  sum.has_long_loop |= part.has_long_loop;
  sum.has_meeting |= part.has_meeting;
  sum.has_label |= part.has_label;
  sum.has_case |= part.has_case;
}

int writes_in(const Node* node, std::uint64_t variable) {
  int writes = 0;
  if (node == nullptr) return writes;
  for_each_access(*node, [&](const Node& name, Access access) {
    writes += name.target == variable && access != Access::read ? 1 : 0;
  });
  return writes;
}

// Returns the operator that writes the variable, if the expression is that or a list with it in.
const Node* writer_in(const Node* expression, std::uint64_t variable) {
  if (expression == nullptr) return nullptr;
  const Node& bare = expression->bare();
  if (bare.is_operator({","})) {
    const Node* first = writer_in(&bare.inner[0], variable);
    return first != nullptr ? first : writer_in(&bare.inner[1], variable);
  }
  const bool writes = bare.kind == "CompoundAssignOperator" || bare.is_operator({"=", "++", "--"});
  return writes && bare.inner[0].bare().target == variable ? &bare : nullptr;
}

}  // namespace

const FunctionCosts& Costs::of(const Node& function, const Arguments& arguments) {
  const auto [entry, is_new] = known_.try_emplace({&function, arguments});
  FunctionCosts& costs = entry->second;
  if (!is_new) return costs;
  costs.arguments = arguments;
  Walk walk{costs};
  costs.whole = measure(*function.child("CompoundStmt"), walk);
  return costs;
}

Costs::Measure Costs::measure(const Node& node, Walk& walk) {
  if (node.kind == "UnaryExprOrTypeTraitExpr") return {};
  if (node.kind == "LabelStmt") walk.passed_labels.insert(node.target);
  if (node.kind == "AttributedStmt") walk.is_unrolled = node.inner.back().is_loop();
  Measure sum{.cost = own_cost(node),
              .has_long_loop = node.kind == "GotoStmt" && walk.passed_labels.contains(node.target),
              .has_label = node.kind == "LabelStmt",
              .has_case = node.is({"CaseStmt", "DefaultStmt"})};
  if (node.is_loop()) {
    sum = measure_loop(node, walk);
  } else {
    for (const Node& child : node.inner) add_to(sum, measure(child, walk));
  }
  if (node.kind == "CallExpr") add_to(sum, measure_call(node, walk));
  if (node.kind == "SwitchStmt") sum.has_case = false;
  // Only a statement's text is searched for jumps, so an expression with one is taken apart.
  if (node.kind == "StmtExpr" && node.has(std::mem_fn(&Node::is_jump))) sum.has_label = true;
  if (sum.is_entered()) walk.costs.entered.insert(&node);
  return sum;
}

Costs::Measure Costs::measure_loop(const Node& loop, Walk& walk) {
  const double most = std::exchange(walk.is_unrolled, false) ? unrolled_loop_cost : short_loop_cost;
  const LoopParts parts(loop);
  Measure sum = parts.start == nullptr ? Measure{} : measure(*parts.start, walk);
  Measure round{.cost = 1};
  for (const Node& child : loop.inner) {
    if (&child != parts.start) add_to(round, measure(child, walk));
  }
  const auto rounds = rounds_of(loop, walk.costs);
  const bool is_short = rounds && *rounds * round.cost <= most;
  round.has_long_loop |= !is_short;
  if (round.is_entered() || sum.is_entered()) walk.costs.rounds[&loop] = round.cost;
  round.cost *= round.is_entered() ? 0 : *rounds;
  add_to(sum, round);
  return sum;
}

Costs::Measure Costs::measure_call(const Node& call, Walk& walk) {
  const Node* function = unit_.callee(call);
  if (function == nullptr) {
    const Builtin builtin = unit_.builtin(call);
    const bool meets = builtin != Builtin::plain && builtin != Builtin::work_item;
    return {.cost = meets ? meeting_cost : cost_of_builtin(call.inner[0].bare().name), .has_meeting = meets};
  }
  Arguments arguments;
  const auto parameters = has_loops(*function) ? function->parameters() : std::vector<const Node*>();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (const auto value = known_value(unit_, call.inner[i + 1], walk.costs))
      arguments[parameters[i]] = *value;
  }
  const FunctionCosts& called = of(*function, arguments);
  if (called.whole.may_stop()) walk.costs.calls[&call] = &called;
  return {called.whole.cost, called.whole.has_long_loop, called.whole.has_meeting};
}

bool Costs::has_loops(const Node& function) {
  if (const auto found = has_loops_.find(&function); found != has_loops_.end()) return found->second;
  const bool has = function.has([this](const Node& node) {
    const Node* called = node.kind == "CallExpr" ? unit_.callee(node) : nullptr;
    return node.kind == "ForStmt" || (called != nullptr && has_loops(*called));
  });
  return has_loops_[&function] = has;
}

bool Costs::is_invariant(const Node& bound, const Node& loop) const {
  const LoopParts parts(loop);
  return !bound.has([&](const Node& node) {
    if (node.kind == "CallExpr") return unit_.builtin(node) != Builtin::work_item;
    if (node.kind != "DeclRefExpr") {
      const bool is_part = node.is({"ParenExpr", "MemberExpr"}) && node.inner[0].is_lvalue;
      return node.kind == "StmtExpr" || (node.is_lvalue && !is_part && !node.is_qualified("__constant"));
    }
    const Node* declared = unit_.declaration(node.target);
    if (declared == nullptr || !unit_.is_in_function(*declared) || declared->kind == "EnumConstantDecl")
      return false;
    return !unit_.is_unaliased(*declared) || writes_in(parts.test, node.target) +
                                                     writes_in(parts.step, node.target) +
                                                     writes_in(parts.body, node.target) >
                                                 0;
  });
}

std::optional<LoopCounter> Costs::counter_of(const Node& loop, const FunctionCosts& within) const {
  const LoopParts parts(loop);
  if (loop.kind == "DoStmt" || parts.test == nullptr) return std::nullopt;
  const Node& test = parts.test->bare();
  if (!test.is_operator({"<", "<=", ">", ">=", "!="}) || test.inner[0].bare().kind != "DeclRefExpr")
    return std::nullopt;
  const auto id = test.inner[0].bare().target;
  const Node* variable = unit_.declaration(id);
  const Node* writer = writer_in(parts.step, id);
  // The body may count too, if each round comes to that statement.
  if (writer == nullptr && parts.body->kind == "CompoundStmt" && !parts.body->has([](const Node& node) {
        return node.is({"ContinueStmt", "LabelStmt"});
      })) {
    for (const Node& statement : parts.body->inner)
      writer = writer != nullptr ? writer : writer_in(&statement, id);
  }
  if (variable == nullptr || writer == nullptr || !writer->is_operator({"++", "--", "+=", "-="}) ||
      !unit_.is_unaliased(*variable) || writes_in(parts.step, id) + writes_in(parts.body, id) != 1 ||
      !is_invariant(test.inner[1], loop))
    return std::nullopt;

  // A narrow counter may wrap around before its bound, and so may one without a sign on its way down.
  const auto plain = [](const Node& node) { return node.plain_type.empty() ? node.type : node.plain_type; };
  const auto is_wide_integer = [&](const Node& node) {
    return plain(node).ends_with("int") || plain(node).ends_with("long");
  };
  const auto size = writer->inner.size() == 1 ? 1 : known_value(unit_, writer->inner[1], within);
  constexpr std::int64_t largest_step = 1 << 16;
  const bool rises = writer->detail[0] == '+';
  if (!is_wide_integer(*variable) || !is_wide_integer(test.inner[0]) || !size || *size < 1 ||
      *size > largest_step || (test.detail == "!=" ? *size != 1 : rises != (test.detail[0] == '<')))
    return std::nullopt;
  // One that wraps around sooner than its bound's type would step over that bound.
  if (test.detail == "!=" && plain(*variable).ends_with("unsigned int") &&
      plain(test.inner[0]).ends_with("long"))
    return std::nullopt;
  if (!rises && plain(test.inner[0]).starts_with("unsigned") && (test.detail == ">=" || *size > 1))
    return std::nullopt;
  return LoopCounter{variable, &test, rises ? *size : -*size};
}

std::optional<double> Costs::rounds_of(const Node& loop, const FunctionCosts& within) const {
  const LoopParts parts(loop);
  if (parts.test != nullptr && known_value(unit_, *parts.test, within) == 0)
    return 1;  // as in `do { } while (0)`
  const auto counter = counter_of(loop, within);
  if (!counter || parts.start == nullptr || counter->test->detail == "!=") return std::nullopt;
  const Node* writer = writer_in(parts.start, counter->variable->id);
  const Node* first = parts.start->span.contains(counter->variable->name_at)
                          ? counter->variable->initializer()
                      : writer != nullptr && writer->detail == "=" ? &writer->inner[1]
                                                                   : nullptr;
  const auto from = first == nullptr ? std::nullopt : known_value(unit_, *first, within);
  const auto to = known_value(unit_, counter->test->inner[1], within);
  // A negative number may be a large one to the test.
  if (!from || !to || (std::min(*from, *to) < 0 && types_.of(counter->test->inner[0]).name != "int"))
    return std::nullopt;
  return std::max(0.0, (static_cast<double>(*to) - static_cast<double>(*from)) /
                           static_cast<double>(counter->step)) +
         1;
}

}  // namespace stint::suspend
