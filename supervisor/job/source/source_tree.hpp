#pragma once

#include "shared/base/program_source.hpp"
#include "supervisor/job/source/source_search.hpp"

namespace stint {

// Lays the found files out as one tree with relative paths, in which each include finds what it would have
// found among the originals. `sources` are the names of those that the job lists. Pure.
ProgramSource lay_out_sources(const FoundSources& found, const std::vector<NamedSource>& sources,
                              const std::string& options);

}  // namespace stint
