#pragma once

#include <optional>
#include <string>

#include "shared/base/units.hpp"

// Where this process and its children look for programs and libraries.
namespace stint {

// Returns the absolute path of the file that a command's first word would start, with its links as they are.
std::optional<Path> locate_program(const std::string& word);

// A variable without a value is removed. Call this before this process has started a thread.
void set_environment_variable(const char* name, const std::optional<std::string>& value);

}  // namespace stint
