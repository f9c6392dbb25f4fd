#include "shared/platform/driver_search.hpp"

#include <fmt/format.h>

namespace stint {

std::vector<std::string> entries_of(const Environment& environment) {
  std::vector<std::string> entries;
  entries.reserve(environment.size());
  for (const auto& [name, value] : environment) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

Environment environment_from(const std::vector<std::string>& entries) {
  Environment environment;
  for (const auto& entry : entries) {
    // On Windows, the names of some variables begin with an equals sign.
    const auto end = entry.find('=', 1);
    if (end != std::string::npos) environment.emplace(entry.substr(0, end), entry.substr(end + 1));
  }
  return environment;
}

}  // namespace stint
