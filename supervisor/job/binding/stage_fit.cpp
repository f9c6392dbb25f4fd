#include "supervisor/job/binding/stage_fit.hpp"

#include <algorithm>
#include <limits>

#include "shared/base/error.hpp"
#include "shared/base/units.hpp"

namespace stint {
namespace {

std::vector<std::uint64_t> whole_values(const std::vector<Expression>& expressions,
                                        const Variables& variables) {
  std::vector<std::uint64_t> values;
  for (const auto& expression : expressions) {
    try {
      values.push_back(expression.count(variables));
    } catch (const Error&) {
      continue;
    }
  }
  return values;
}

// Holds the numbers that a stage gives its kernel. Stint cannot see how a kernel indexes a buffer, so these
// numbers are its only evidence. An expression that has no whole value for the variables is left out.
struct StageCounts {
  StageCounts(const Stage& stage, const Variables& variables)
      : extents(whole_values(stage.global, variables)) {
    if (extents.size() == stage.global.size()) items = element_count(extents);
    groups = items / std::max<std::uint64_t>(1, element_count(whole_values(stage.local, variables)));
    for (const auto& argument : stage.arguments) {
      if (argument.kind == Argument::Kind::scalar)
        std::ranges::copy(whole_values(argument.values, variables), std::back_inserter(arguments));
    }
  }

  std::vector<std::uint64_t> extents;
  std::uint64_t items = 0;   // 0 if an extent was left out
  std::uint64_t groups = 0;  // the same as `items` without `local`
  std::vector<std::uint64_t> arguments;

