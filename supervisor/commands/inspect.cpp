#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/platform/console.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/job/steering/change_text.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

constexpr std::size_t histogram_bins = 16;
constexpr std::size_t most_json_values = 10'000;

std::string sparkline(const std::vector<std::uint64_t>& histogram) {
  constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line;
  for (const auto count : histogram)
    line += count == 0 ? " " : blocks.at(count * (blocks.size() - 1) / std::ranges::max(histogram));
  return line;
}

std::string buffers_table(const std::vector<Statistics>& buffers) {
  const auto number = [](const std::optional<Number>& value) {
    return !value                                   ? "-"
           : std::holds_alternative<double>(*value) ? fmt::format("{:g}", as_double(*value))
                                                    : to_text(*value);
  };
  std::vector<std::vector<std::string>> rows{
      {"buffer", "type", "shape", "min", "max", "mean", "NaN", "histogram"}};
  if (buffers.front().number) rows.back().insert(rows.back().begin(), "number");
  for (const auto& buffer : buffers) {
    rows.push_back({buffer.name, std::string(traits(buffer.type).name), to_text(buffer.shape),
                    number(buffer.min), number(buffer.max), number(buffer.mean), count_text(buffer.nan_count),
                    sparkline(buffer.histogram)});
    if (buffer.number) rows.back().insert(rows.back().begin(), buffer.number->text);
  }
  return table_text(rows);
}

// Of a large array, only the corners are shown.
std::string values_text(const Contents& contents) {
  const bool flat = contents.shape.size() == 1;
  const std::uint64_t rows = flat ? 1 : contents.shape.front();
  const std::uint64_t cols = element_count(std::span(contents.shape).subspan(flat ? 0 : 1));
  const std::uint64_t edge = flat ? 16 : 5;
  const auto hidden = [edge](std::uint64_t at, std::uint64_t count) {
    return count > 2 * edge + 2 && at >= edge && at < count - edge;
  };
  std::string text;
  std::uint64_t position = 0;
  each_element(contents, [&](const std::byte* element) {
    const auto row = position / cols;
    const auto col = position++ % cols;
    if (hidden(row, rows)) {
      if (row == edge && col == 0) text += "  ...\n";
      return;
    }
    if (!hidden(col, cols))
      text += fmt::format(" {:>{}}", element_text(contents.type, element), flat ? 1 : 11);
    if (hidden(col, cols) && col == edge) text += " ...";
    if (col + 1 == cols) text += '\n';
  });
  return text;
}

std::string position_text(const View& view) {
  const Checkpoint& checkpoint = *view.checkpoint;
  if (view.is_before_first_checkpoint())
    return view.is_of_program ? "There is no checkpoint: no context has taken one and is still open.\n"
                              : "There is no checkpoint yet: the run is at its start.\n";
  const JobCursor cursor = job_cursor(checkpoint.snapshot.cursor);

  return fmt::format(
      "Checkpoint {} in {}\nTaken {} ago on {}\nPosition: {}{}\n", checkpoint.sequence, to_text(view.file),
      time_text(Seconds(wall_time() - checkpoint.time)), checkpoint.device,
      view.is_of_program ? program_position_text(view.position) : to_text(view.position),
      view.is_of_program || cursor.stage == 0
          ? ""
          : fmt::format("; in step {}, at stage {}, item {}", cursor.step, cursor.stage, cursor.item));
}

std::string failures_text(const std::vector<Event>& failures) {
  const auto shown = std::span(failures).last(std::min<std::size_t>(failures.size(), 10));
  auto text = fmt::format("\n{}{}:\n", count_text(failures.size(), "failure"),
                          shown.size() < failures.size() ? "; the last 10" : "");
  for (const auto& failure : shown) {
    const auto time = static_cast<std::time_t>(failure.time);
    text += fmt::format("  {:%Y-%m-%d %H:%M:%S}  {}\n", *std::localtime(&time),
                        failure.message.substr(0, failure.message.find('\n')));
  }
  return text;
}

std::vector<Difference> compare_views(const View& view, const Options& options) {
  const View other = open_view(to_path(*options.against), options.buffer);
  const bool one_array = !other.checkpoint && other.buffers.size() == 1;
  std::vector<Difference> differences;
  for (const auto& buffer : view.buffers) {
    auto twin = std::ranges::find_if(other.buffers, [&](const Contents& each) {
      return each.name == buffer.name && each.number == buffer.number;
    });
    if (twin == other.buffers.end()) twin = std::ranges::find(other.buffers, buffer.name, &Contents::name);
    if (view.buffers.size() == 1 && (one_array || options.buffer)) twin = other.buffers.begin();
    if (twin != other.buffers.end())
      differences.push_back(difference_between(buffer, *twin, options.tolerance));
  }
  if (differences.empty())
    refuse("{} and {} have no buffer of the same name.\nSay which to compare with --buffer.", options.target,
           *options.against);
  return differences;
}

}  // namespace

ExitCode inspect_command(const Options& options) {
  const View view = open_view(to_path(options.target), options.buffer);
  for (const auto& warning : view.warnings) write_error(warning + '\n');
  const RunLayout run{to_path(options.target)};
  Inspection found{.view = view, .failures = read_failures(run.events())};
  if (count_changes(run) > 0) found.changes = read_changes(run, read_plan(run));
  for (const auto& buffer : view.buffers) found.buffers.push_back(statistics_of(buffer, histogram_bins));
  if (options.against) found.differences = compare_views(view, options);
  const Contents* detailed =
      options.buffer && !options.against && !view.buffers.empty() ? &view.buffers.front() : nullptr;

  if (options.json) {
    if (detailed != nullptr) {
      auto& values = found.values.emplace();
      each_element(*detailed, [&](const std::byte* element) {
        if (values.size() < most_json_values) values.push_back(load_element(detailed->type, element));
      });
    }
    print_answer(to_json_line(found) + '\n');
  } else {
    std::string text = view.checkpoint ? position_text(view) + '\n' : "";
    if (!found.buffers.empty()) text += buffers_table(found.buffers);
    if (detailed != nullptr) text += '\n' + values_text(*detailed);
    if (!found.changes.empty() && !options.buffer && !options.against)
      text += '\n' + changes_text(found.changes, run.is_done());
    if (!found.failures.empty() && !options.buffer && !options.against) text += failures_text(found.failures);
    if (found.differences) text += '\n';
    for (const auto& difference : found.differences.value_or(std::vector<Difference>()))
      text += to_text(difference) + '\n';
    print_answer(text);
  }
  return found.differences && std::ranges::any_of(*found.differences, &Difference::any)
             ? ExitCode::fault_found
             : ExitCode::done;
}

}  // namespace stint
