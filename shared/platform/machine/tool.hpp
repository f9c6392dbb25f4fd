#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "shared/base/units.hpp"

// Runs another program for what it writes.
namespace stint {

// Fills the start of the span, and returns how many bytes that is. It returns 0 at the output's end.
using ReadOutput = std::function<std::size_t(std::span<char>)>;

// Runs the program in the current folder, and returns whether it exited with 0. `take` reads as much of its
// standard output as it needs. Its standard error goes into a file. Throws a std::runtime_error that has only
// the cause if it cannot be started.
bool run_tool(const Path& program, const std::vector<std::string>& arguments, const Path& errors,
              const std::function<void(const ReadOutput&)>& take);

// Returns the folders, off the PATH, that may hold Clang. They need not exist.
std::vector<Path> usual_clang_folders();

}  // namespace stint
