#pragma once

#include <functional>
#include <string>
#include <vector>

namespace stint {

enum class ProgramSearch { none, as_a_shell };

// Starts the program that the first word names. Returns its id, or a negated errno. The child calls `prepare`
// first, which returns false if a call has failed. It runs in this process's memory, so it must not allocate.
// Unless a shell's search is asked for, any `variables` replace this process's. Each is NAME=value.
int start_process(std::vector<std::string> words, ProgramSearch search, const std::function<bool()>& prepare,
                  std::vector<std::string> variables = {});

}  // namespace stint