  // Returns whether `count` is one of the range's extents, or the number of all its items.
  [[nodiscard]] bool in_range(std::uint64_t count) const {
    return items == count || std::ranges::count(extents, count) > 0;
  }
  [[nodiscard]] bool in_arguments(std::uint64_t count) const {
    return std::ranges::count(arguments, count) > 0;
  }
  [[nodiscard]] bool has(std::uint64_t count) const { return in_range(count) || in_arguments(count); }
};

// A tile must not end within a pointee.
bool tiles_hold_whole(const Tiles& tiles, const Buffer& buffer, std::uint64_t pointee_bytes) {
  const auto fits = [&](std::uint64_t rows) { return rows * buffer.row_bytes() % pointee_bytes == 0; };
  return fits(1) ||
         (tiles.size && tiles.rows && fits(std::min(*tiles.size, *tiles.rows)) && fits(*tiles.rows));
}

// Says why the buffer does not fit, or nothing. `shape` is that of the part which is on the device.
std::string pointee_misfit(const Stage& stage, const StageCounts& counts, const ParameterInfo& parameter,
                           const Buffer& buffer, const Shape& shape) {
  const auto element_bytes = traits(buffer.type).bytes;
  const auto elements = element_count(shape);
  const auto bytes = elements * element_bytes;
  const auto pointees = bytes / parameter.bytes;
  const bool flat = shape.size() == 1 || shape.back() == 1;
  const auto row_bytes = flat ? element_bytes : shape.back() * element_bytes;
  auto of_rows = fmt::format("its rows have {} each", count_text(row_bytes, "byte"));

  const bool of_triples = parameter.width == 3;
  if (of_triples && !flat && row_bytes == 3 * traits(*parameter.element).bytes) return of_rows;
  if (bytes % parameter.bytes != 0) return fmt::format("it has {} in all", count_text(bytes, "byte"));
  const bool ragged = row_bytes % parameter.bytes != 0 && parameter.bytes % row_bytes != 0;
  if (ragged && pointees > 1 && counts.in_range(bytes / row_bytes) && !counts.in_range(pointees))
    return of_rows;
  // A stage that counts the pointees knows how many there are, whatever the shape.
  if (pointees == 1 || counts.has(pointees) || row_bytes == parameter.bytes) return "";
  const auto too_few = [&](std::uint64_t wanted) {
    return fmt::format("it holds {} of them where the stage counts {}", pointees, wanted);
  };
  if (of_triples && pointees % 3 == 0 && counts.has(pointees / 3 * 4)) return too_few(pointees / 3 * 4);
  if (row_bytes % parameter.bytes == 0 || counts.in_arguments(elements)) return "";
  if (ragged) return of_rows;
  if (!flat) return counts.in_range(bytes / row_bytes) ? of_rows : "";
  // A flat buffer may be a table whose size is the range's by chance, unless the job derives one from the
  // other.
  const bool item_per_element = std::ranges::any_of(stage.global, [&](const Expression& extent) {
    return extent.text == buffer.name + ".size" ||
           extent.text == (buffer.tiled ? "tile.rows" : buffer.name + ".rows");
  });
  return item_per_element ? too_few(elements) : "";
}

std::string pointee_remedy(const ParameterInfo& parameter) {
  if (!parameter.element) return "Give it a row for each, and mind the struct's padding.";
  const auto& element = traits(*parameter.element);
  if (parameter.width == 3) {
    return fmt::format(
        "A {0}3 takes four {0}s, so rows of three need padding: give it rows of four, or take {0}* and use "
        "vload3.",
        element.name);
  }
  return fmt::format("Give it rows of {} {}s, or a flat shape and a range that counts those.",
                     parameter.bytes / element.bytes, element.name);
}

bool is_given_tile_rows(const Stage& stage) {
  const auto takes_rows = [](const Argument& argument) {
    return argument.kind == Argument::Kind::scalar && any_uses(argument.values, Expression::Op::tile_rows);
  };
  return stage.repeat.uses(Expression::Op::tile_rows) || std::ranges::any_of(stage.arguments, takes_rows);
}

// Returns the tile lengths that the stage must be right for, with a full tile's first. A stage that knows
// where its tile lies can recognise the short last tile, unless the rows come from a stream.
std::vector<std::uint64_t> tile_lengths(const Tiles& tiles, const Stage& stage) {
  if (!tiles.size) return {1, 7};
  if (*tiles.size == 1 || stage.when.uses(Expression::Op::tile_rows)) return {*tiles.size};
  if (!tiles.rows) return {*tiles.size, 1};
  if (*tiles.rows <= *tiles.size) return {*tiles.rows};
  if (*tiles.rows % *tiles.size == 0 || stage.uses(Expression::Op::tile_first)) return {*tiles.size};
  return {*tiles.size, *tiles.rows % *tiles.size};
}

// Returns NaN for a range that is not valid. The run reports that fault if it ever gets there.
double items_per_row(const Stage& stage, Variables variables, std::uint64_t rows, std::uint64_t first = 0) {
  variables.tile_rows = rows;
  variables.tile_first += first;
  try {
    double items = 1;
    for (const auto& extent : stage.global) items *= as_double(extent.evaluate(variables));
    return items / static_cast<double>(rows);
  } catch (const Error&) {
    return std::numeric_limits<double>::quiet_NaN();
  }
}

// This many rows are a multiple of every usual work-group size.
constexpr std::uint64_t round_rows = std::uint64_t{1024} * 9 * 125 * 7;

// Whether a range that follows tile.rows has more items for each row than it has where nothing is rounded.
bool is_rounded_up(const Stage& stage, const Variables& variables, std::uint64_t rows) {
  return items_per_row(stage, variables, rows) >
         1.001 * items_per_row(stage, variables, std::max(round_rows, rows));
}

// Many items may share an element, as in a reduction, so this is no proof of a mistake.
std::string notice_of_many_items(const Stage& stage, const Variables& variables,
                                 std::span<const Buffer* const> tiled) {
  const double items = items_per_row(stage, variables, round_rows);
  const auto is_too_narrow = [&](const Buffer* buffer) {
    return items > 1.001 * static_cast<double>(buffer->cols());
  };
  if (!stage.local.empty() || !std::ranges::all_of(tiled, is_too_narrow)) return "";
  return fmt::format(
      "{}: kernel '{}' has {:.0f} work-items for each row of a tile, and a row of '{}' has {}. Make sure "
      "that it stays within the tile.",
      stage.global.front().origin, stage.kernel, items, tiled.front()->name,
      count_text(tiled.front()->cols(), "element"));
}

// Whether a fixed range is plainly one tile's: an item or a work-group for each row, or for each part of one.
bool is_range_of_tile(const StageCounts& counts, std::uint64_t rows, std::span<const Buffer* const> tiled) {
  if (counts.items <= rows) return true;
  const auto all_rows = tiled.front()->shape.front();
  if (counts.extents.size() > 1 && counts.in_range(rows)) return true;
  const auto group_items = counts.items / std::max<std::uint64_t>(1, counts.groups);
  if (counts.in_range(all_rows) || counts.in_range(round_up(all_rows, group_items))) return false;
  return counts.groups == rows || std::ranges::any_of(tiled, [&](const Buffer* buffer) {
           return counts.items % rows == 0 && buffer->cols() % (counts.items / rows) == 0;
         });
}

}  // namespace

void check_pointees(const Plan& plan, const Stage& stage, const KernelInfo& kernel, Variables variables) {
  // Where Stint chooses the tiles' size, checking one size is enough.
  constexpr std::uint64_t some_rows = 1024;
  if (const auto& tiles = plan.tiles)
    variables.tile_rows = std::min(tiles->size.value_or(some_rows), tiles->rows.value_or(some_rows));
  const StageCounts counts(stage, variables);
  for (std::size_t i = 0; i < stage.arguments.size(); ++i) {
    const ParameterInfo& parameter = kernel.parameters[i];
    if (stage.arguments[i].kind != Argument::Kind::buffer || parameter.bytes == 0) continue;
    const Buffer& buffer = plan.buffers[stage.arguments[i].buffer];
    if (traits(buffer.type).bytes % parameter.bytes == 0) continue;
    Shape shape = buffer.shape;
    if (buffer.tiled) shape.front() = variables.tile_rows;
    const auto misfit = buffer.tiled && !tiles_hold_whole(*plan.tiles, buffer, parameter.bytes)
                            ? fmt::format("a tile may end after any of its rows of {}",
                                          count_text(buffer.row_bytes(), "byte"))
                        : shape.front() == 0 ? ""
                                             : pointee_misfit(stage, counts, parameter, buffer, shape);
    if (misfit.empty()) continue;
    refuse("{}: kernel '{}' takes {} for '{}', in steps of {} bytes. Buffer '{}' does not fit that: {}.\n{}",
           stage.origin, stage.kernel, parameter.type_name, parameter.name, parameter.bytes, buffer.name,
           misfit, pointee_remedy(parameter));
  }
}

std::string check_tile_range(const Plan& plan, const Stage& stage, const Variables& variables) {
  const Tiles& tiles = *plan.tiles;
  std::vector<const Buffer*> tiled;
  for (const auto& argument : stage.arguments) {
    if (argument.kind == Argument::Kind::buffer && plan.buffers[argument.buffer].tiled)
      tiled.push_back(&plan.buffers[argument.buffer]);
  }
  if (tiled.empty() || tiles.rows == 0U || is_given_tile_rows(stage)) return "";
  const auto refuse_range = [&](std::string_view remedy) {
    refuse(
        "{}: kernel '{}' gets one tile of '{}' at a time, and nothing tells it how many rows that has.\n{}",
        stage.global.front().origin, stage.kernel, tiled.front()->name, remedy);
  };

  const auto lengths = tile_lengths(tiles, stage);
  if (any_uses(stage.global, Expression::Op::tile_rows)) {
    if (std::ranges::any_of(lengths, [&](auto rows) { return is_rounded_up(stage, variables, rows); }))
      refuse_range(
          "Its range is rounded up past the tile's end. Pass tile.rows as an argument, and stop there.");
    const auto rows = lengths.front();
    const bool is_told_its_place = std::ranges::any_of(stage.arguments, [](const Argument& argument) {
      return any_uses(argument.values, Expression::Op::tile_first);
    });
    if (!is_told_its_place &&
        items_per_row(stage, variables, rows, round_rows) > items_per_row(stage, variables, rows))
      refuse_range(
          "Its range grows with tile.first, but the rows of every tile count from 0. Use tile.rows alone.");
    return notice_of_many_items(stage, variables, tiled);
  }
  const StageCounts counts(stage, variables);
  if (counts.items == 0) return "";
  const bool is_one_whole_tile = tiles.rows && !tiles.select && tiles.size.value_or(1) >= *tiles.rows;
  const bool fits = is_one_whole_tile ? !counts.in_range(tiles.size.value_or(1)) || counts.has(*tiles.rows)
                    : tiles.size ? lengths.size() == 1 && is_range_of_tile(counts, lengths.front(), tiled)
                                 : counts.items == 1 && stage.uses(Expression::Op::tile_first);
  if (!fits) refuse_range("Use tile.rows in 'global', or pass it as an argument.");
  return "";
}

}  // namespace stint
