#pragma once

namespace stint {

// A program under `stint exec` has this variable, and so has all that it starts. It holds the absolute path
// of the meeting place, which is a folder directly inside the program's run.
constexpr const char* meeting_place_variable = "STINT_EXEC_FOLDER";

}  // namespace stint
