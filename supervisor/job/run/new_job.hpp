#pragma once

#include <map>
#include <string>
#include <vector>

#include "shared/platform/files.hpp"

namespace stint {

// The texts of a job's files, by their names.
using JobFiles = std::map<std::string, std::string>;

// Returns the paths that it wrote. If any of the files exists already, it refuses and writes none.
std::vector<Path> write_job_files(const Path& folder, const JobFiles& files);

// Builds the kernels in `source`, and returns a job file for them that is to be written in `folder`.
JobFiles draft_job(const Path& source, const std::string& options, const Path& folder);

}  // namespace stint
