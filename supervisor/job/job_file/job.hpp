#pragma once

#include <map>
#include <string>
#include <vector>

#include "shared/base/units.hpp"
#include "supervisor/job/job_file/entry.hpp"

namespace stint {

constexpr std::uint64_t most_job_bytes = 4 * mib;
constexpr std::size_t most_buffers = 1024;
constexpr std::size_t most_stages = 1024;
constexpr std::size_t most_params = 4096;
constexpr std::size_t most_name_length = 100;

// Holds a parsed job file. load_job has refused any key that Stint does not know.
struct Job {
  Path file;
  std::string text;
  Entry root;
  std::vector<std::string> sets;  // Each is the NAME=VALUE of a --set, which `root` has had.

  // Returns the file that a value names. The name is relative to the job file, unless it came from --input.
  [[nodiscard]] Path path(const Entry& value) const;
  // Returns an empty table if the job has no such section.
  [[nodiscard]] const Entry& section(std::string_view name) const;
};

// `sets` and `inputs` are the NAME=VALUE of --set and --input.
Job load_job(const Path& file, const std::vector<std::string>& sets, const std::vector<std::string>& inputs);

// Returns the job with other values for params that it has, as `stint set` gives them.
Job with_params(Job job, const std::map<std::string, std::string>& values);

struct Assignment {
  std::string name;
  std::string value;
};
Assignment split_assignment(const std::string& text, std::string_view flag);

}  // namespace stint
