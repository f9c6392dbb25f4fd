#include "shared/plan/expression.hpp"

#include <algorithm>
#include <boost/safe_numerics/checked_default.hpp>
#include <boost/safe_numerics/checked_integer.hpp>
#include <cmath>
#include <limits>

#include "shared/base/error.hpp"

namespace stint {
namespace {

using Op = Expression::Op;

std::string at_step(const Expression& expression, const Variables& variables) {
  const bool varies =
      expression.uses(Op::step_index) || expression.uses(Op::column) || expression.uses(Op::element);
  return varies ? fmt::format(" at step {}", variables.step_index) : "";
}

class Evaluator {
 public:
  Evaluator(const Expression& expression, const Variables& variables)
      : expression_(expression), variables_(variables) {}

  [[nodiscard]] Number at(std::size_t index) const {
    const auto& node = expression_.nodes[index];
    switch (node.op) {
      case Op::constant: return node.value;
      case Op::step_index: return from_unsigned(variables_.step_index);
      case Op::step_total: return from_unsigned(variables_.step_total);
      case Op::step_batch: return from_unsigned(variables_.step_batch);
      case Op::repeat_index: return from_unsigned(variables_.repeat_index);
      case Op::tile_rows: return from_unsigned(variables_.tile_rows);
      case Op::tile_first: return from_unsigned(variables_.tile_first);
      case Op::column:
        return load_element(variables_.column_types[node.left],
                            variables_.table_row + std::size_t{8} * node.left);
      case Op::row_stride: return from_unsigned(variables_.strides[node.left].row);
      case Op::col_stride: return from_unsigned(variables_.strides[node.left].col);
      case Op::negate: return combine(Op::multiply, std::int64_t{-1}, at(node.left));
      case Op::logical_not: return truth(!holds(node.left));
      case Op::element: return element(node.buffer(), at(node.left));
      case Op::logical_and: return truth(holds(node.left) && holds(node.right));
      case Op::logical_or: return truth(holds(node.left) || holds(node.right));
      default: return combine(node.op, at(node.left), at(node.right));
    }
  }

 private:
  static Number truth(bool value) { return std::int64_t{value ? 1 : 0}; }
  [[nodiscard]] bool holds(std::size_t index) const { return as_double(at(index)) != 0; }

  [[noreturn]] void fault(std::string_view what) const {
    refuse("{}: \"{}\" {}{}.", expression_.origin, expression_.text, what, at_step(expression_, variables_));
  }

  [[nodiscard]] Number element(std::size_t buffer, const Number& index) const {
    for (const BufferElement& read : variables_.elements) {
      if (read.buffer == buffer && read.index == as_index(index)) return read.value();
    }
    fault(fmt::format("has the index {}, which is outside its buffer,", to_text(index)));
  }

  [[nodiscard]] Number combine(Op op, const Number& a, const Number& b) const {
    if (std::holds_alternative<double>(a) || std::holds_alternative<double>(b)) {
      return apply(op, as_double(a), as_double(b));
    }
    if (std::holds_alternative<std::uint64_t>(a) || std::holds_alternative<std::uint64_t>(b)) {
      fault("overflows: a value of 2^63 or more can only stand alone");
    }
    return apply(op, std::get<std::int64_t>(a), std::get<std::int64_t>(b));
  }

  template <typename T>
  [[nodiscard]] Number apply(Op op, T a, T b) const {
    switch (op) {
      case Op::min: return std::min(a, b);
      case Op::max: return std::max(a, b);
      case Op::less: return truth(a < b);
      case Op::less_equal: return truth(a <= b);
      case Op::greater: return truth(a > b);
      case Op::greater_equal: return truth(a >= b);
      case Op::equal: return truth(a == b);
      case Op::not_equal: return truth(a != b);
      case Op::round_up: {
        if (!(b > 0)) fault("rounds up to a multiple that is not positive");
        const T rest = calculate(Op::remainder, a, b);
        return rest > 0 ? calculate(Op::add, a - rest, b) : a - rest;
      }
      default:
        if ((op == Op::divide || op == Op::remainder) && b == 0) fault("divides by zero");
        return calculate(op, a, b);
    }
  }

  [[nodiscard]] std::int64_t calculate(Op op, std::int64_t a, std::int64_t b) const {
    namespace checked = boost::safe_numerics::checked;
    if (op == Op::remainder) return b == -1 ? 0 : a % b;
    const auto result = op == Op::add        ? checked::add<std::int64_t>(a, b)
                        : op == Op::subtract ? checked::subtract<std::int64_t>(a, b)
                        : op == Op::multiply ? checked::multiply<std::int64_t>(a, b)
                                             : checked::divide<std::int64_t>(a, b);
    if (result.exception()) fault("overflows a signed 64-bit integer");
    return static_cast<std::int64_t>(result);
  }

  [[nodiscard]] double calculate(Op op, double a, double b) const {
    const double result = op == Op::add        ? a + b
                          : op == Op::subtract ? a - b
                          : op == Op::multiply ? a * b
                          : op == Op::divide   ? a / b
                                               : std::fmod(a, b);
    if (std::isinf(result) && std::isfinite(a) && std::isfinite(b)) fault("overflows a double");
    return result;
  }

  const Expression& expression_;
  const Variables& variables_;
};

}  // namespace

Expression Expression::constant(const Number& value, std::string origin) {
  return {{{.value = value}}, to_text(value), std::move(origin)};
}

Expression Expression::variable(Op op, std::size_t number) {
  return {{{.op = op, .left = static_cast<std::uint32_t>(number)}}, {}, {}};
}

bool Expression::uses(Op op, std::optional<std::size_t> number) const {
  return std::ranges::any_of(
      nodes, [&](const Node& node) { return node.op == op && (!number || node.left == *number); });
}

bool any_uses(std::span<const Expression> expressions, Op op, std::optional<std::size_t> number) {
  return std::ranges::any_of(expressions, [&](const Expression& one) { return one.uses(op, number); });
}

Number Expression::evaluate(const Variables& variables) const {
  if (is_constant()) return nodes.back().value;
  return Evaluator(*this, variables).at(nodes.size() - 1);
}

Number Expression::evaluate_node(std::size_t index, const Variables& variables) const {
  return Evaluator(*this, variables).at(index);
}

std::optional<std::uint64_t> as_index(const Number& value) {
  std::uint64_t index = 0;
  if (!store_element(ElementType::u64, value, reinterpret_cast<std::byte*>(&index))) return std::nullopt;
  return index;
}

std::uint64_t Expression::count(const Variables& variables, std::string_view what) const {
  const Number value = evaluate(variables);
  if (const auto* whole = std::get_if<std::int64_t>(&value); whole != nullptr && *whole >= 0)
    return static_cast<std::uint64_t>(*whole);
  const auto result = as_index(value);
  if (!result || *result > std::numeric_limits<std::int64_t>::max()) {
    refuse("{}: \"{}\" is {}{}, but {} must be a whole number from 0 to 2^63 - 1.", origin, text,
           to_text(value), at_step(*this, variables), what);
  }
  return *result;
}

void Expression::store(ElementType type, const Variables& variables, std::byte* to,
                       std::string_view what) const {
  const Number value = evaluate(variables);
  const bool fits =
      store_element(type, value, to) && (traits(type).kind != 'f' || std::isinf(as_double(value)) ||
                                         !std::isinf(as_double(load_element(type, to))));
  if (!fits) {
    refuse("{}: '{}' has type {}, which cannot hold {}{}.\nChange the value \"{}\", or the type.", origin,
           what, traits(type).name, to_text(value), at_step(*this, variables), text);
  }
}

}  // namespace stint
