#pragma once

#include <functional>
#include <string>
#include <vector>

namespace stint {

enum class ProgramSearch { none, as_a_shell };

// Starts the program that the first word names. Returns its id, or a negated errno. The child calls `prepare`
// first, which returns false if a call has failed. It runs in this process's memory, so it must not allocate.
int start_process(std::vector<std::string> words, ProgramSearch search, const std::function<bool()>& prepare);

}  // namespace stint
