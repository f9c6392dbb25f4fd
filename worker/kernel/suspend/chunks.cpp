#include "worker/kernel/suspend/chunks.hpp"

#include <fmt/format.h>

#include <bit>

namespace stint::suspend {
namespace {

// A chunk has a power of two of rounds, so that a compiler's unrolled rounds fill it.
unsigned rounds_in_chunk(double round_cost) {
  constexpr double chunk_cost = 16'384;
  constexpr double tight_cost = 12;
  return std::bit_floor(static_cast<unsigned>(
      std::clamp(chunk_cost / round_cost, 1.0, round_cost <= tight_cost ? 1024.0 : 256.0)));
}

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

}  // namespace

// The rounds are counted from 0, as the original's mostly are. LLVM then runs those that are left over from
// unrolling last, as it did before. The loop's own test decides in the end, so a counter may wrap around.
std::string counted_chunk(const LoopText& loop, double round_cost, const LoopCounter& counter,
                          const std::string& type, const std::string& count, const std::string& bound) {
  using fmt::literals::operator""_a;
  const auto how = counter.test->detail;
  return fmt::format(
      "const {type} stint_first = {count}, stint_bound = ({bound});\n"
      "const ulong stint_more = (STINT_DISTANCE({ends}) - {strict}) / {size};\n"
      "const int stint_most = !(stint_first {how} stint_bound) ? 0 : stint_more < {rounds} ? (int)stint_more "
      "+ 1 : {rounds};\n"
      "int stint_rounds = 0;\n{hint}\nfor (; stint_rounds != stint_most; {step}, ++stint_rounds)\n{body}\n"
      "{charge} if (stint_rounds != stint_most || !({test}))",
      "type"_a = type, "count"_a = count, "bound"_a = bound, "how"_a = how, "size"_a = std::abs(counter.step),
      "ends"_a = counter.step > 0 ? "stint_first, stint_bound" : "stint_bound, stint_first",
      "strict"_a = is_among(how, {"<=", ">="}) ? 0 : 1, "rounds"_a = rounds_in_chunk(round_cost),
      "hint"_a = loop.hint, "step"_a = loop.step, "body"_a = loop.body, "charge"_a = loop.charge,
      "test"_a = loop.test);
}

// Its count is a constant, which a hint would have unrolled in full.
std::string open_chunk(const LoopText& loop, double round_cost, bool tests_last) {
  const auto rounds = rounds_in_chunk(round_cost);
  const auto own =
      tests_last ? fmt::format("do\n{}\nwhile (({}) && ++stint_rounds != {});", loop.body, loop.test, rounds)
                 : fmt::format("for (; stint_rounds != {} && ({}); {}, ++stint_rounds)\n{}", rounds,
                               loop.test, loop.step, loop.body);
  return fmt::format("int stint_rounds = 0; {}\n{} if (stint_rounds != {})", own, loop.charge, rounds);
}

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

}  // namespace stint::suspend
