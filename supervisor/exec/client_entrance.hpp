#pragma once

#include <string>

#include "shared/platform/program_process.hpp"

// How the client gets into a program, which differs from system to system.
namespace stint {

// Looks beside this program, as in a build, and then where an installed tree has it.
Path find_client_library();

// Makes the client the only OpenCL driver that the program finds. Both paths are absolute.
ProgramSetting client_setting(const Path& meeting_folder, const Path& library);
// What to tell the user of a program that has not loaded the client.
std::string advice_without_client(const ProgramProcess& program, const Path& library);

}  // namespace stint
