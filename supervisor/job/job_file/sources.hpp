#pragma once

#include <map>
#include <string>

#include "supervisor/job/job_file/names.hpp"

namespace stint {

struct Sources {
  ProgramSource program;
  std::string options;  // as the job gives them, with expressions filled in and without -I
  std::map<std::string, std::string> files;  // each as it was read, by its name in messages
};

// Reads the job's sources, and every file that they may include.
Sources load_sources(const Job& job, Names& names);

// Turns build options from the command line into the `options` of a job in `folder`. A -I on the command line
// is relative to the current folder, and a brace there is only a brace.
std::string options_for_job_in(const Path& folder, std::string options);

// A run of the first release holds its sources as one text that Stint joined. That text can differ from what
// a compiler makes of the files. This returns a warning if the program's text may differ, and an empty string
// otherwise.
std::string joined_source_warning(const ProgramSource& program);

// Returns what the sources add to the job's identity. Comments and spacing count only where __LINE__ can see
// them.
std::map<std::string, std::uint64_t> source_checksums(const Sources& sources);

}  // namespace stint
