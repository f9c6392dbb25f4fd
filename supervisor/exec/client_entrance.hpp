#pragma once

#include <string>

#include "shared/platform/driver_search.hpp"
#include "shared/platform/program_process.hpp"

// How the client gets into a program, which differs from system to system.
namespace stint {

// Looks beside this program, as in a build, and then where an installed tree has it.
Path find_client_library();

// Makes the client the only OpenCL driver that the program finds. Both paths are absolute.
ProgramSetting client_setting(const Path& meeting_folder, const Path& library);
// Undoes that setting in the variables of one of the program's processes, given the user's own. What the
// program has set for itself stays.
Environment without_client(Environment program, const Environment& user, const Path& meeting_folder);
// What to tell the user of a program that has not loaded the client.
std::string advice_without_client(const ProgramProcess& program, const Path& library);

// Gives a variable the user's value, or removes it where the user has none.
inline void restore_variable(Environment& program, const Environment& user, const std::string& name) {
  program.erase(name);
  if (const auto found = user.find(name); found != user.end()) program.insert(*found);
}

}  // namespace stint
