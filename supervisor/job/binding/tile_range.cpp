#include "supervisor/job/binding/tile_range.hpp"

#include <algorithm>
#include <limits>

#include "shared/base/error.hpp"
#include "shared/base/units.hpp"
#include "supervisor/job/binding/stage_counts.hpp"

namespace stint {
namespace {

bool range_uses(const Stage& stage, Expression::Op op) {
  return std::ranges::any_of(stage.global, [op](const Expression& extent) { return extent.uses(op); });
}

bool is_given_tile_rows(const Stage& stage) {
  const auto uses_rows = [](const Expression& value) { return value.uses(Expression::Op::tile_rows); };
  return uses_rows(stage.repeat) || std::ranges::any_of(stage.arguments, [&](const Argument& argument) {
           return argument.kind == Argument::Kind::scalar && std::ranges::any_of(argument.values, uses_rows);
         });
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
  if (range_uses(stage, Expression::Op::tile_rows)) {
    if (std::ranges::any_of(lengths, [&](auto rows) { return is_rounded_up(stage, variables, rows); }))
      refuse_range(
          "Its range is rounded up past the tile's end. Pass tile.rows as an argument, and stop there.");
    const auto rows = lengths.front();
    const bool is_told_its_place = std::ranges::any_of(stage.arguments, [](const Argument& argument) {
      return std::ranges::any_of(
          argument.values, [](const Expression& value) { return value.uses(Expression::Op::tile_first); });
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
