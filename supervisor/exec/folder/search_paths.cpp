#include "supervisor/exec/folder/search_paths.hpp"

#include <array>

#include "shared/platform/files.hpp"
#include "shared/platform/host_process.hpp"
#include "shared/platform/machine/search_path.hpp"

namespace stint {
namespace {

constexpr std::array search_variables{"PATH",      "LD_LIBRARY_PATH", "PYTHONPATH",      "PYTHONHOME",
                                      "CLASSPATH", "MONO_PATH",       "JULIA_LOAD_PATH", "R_LIBS"};

}  // namespace

void note_search_paths(ProgramRun& program) {
  program.full_path = to_text(locate_program(program.command.front()).value_or(Path()));
  program.search_paths.clear();
  for (const char* name : search_variables) {
    if (has_environment_variable(name)) program.search_paths[name] = environment_variable(name);
  }
}

bool restore_search_paths(const ProgramRun& program) {
  if (!is_file(to_path(program.full_path))) return false;
  for (const char* name : search_variables) {
    const auto stored = program.search_paths.find(name);
    set_environment_variable(
        name, stored != program.search_paths.end() ? std::optional(stored->second) : std::nullopt);
  }
  return true;
}

std::vector<std::string> command_to_start(const ProgramRun& program) {
  auto command = program.command;
  if (!program.full_path.empty() &&
      to_text(locate_program(command.front()).value_or(Path())) != program.full_path)
    command.front() = program.full_path;
  return command;
}

}  // namespace stint
