#include "shared/platform/machine/search_path.hpp"

#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "shared/platform/files.hpp"

namespace stint {

std::optional<Path> locate_program(const std::string& word) {
  const char* variable = std::getenv("PATH");
  const std::string list = variable != nullptr ? variable : "/bin:/usr/bin";
  // An empty entry is the current folder, and a word with a slash is looked for only there.
  std::istringstream folders(word.find('/') == std::string::npos ? list + ':' : ":");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const Path file = Path(folder) / word;
    if (is_file(file) && ::access(file.c_str(), X_OK) == 0) return absolute_path(file);
  }
  return std::nullopt;
}

void set_environment_variable(const char* name, const std::optional<std::string>& value) {
  value ? ::setenv(name, value->c_str(), 1) : ::unsetenv(name);
}

}  // namespace stint
