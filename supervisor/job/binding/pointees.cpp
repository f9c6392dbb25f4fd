#include "supervisor/job/binding/pointees.hpp"

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/base/units.hpp"
#include "supervisor/job/binding/stage_counts.hpp"

namespace stint {
namespace {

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

}  // namespace stint
