#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/format/fields.hpp"
#include "supervisor/arrays/statistics.hpp"
#include "supervisor/folder/run_status.hpp"
#include "supervisor/report/events.hpp"

// A value that is not known is null.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(nlohmann::json& out, const std::optional<T>& value) {
    out = value ? nlohmann::json(*value) : nlohmann::json();
  }
};

// These are the parts that several answers have under --json. Scripts depend on the keys, so add to them but
// rename none.
namespace stint {

Json number_json(const std::optional<Number>& number);
Json event_json(const Event& event);
Json difference_json(const Difference& difference);
Json files_json(const std::vector<Path>& files);
Json kernels_json(const Status& status);
Json status_json(const RunStatus& status);

std::string json_text(const Json& json);
std::string to_json_line(const Event& event);
// Writes a command's answer to standard output, as one line.
void print_json(const Json& json);

}  // namespace stint
