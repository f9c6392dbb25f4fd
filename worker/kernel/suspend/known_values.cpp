#include "worker/kernel/suspend/known_values.hpp"

#include <charconv>
#include <utility>

namespace stint::suspend {
namespace {

std::optional<std::int64_t> combined(std::string_view how, std::int64_t left, std::int64_t right) {
  constexpr std::int64_t largest = std::int64_t{1} << 31;
  if (std::abs(left) > largest || std::abs(right) > largest) return std::nullopt;
  if (how == "+") return left + right;
  if (how == "-") return left - right;
  if (how == "*") return left * right;
  if (how == "/" && right != 0) return left / right;
  if (how == "%" && right != 0) return left % right;
  if (left < 0 || right < 0 || right > 30) return std::nullopt;
  if (how == "<<") return left << right;
  if (how == ">>") return left >> right;
  return std::nullopt;
}

// Returns whether the node has a type of whole numbers, and that type holds the value.
bool fits_type(const Node& node, std::int64_t value) {
  const auto type = node.plain_type.empty() ? node.type : node.plain_type;
  const bool is_enum = type.find("enum ") != std::string_view::npos;
  if (value < 0 && (is_enum || type.find("unsigned ") != std::string_view::npos)) return false;
  if (type.ends_with("long")) return true;
  if (type.ends_with("int") || is_enum) return std::in_range<std::int32_t>(value);
  if (type.ends_with("short")) return std::in_range<std::int16_t>(value);
  if (type.ends_with("unsigned char")) return std::in_range<std::uint8_t>(value);
  if (type.ends_with("char")) return std::in_range<std::int8_t>(value);
  return type.ends_with("ool") && (value == 0 || value == 1);
}

std::optional<std::int64_t> value_of_name(const Unit& unit, const Node& name, const FunctionCosts& within) {
  const Node* declared = unit.declaration(name.target);
  if (declared == nullptr) return std::nullopt;
  if (declared->kind == "EnumConstantDecl" && !declared->inner.empty())
    return known_value(unit, declared->inner[0], within);
  if (unit.usage(*declared).writes > 0 || unit.usage(*declared).is_addressed) return std::nullopt;
  if (within.arguments.contains(declared)) return within.arguments.at(declared);
  // An initializer may name its own variable.
  const Node* initializer = declared->initializer();
  if (initializer == nullptr || initializer->span.contains(name.span.begin)) return std::nullopt;
  return known_value(unit, *initializer, within);
}

std::optional<std::int64_t> unbounded_value(const Unit& unit, const Node& node, const FunctionCosts& within) {
  if (node.kind == "IntegerLiteral") {
    std::int64_t value = 0;
    const auto read = std::from_chars(node.detail.data(), node.detail.data() + node.detail.size(), value);
    return read.ec == std::errc() ? std::optional(value) : std::nullopt;
  }
  if (node.is({"ParenExpr", "ImplicitCastExpr", "ConstantExpr", "CStyleCastExpr"}))
    return known_value(unit, node.inner.back(), within);
  if (node.kind == "BinaryOperator" || node.is_operator({"-"})) {
    const auto left = node.inner.size() == 2 ? known_value(unit, node.inner[0], within) : 0;
    const auto right = left ? known_value(unit, node.inner.back(), within) : std::nullopt;
    return right ? combined(node.detail, *left, *right) : std::nullopt;
  }
  return node.kind == "DeclRefExpr" ? value_of_name(unit, node, within) : std::nullopt;
}

}  // namespace

std::optional<std::int64_t> known_value(const Unit& unit, const Node& node, const FunctionCosts& within) {
  const auto value = unbounded_value(unit, node, within);
  return value && fits_type(node, *value) ? value : std::nullopt;
}

}  // namespace stint::suspend
