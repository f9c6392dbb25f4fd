#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/element_type.hpp"

namespace stint {

// Element (r, c) of a tile on the device is at r * row + c * col.
struct Strides {
  std::uint64_t row = 0;
  std::uint64_t col = 1;
};

// Holds the values that an expression may use and that change during a run.
struct Variables {
  std::uint64_t step_index = 0;
  std::uint64_t step_total = 0;
  std::uint64_t step_batch = 1;
  std::uint64_t repeat_index = 0;
  std::uint64_t tile_rows = 0;
  std::uint64_t tile_first = 0;
  const std::byte* table_row = nullptr;  // this step's cells, 8 bytes each
  std::span<const ElementType> column_types;
  std::span<const Strides> strides;         // by buffer
  std::span<const BufferElement> elements;  // These are as they were when the stage started.
};

// An expression is a number in a job file. Params and shapes have been replaced by their values, so the only
// names left are Variables. Every fault is a bad-input error that starts with `origin`.
struct Expression {
  // clang-format off
  enum class Op {
    constant,
    step_index, step_total, step_batch, repeat_index, tile_rows, tile_first,
    column, row_stride, col_stride,  // `left` is the column's or the buffer's number
    negate, logical_not,
    element,  // `left` is the index, and `value` is the buffer's number
    add, subtract, multiply, divide, remainder, min, max, round_up,
    less, less_equal, greater, greater_equal, equal, not_equal, logical_and, logical_or,
  };
  // clang-format on

  struct Node {
    Op op = Op::constant;
    std::uint32_t left = 0;  // The operands are earlier nodes.
    std::uint32_t right = 0;
    Number value;

    bool operator==(const Node&) const = default;
    [[nodiscard]] std::size_t buffer() const {
      return static_cast<std::size_t>(std::get<std::int64_t>(value));
    }
  };

  std::vector<Node> nodes{Node{}};  // The last node is the root.
  std::string text = "0";
  std::string origin;  // "heat.toml:14"

  static Expression constant(const Number& value, std::string origin = {});
  static Expression variable(Op op, std::size_t number = 0);

  [[nodiscard]] bool is_constant() const { return nodes.back().op == Op::constant; }
  [[nodiscard]] bool uses(Op op, std::optional<std::size_t> number = {}) const;

  [[nodiscard]] Number evaluate(const Variables& variables = {}) const;
  [[nodiscard]] Number evaluate_node(std::size_t index, const Variables& variables) const;
  [[nodiscard]] bool is_true(const Variables& variables) const { return as_double(evaluate(variables)) != 0; }
  // Evaluates an extent or a count, which must be a whole number that is not negative.
  [[nodiscard]] std::uint64_t count(const Variables& variables = {}, std::string_view what = "it") const;
  // Writes the value as one element of `type`; `what` names its receiver in the error if it does not fit.
  void store(ElementType type, const Variables& variables, std::byte* to, std::string_view what) const;
};

bool any_uses(std::span<const Expression> expressions, Expression::Op op,
              std::optional<std::size_t> number = {});

constexpr std::size_t most_expression_depth = 64;  // This limits how deeply parentheses and signs may nest.
// This limits an expression's size once the params that it uses are written out.
constexpr std::size_t most_expression_nodes = 2048;

// Gives what a name stands for, or throws.
using NameLookup = std::function<Expression(std::string_view name)>;
struct IndexedBuffer {
  std::size_t number = 0;
  std::uint64_t elements = 0;
};
// Gives the buffer that NAME[i] indexes, or throws.
using IndexLookup = std::function<IndexedBuffer(std::string_view name)>;
Expression parse_expression(std::string_view text, const std::string& origin, const NameLookup& lookup,
                            const IndexLookup& indexed = {});

// Returns a value as an index, if it is a whole number that is not negative.
std::optional<std::uint64_t> as_index(const Number& value);

}  // namespace stint
