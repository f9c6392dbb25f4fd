#pragma once

#include "shared/journal/programs.hpp"

namespace stint::journal {

struct IncludedFiles {
  std::uint64_t sum = 0;  // A resume or a further build notices by this that one was edited.
  std::vector<std::string> texts;
};

// Reads the files that a build may include. It evaluates no macro, so it may find more files than the
// compiler opens.
IncludedFiles find_included_files(const Recipe& recipe);

}  // namespace stint::journal
