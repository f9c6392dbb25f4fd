#pragma once

#include "shared/journal/stored/program_run.hpp"
#include "shared/store/run_layout.hpp"

// When a resumed program differs, the stored contexts that it has not reached become an earlier run. They
// stay where they are, with a mark. A resume still uses one if the program does the same as in it again, and
// nothing else shows or counts them.
namespace stint {

Path earlier_mark(const Path& context_folder);
// The mark records the program's build variables, since no history shows those.
void mark_as_earlier(const Path& context_folder, const ProgramRun& program, Durability durability);
// Returns the build variables of a marked context as text, unless they are those that the program has now.
std::optional<std::string> other_build_variables(const Path& context_folder, const ProgramRun& program);

}  // namespace stint
