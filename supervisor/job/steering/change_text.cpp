#include "supervisor/job/steering/change_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "shared/base/units.hpp"
#include "shared/plan/job_cursor.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

std::string change_text(const Change& change, bool is_done) {
  const bool tiled = change.plan.tiles.has_value();
  auto when =
      is_done ? "too late to have any effect" : fmt::format("from the next {} on", tiled ? "tile" : "step");
  if (change.place) {
    const JobCursor place = job_cursor(*change.place);
    when = tiled ? fmt::format("from row {}", place.first_row) : fmt::format("from step {}", place.step);
  }
  const char* gap = change.lines.size() == 1 ? " " : "\n  ";
  return fmt::format("Change {} ({}), {}:{}{}", change.number, change.command, when, gap,
                     fmt::join(change.lines, gap));
}

std::string change_json_text(const Change& change) {
  Json json{{"number", change.number}, {"command", change.command},
            {"time", change.time},     {"step", nullptr},
            {"row", nullptr},          {"params", Json::object()},
            {"files", Json::object()}, {"message", fmt::format("{}", fmt::join(change.lines, "\n"))}};
  if (change.place && change.plan.tiles) json["row"] = job_cursor(*change.place).first_row;
  if (change.place && !change.plan.tiles) json["step"] = job_cursor(*change.place).step;
  for (const auto& [name, value] : change.params) json["params"][name] = number_json(value.evaluate());
  for (const auto& [name, input] : change.plan.inputs()) {
    if (std::ranges::count(change.replaced, name) > 0) json["files"][name] = input.path;
  }
  return json_text(json);
}

std::string changes_text(std::span<const Change> changes, bool is_done, std::size_t most) {
  const auto shown = changes.last(std::min(most, changes.size()));
  std::string text;
  if (shown.size() < changes.size())
    text = fmt::format("{} came before these:\n", count_text(changes.size() - shown.size(), "change"));
  for (const auto& change : shown) text += change_text(change, is_done) + '\n';
  return text;
}

}  // namespace stint
