#include "supervisor/report/json_output.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "shared/format/stored_fields.hpp"

// A value that is not known is null.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(nlohmann::json& out, const std::optional<T>& value) {
    out = value ? nlohmann::json(*value) : nlohmann::json();
  }
};

namespace stint {
namespace {

// Other programs read this, so what is not UTF-8, such as part of a compiler's log, becomes a replacement
// character.
std::string json_line(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// JSON has no infinity, so that is given as text.
Json number_json(const std::optional<Number>& number) {
  if (!number) return nullptr;
  if (!std::isfinite(as_double(*number))) return to_text(*number);
  return std::visit([](auto value) { return Json(value); }, *number);
}

template <typename Range, typename Convert>
Json list_json(const Range& range, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : range) list.push_back(convert(item));
  return list;
}

Json event_json(const Event& event) {
  Json json{{"event", event.event}, {"time", event.time}, {"message", event.message}};
  if (const auto& committed = event.checkpoint) {
    json.update({{"sequence", committed->sequence},
                 {"steps_done", committed->steps_done},
                 {"progress", committed->progress},
                 {"cursor", to_json_value(committed->cursor)}});
    if (committed->shard) json["shard"] = *committed->shard;
  }
  return json;
}

Json change_json(const Change& change) {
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
  return json;
}

Json statistics_json(const Statistics& buffer) {
  Json json{{"name", buffer.name},
            {"type", traits(buffer.type).name},
            {"shape", buffer.shape},
            {"min", number_json(buffer.min)},
            {"max", number_json(buffer.max)},
            {"mean", number_json(buffer.mean)},
            {"nan_count", buffer.nan_count},
            {"histogram", buffer.histogram}};
  if (buffer.number)
    json.update({{"number", buffer.number->in_context}, {"context", buffer.number->context}});
  return json;
}

Json difference_json(const Difference& difference) {
  const bool located = difference.differing > 0;
  return {{"buffer", difference.name},
          {"same", !difference.any()},
          {"differing", difference.differing},
          {"largest", number_json(difference.largest)},
          {"element", located ? Json(difference.element) : Json()},
          {"index", located ? Json(difference.index) : Json()},
          {"message", to_text(difference)}};
}

Json status_json(const Status& status) {
  Json json = to_json_value(status.counters);
  json.update(
      {{"state", to_text(status.state)},
       {"job", status.job},
       {"device", status.device},
       {"progress", status.position.progress},
       {"steps_done", status.position.steps_done},
       {"rows_done", status.position.rows_done.value_or(0)},
       {"rows_received", status.rows_received},
       {"progress_per_s", status.rates.progress_per_s},
       {"steps_per_s", status.rates.steps_per_s},
       {"rows_per_s", status.rates.rows_per_s},
       {"time_left_s", status.rates.time_left_s},
       {"checkpoint_interval_s", status.checkpoint_interval_s},
       {"checkpoint_age_s", status.checkpoint_time ? Json(wall_time() - *status.checkpoint_time) : Json()},
       {"last_failure", status.last_failure},
       {"note", status.note.empty() ? Json() : Json(status.note)},
       {"worker_pids", status.worker_pids}});
  if (status.is_of_program) json["program_pid"] = status.program_pid;
  return json;
}

}  // namespace

std::string to_json_line(const Event& event) { return json_line(event_json(event)); }

std::string to_json_line(const Change& change) { return json_line(change_json(change)); }

std::string to_json_line(const Status& status) { return json_line(status_json(status)); }

std::string to_json_line(const std::vector<ListedRun>& runs) {
  return json_line(list_json(runs, [](const ListedRun& run) {
    Json json = status_json(run.status);
    json["folder"] = to_text(run.folder);
    return json;
  }));
}

std::string to_json_line(const Inspection& inspection) {
  const View& view = inspection.view;
  Json json{{"file", to_text(view.file)}, {"buffers", list_json(inspection.buffers, statistics_json)}};
  if (const auto& checkpoint = view.checkpoint) {
    json.update({{"sequence", checkpoint->sequence},
                 {"cursor", to_json_value(checkpoint->snapshot.cursor)},
                 {"progress", view.position.progress},
                 {"steps_done", view.position.steps_done},
                 {"age_s", wall_time() - checkpoint->time},
                 {"device", checkpoint->device},
                 {"changes", list_json(inspection.changes, change_json)},
                 {"failures", list_json(inspection.failures, event_json)}});
  }
  if (inspection.values) json["values"] = list_json(*inspection.values, number_json);
  if (inspection.differences) json["differences"] = list_json(*inspection.differences, difference_json);
  return json_line(json);
}

std::string to_json_line(const std::vector<Fault>& faults) {
  const auto fault_json = [](const Fault& fault) {
    return Json{{"file", to_text(fault.file)}, {"problem", fault.problem}};
  };
  return json_line({{"ok", faults.empty()}, {"faults", list_json(faults, fault_json)}});
}

std::string to_json_line(const std::vector<Trial>& trials, std::optional<Seconds> estimate) {
  const auto trial_json = [](const Trial& trial) {
    const auto& found = trial.difference;
    return Json{{"name", trial.name},
                {"ok", trial.ok},
                {"buffer", found ? Json(found->name) : Json()},
                {"element", found ? difference_json(*found)["element"] : Json()},
                {"cause", trial.ok ? Json() : Json(trial.cause)}};
  };
  return json_line({{"ok", std::ranges::all_of(trials, &Trial::ok)},
                    {"trials", list_json(trials, trial_json)},
                    {"estimated_time_s", to_json_value(estimate)}});
}

std::string to_json_line(const std::vector<ListedDevice>& devices) {
  std::size_t number = 0;
  return json_line(list_json(devices, [&](const ListedDevice& device) {
    return Json{{"number", number++},
                {"name", device.info.name},
                {"type", device.info.type},
                {"platform", device.info.platform},
                {"driver", device.info.driver},
                {"memory_bytes", device.info.memory_bytes},
                {"watchdog_s", to_json_value(device.watchdog.limit)},
                {"watchdog_assumed", device.watchdog.assumed},
                {"watchdog_source", device.watchdog.source}};
  }));
}

std::string to_json_line(const Preview& preview) {
  const auto buffer_json = [](const Buffer& buffer) {
    return Json{{"name", buffer.name},     {"type", traits(buffer.type).name}, {"shape", buffer.shape},
                {"bytes", buffer.bytes()}, {"writable", buffer.writable},      {"saved", buffer.save},
                {"tiled", buffer.tiled}};
  };
  const auto stage_json = [](const Preview::Launch& stage) {
    return Json{{"kernel", stage.kernel},
                {"global", stage.global},
                {"local", stage.local},
                {"args", std::map(stage.arguments.begin(), stage.arguments.end())}};
  };
  return json_line({{"job", preview.plan.name},
                    {"device", preview.device},
                    {"options", preview.plan.program.options},
                    {"buffers", list_json(preview.plan.buffers, buffer_json)},
                    {"stages", list_json(preview.stages, stage_json)},
                    {"steps", preview.plan.steps.count},
                    {"tile_rows", preview.footprint.tile_rows},
                    {"device_memory_bytes", preview.footprint.bytes},
                    {"checkpoint_bytes", preview.checkpoint_bytes}});
}

std::string to_json_line(const Written& written) {
  return json_line(
      {{"file", to_text(written.file)}, {"sequence", written.sequence}, {"steps_done", written.steps_done}});
}

std::string to_json_line(const std::vector<Path>& files) {
  return json_line({{"files", list_json(files, [](const Path& file) { return to_text(file); })}});
}

std::string to_json_line(const std::vector<std::string>& names) { return json_line(names); }

std::vector<Event> read_failures(const Path& log) {
  std::vector<Event> failures;
  if (!is_file(log)) return failures;
  const File file(log, File::Mode::read);
  std::string text(file.size(), '\0');
  if (!file.read(0, std::as_writable_bytes(std::span(text)))) return failures;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("\"fail") == std::string::npos) continue;
    try {
      const Json json = Json::parse(line);
      const Event event{json.at("event"), json.at("message"), json.at("time")};
      if (event.event == "failure" || event.event == "failed") failures.push_back(event);
    } catch (const Json::exception&) {
      continue;
    }
  }
  return failures;
}

}  // namespace stint
