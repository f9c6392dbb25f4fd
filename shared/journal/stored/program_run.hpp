#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/units.hpp"
#include "shared/format/encoding.hpp"

namespace stint {

// This is what exec.stint holds. The file marks a folder as the run of a program, and not of a job.
struct ProgramRun {
  static constexpr bool is_private = true;  // A command line may hold a password.

  std::vector<std::string> command;
  std::string working_folder;
  std::vector<std::string> whole_kernels;
  bool inexact = false;
  std::optional<std::uint64_t> history_bytes;          // This is --history, where it was given.
  std::map<std::string, std::string> build_variables;  // These were set at the last start.
  std::optional<int> exit_code;      // This is set once the program has ended without Stint's doing.
  std::optional<double> start_time;  // The run began then, as wall_time() counts.
  std::string full_path;             // The command's first word named this file.
  std::map<std::string, std::string> search_paths;  // These are PATH and its like.
  std::optional<Seconds> grace;                     // This is --grace, where it was given.
};

template <>
inline constexpr std::uint32_t format_version_of<ProgramRun> = program_run_version;

}  // namespace stint
