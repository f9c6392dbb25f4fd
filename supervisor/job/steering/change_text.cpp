#include "supervisor/job/steering/change_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "shared/base/units.hpp"
#include "shared/plan/job_cursor.hpp"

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

std::string changes_text(std::span<const Change> changes, bool is_done, std::size_t most) {
  const auto shown = changes.last(std::min(most, changes.size()));
  std::string text;
  if (shown.size() < changes.size())
    text = fmt::format("{} came before these:\n", count_text(changes.size() - shown.size(), "change"));
  for (const auto& change : shown) text += change_text(change, is_done) + '\n';
  return text;
}

}  // namespace stint
