#pragma once

#include <string>
#include <vector>

#include "supervisor/exec/diagnosis/rehearsal.hpp"

namespace stint {

struct Finding {
  enum class Verdict { good, bad, not_shown };

  std::string name;  // This is a word for scripts.
  std::string question;
  Verdict verdict = Verdict::not_shown;
  std::string answer;  // It says what was seen, and what to do if that is bad.
};

// Answers the questions of `stint check -- PROGRAM`. It touches no file.
std::vector<Finding> findings_of(const Rehearsal& seen);

}  // namespace stint
