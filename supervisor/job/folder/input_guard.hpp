#pragma once

#include <map>
#include <string>
#include <vector>

#include "shared/plan/plan.hpp"
#include "shared/store/run_layout.hpp"

namespace stint {

// Reads the whole input, and throws if it is not what the run began with. That is a storage error for the
// run's own copy, and a bad-input error for the user's file.
void check_input_contents(const RunLayout& run, const std::string& name, const Input& input);

// Notices inputs that change during a run, so that no result mixes two versions of the data.
class InputGuard {
 public:
  InputGuard(RunLayout run, const Plan& plan);

  // Guards this plan's inputs from now on. It reads only those that are new.
  void follow(const Plan& plan);

  // Call this before each commit. It compares each file's identity, size and times, and reads the contents
  // only if those have changed. Changed contents are an Error. It returns true if a file was written to but
  // holds the same bytes again, because recent work may have seen other bytes.
  bool check();

 private:
  bool check(const std::string& name, Input& input) const;

  RunLayout run_;
  std::map<std::string, Input> inputs_;
  std::vector<File> held_;  // These are the inputs that lie outside the run's folder.
};

}  // namespace stint
