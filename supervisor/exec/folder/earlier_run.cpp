#include "supervisor/exec/folder/earlier_run.hpp"

#include "shared/journal/meeting_place.hpp"

namespace stint {
namespace {

// This is never empty, so a mark that a power cut has emptied fits no program.
std::string build_variables_text(const ProgramRun& program) {
  std::vector<std::string> settings;
  settings.reserve(program.build_variables.size());
  for (const auto& [name, value] : program.build_variables)
    settings.push_back(fmt::format("{}=\"{}\"", name, value));
  return settings.empty() ? "no variable that adds build options"
                          : fmt::format("{}", fmt::join(settings, " "));
}

}  // namespace

Path earlier_mark(const Path& context_folder) { return context_folder / "earlier.txt"; }

void mark_as_earlier(const Path& context_folder, const ProgramRun& program, Durability durability) {
  if (path_exists(earlier_mark(context_folder))) return;
  replace_file(earlier_mark(context_folder), build_variables_text(program), durability);
}

std::optional<std::string> other_build_variables(const Path& context_folder, const ProgramRun& program) {
  auto stored = journal::read_private_file(earlier_mark(context_folder));
  if (stored == build_variables_text(program)) stored.reset();
  return stored;
}

}  // namespace stint
