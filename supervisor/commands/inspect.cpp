// These commands examine what a run has stored: `inspect` and `verify`.

#include <algorithm>
#include <array>

#include "shared/base/list_of.hpp"
#include "shared/format/stored_fields.hpp"
#include "shared/platform/console.hpp"
#include "supervisor/arrays/npy_elements.hpp"
#include "supervisor/arrays/reshape.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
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

std::string buffers_table(const std::vector<Contents>& buffers) {
  const auto number = [](const std::optional<Number>& value) {
    return !value                                   ? "-"
           : std::holds_alternative<double>(*value) ? fmt::format("{:g}", as_double(*value))
                                                    : to_text(*value);
  };
  std::vector<std::vector<std::string>> rows{
      {"buffer", "type", "shape", "min", "max", "mean", "NaN", "histogram"}};
  if (buffers.front().number) rows.back().insert(rows.back().begin(), "number");
  for (const auto& buffer : buffers) {
    const Statistics found = statistics_of(buffer, histogram_bins);
    rows.push_back({buffer.name, std::string(traits(buffer.type).name), to_text(buffer.shape),
                    number(found.min), number(found.max), number(found.mean), count_text(found.nan_count),
                    sparkline(found.histogram)});
    if (buffer.number) rows.back().insert(rows.back().begin(), buffer.number->text);
  }
  return table_text(rows);
}

Json statistics_json(const Contents& buffer) {
  const Statistics found = statistics_of(buffer, histogram_bins);
  Json json{{"name", buffer.name},           {"type", traits(buffer.type).name},
            {"shape", buffer.shape},         {"min", number_json(found.min)},
            {"max", number_json(found.max)}, {"mean", number_json(found.mean)},
            {"nan_count", found.nan_count},  {"histogram", found.histogram}};
  if (buffer.number)
    json.update({{"number", buffer.number->in_context}, {"context", buffer.number->context}});
  return json;
}

Json values_json(const Contents& contents) {
  Json values = Json::array();
  each_element(contents, [&](const std::byte* element) {
    if (values.size() < most_json_values) values.push_back(number_json(load_element(contents.type, element)));
  });
  return values;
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

std::string checkpoint_text(const ArraySet& set) {
  const Checkpoint& checkpoint = *set.checkpoint;
  if (set.is_before_first_checkpoint()) return fmt::format("There is no checkpoint{}\n", set.why_empty);
  return fmt::format("Checkpoint {} in {}\nTaken {} ago on {}\nPosition: {}\n", checkpoint.sequence,
                     to_text(set.file), time_text(Seconds(wall_time() - checkpoint.time)), checkpoint.device,
                     set.position_text);
}

std::string failures_text(const std::vector<Event>& failures) {
  const auto shown = std::span(failures).last(std::min<std::size_t>(failures.size(), 10));
  auto text = fmt::format("\n{}{}:\n", count_text(failures.size(), "failure"),
                          shown.size() < failures.size() ? "; the last 10" : "");
  for (const auto& failure : shown) {
    text += fmt::format("  {}  {}\n", date_text(failure.time),
                        failure.message.substr(0, failure.message.find('\n')));
  }
  return text;
}

ArraySet open_as_asked(const std::string& path, const Options& options) {
  ArraySet set = open_arrays(to_path(path), options.buffer);
  if ((options.shape || options.type) && set.buffers.size() > 1)
    refuse("--shape and --type are for one buffer.\nName it with --buffer.");
  for (auto& buffer : set.buffers) buffer = reshaped(buffer, options.shape, options.type);
  return set;
}

std::vector<Difference> compare_arrays(const ArraySet& set, const Options& options) {
  // A .npy file has a shape and a type of its own.
  const Path path = to_path(*options.against);
  const ArraySet other =
      is_npy(path) ? open_arrays(path, options.buffer) : open_as_asked(*options.against, options);
  const bool one_array = !other.checkpoint && other.buffers.size() == 1;
  std::vector<Difference> differences;
  for (const auto& buffer : set.buffers) {
    auto twin = std::ranges::find_if(other.buffers, [&](const Contents& each) {
      return each.name == buffer.name && each.number == buffer.number;
    });
    if (twin == other.buffers.end()) twin = std::ranges::find(other.buffers, buffer.name, &Contents::name);
    if (set.buffers.size() == 1 && (one_array || options.buffer)) twin = other.buffers.begin();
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
  const RunLayout run{to_path(options.target)};
  const ArraySet set = open_as_asked(options.target, options);
  for (const auto& warning : set.warnings) write_error(warning + '\n');
  const auto failures = read_failures(run.events());
  const auto changes = view_of(run)->changes();
  const auto differences = options.against ? compare_arrays(set, options) : std::vector<Difference>();
  const Contents* detailed =
      options.buffer && !options.against && !set.buffers.empty() ? &set.buffers.front() : nullptr;

  if (options.json) {
    Json json{{"file", to_text(set.file)}, {"buffers", list_of(set.buffers, statistics_json)}};
    if (const auto& checkpoint = set.checkpoint) {
      json.update({{"sequence", checkpoint->sequence},
                   {"cursor", to_json_value(checkpoint->snapshot.cursor)},
                   {"progress", set.position.progress},
                   {"steps_done", set.position.steps_done},
                   {"age_s", wall_time() - checkpoint->time},
                   {"device", checkpoint->device},
                   {"changes", Json::parse(changes.json)},
                   {"failures", list_of(failures, event_json)}});
    }
    if (detailed != nullptr) json["values"] = values_json(*detailed);
    if (options.against) json["differences"] = list_of(differences, difference_json);
    print_json(json);
  } else {
    std::string text = set.checkpoint ? checkpoint_text(set) + '\n' : "";
    if (!set.buffers.empty()) text += buffers_table(set.buffers);
    if (detailed != nullptr) text += '\n' + values_text(*detailed);
    if (!changes.text.empty() && !options.buffer && !options.against) text += '\n' + changes.text;
    if (!failures.empty() && !options.buffer && !options.against) text += failures_text(failures);
    if (options.against) text += '\n';
    for (const auto& difference : differences) text += to_text(difference) + '\n';
    print_answer(text);
  }
  return std::ranges::any_of(differences, &Difference::any) ? ExitCode::fault_found : ExitCode::done;
}

ExitCode verify_command(const Options& options) {
  const Path path = to_path(options.target);
  if (!path_exists(path)) refuse("{} is not there.", options.target);
  if (is_npy(path)) refuse("{} has no checksum of its own.\nName its run's folder.", options.target);
  const RunLayout run{is_folder(path) ? path : path.parent_path().parent_path()};
  Verifier verifier{run.lock()};
  is_folder(path) ? view_of(run)->verify(verifier) : verifier.slot(path);

  const bool ok = verifier.faults.empty();
  std::string text = ok ? fmt::format("Every checksum of {} holds.\n", options.target) : "";
  Json faults = Json::array();
  for (const auto& [file, problem] : verifier.faults) {
    text += problem + '\n';
    faults.push_back({{"file", to_text(file)}, {"problem", problem}});
  }
  options.json ? print_json({{"ok", ok}, {"faults", faults}}) : print_answer(text);
  return ok ? ExitCode::done : ExitCode::fault_found;
}

}  // namespace stint
