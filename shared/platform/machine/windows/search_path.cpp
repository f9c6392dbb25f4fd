#include "shared/platform/machine/search_path.hpp"

#include "shared/platform/windows/command_line.hpp"
#include "shared/platform/windows/handle.hpp"

namespace stint {

std::optional<Path> locate_program(const std::string& word) { return find_program(to_path(word)); }

void set_environment_variable(const char* name, const std::optional<std::string>& value) {
  SetEnvironmentVariableW(to_path(name).c_str(), value ? to_path(*value).c_str() : nullptr);
}

}  // namespace stint
