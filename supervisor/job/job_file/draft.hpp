#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "supervisor/job/job_file/inputs.hpp"
#include "supervisor/job/job_file/names.hpp"
#include "supervisor/job/job_file/sources.hpp"

namespace stint {

// A draft is the part of a plan that needs no device: buffers, steps, tiles, sources and identity. The
// constructor reads and checks every file that the job names, and writes nothing.
class Draft {
 public:
  explicit Draft(Job parsed);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const Job job;
  const std::optional<StepsTable> table;
  Names names;
  Plan plan;  // The plan has no stages or roles of buffers until bind_plan adds them.
  Sources sources;
  std::map<std::string, CheckedInput> inputs;  // by the keys of Plan::inputs
  std::set<std::string> notices;               // These tell the user what is allowed but may be a mistake.

 private:
  const Buffer& resolved_buffer(std::size_t index);
  void read_steps();
  void read_tiles();

  std::vector<bool> resolved_;
  std::set<std::size_t> settling_;
};

}  // namespace stint
