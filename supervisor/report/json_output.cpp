#include "supervisor/report/json_output.hpp"

#include <cmath>

#include "shared/base/list_of.hpp"
#include "shared/format/stored_fields.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/kernel_table.hpp"

namespace stint {

// JSON has no infinity, so that is given as text.
Json number_json(const std::optional<Number>& number) {
  if (!number) return nullptr;
  if (!std::isfinite(as_double(*number))) return to_text(*number);
  return std::visit([](auto value) { return Json(value); }, *number);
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

Json files_json(const std::vector<Path>& files) {
  return {{"files", list_of(files, [](const Path& file) { return to_text(file); })}};
}

Json kernels_json(const Status& status) {
  return list_of(kernels_to_show(status), [](const KernelRecord& kernel) -> Json {
    return {{"name", kernel.name},
            {"launches", kernel.launches},
            {"device_s", kernel.device_s},
            {"longest_launch_s", kernel.longest_launch_s},
            {"longest_slice_s", kernel.longest_slice_s},
            {"treatment", to_text(kernel.treatment)},
            {"reason", kernel.reason.empty() ? Json() : Json(kernel.reason)}};
  });
}

Json status_json(const RunStatus& status) {
  Json json = to_json_value(status.counters);
  json.update(
      {{"state", to_text(status.state)},
       {"job", status.job},
       {"device", status.device},
       {"progress", status.position.progress},
       {"steps_done", status.position.steps_done},
       {"resumable", status.resumable ? Json(status.resumable->steps_done) : Json()},
       {"history_is_short", status.history_is_short},
       {"rows_done", status.position.rows_done.value_or(0)},
       {"rows_received", status.rows_received},
       {"progress_per_s", status.rates.progress_per_s},
       {"steps_per_s", status.rates.steps_per_s},
       {"rows_per_s", status.rates.rows_per_s},
       {"time_left_s", status.rates.time_left_s},
       {"checkpoint_interval_s", status.checkpoint_interval_s},
       {"checkpoint_age_s", status.checkpoint_time ? Json(wall_time() - *status.checkpoint_time) : Json()},
       {"long_launch", status.has_supervisor() ? to_json_value(status.long_launch) : Json()},
       {"last_failure", status.last_failure},
       {"note", status.note.empty() ? Json() : Json(status.note)},
       {"kernels", kernels_json(status)},
       {"watchdog_s", status.watchdog_s},
       {"worker_pids", status.worker_pids}});
  json.update(status.own_keys);
  if (!status.command.empty())
    json.update({{"command", status.command}, {"launch_time_left_s", status.launch_time_left_s}});
  return json;
}

// Other programs read this, so what is not UTF-8, such as part of a compiler's log, becomes a replacement
// character.
std::string json_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::string to_json_line(const Event& event) { return json_text(event_json(event)); }

void print_json(const Json& json) { print_answer(json_text(json) + '\n'); }

}  // namespace stint
