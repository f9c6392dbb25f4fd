#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "shared/base/units.hpp"

// What the client needs from the process that has loaded it, which is a user's program.
namespace stint {

std::uint32_t own_process_id();
bool process_exists(std::uint32_t id);
// The file that this process runs.
Path host_program();
// Empty if it is not set.
std::string environment_variable(const char* name);
bool has_environment_variable(const char* name);

// Has the three functions called around every fork, where the system has one.
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

// Has the function called with this process's exit status, if it ends by exit(). Windows needs no such help
// to tell another process that status, and never calls it.
void on_orderly_exit(void (*tell)(int status));

// Writes past the C library's buffer, as drivers do with a kernel's printf.
void write_standard_output(std::string_view text);

}  // namespace stint
