#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "supervisor/job/run/run_session.hpp"

namespace stint {

// A job as the user names it on the command line.
struct JobRequest {
  std::string file;
  std::vector<std::string> sets;    // Each is the NAME=VALUE of a --set.
  std::vector<std::string> inputs;  // Each is the NAME=FILE of an --input.
  Settings settings;

  [[nodiscard]] Job load() const { return load_job(to_path(file), sets, inputs); }
};

struct StartRequest {
  JobRequest job;
  std::optional<std::string> folder;                             // The default is named after the job file.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> shard;  // This holds K and N of --shard.
  bool fresh = false;
  Invocation invocation;
  bool amend = false;
};

// Runs the job until it is done or stopped. If the folder holds a run of the same job, that run goes on. A
// run of another job is refused, unless `fresh` or `amend` is set.
ExitCode start_run(const StartRequest& request);

struct DryRun {
  Plan plan;
  std::string device;
  Footprint footprint;
};

// Works out what start_run would run, and writes nothing.
DryRun dry_run(const StartRequest& request);

}  // namespace stint
