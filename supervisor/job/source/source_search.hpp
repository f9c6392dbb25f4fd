#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "shared/base/units.hpp"

namespace stint {

constexpr std::uint64_t most_source_bytes = 16 * mib;  // of all files together

// The files that a compiler may open for a job. A name is a path with forward slashes as the compiler would
// reach it: absolute, or relative to the job's folder.
struct FoundSources {
  std::map<std::string, std::string> files;    // contents, by name
  std::map<std::string, std::string> aliases;  // This maps a file's second name to its first.
  std::vector<std::string> folders;            // The compiler looks for includes in these, in order.
  // These paths in the sources or options are absolute or have backslashes, so they would miss a copy of the
  // tree.
  std::set<std::string> foreign_paths;
  // These paths go into a link and up from there. Each is mapped to the absolute name that it leads to.
  std::map<std::string, std::string> respelled;
};

struct NamedSource {
  std::string name;
  std::string named_at;  // This starts a message about the source, as in "heat.toml:1: ".
};

// Finds every file that the sources could include, whatever macros are defined. It evaluates nothing, so it
// may find files that the compiler will not open, which costs only their space.
FoundSources find_sources(const Path& job_file, const std::vector<NamedSource>& sources,
                          const std::vector<std::string>& include_folders, const std::string& options);

// The name of `path` as seen from the folder of that name.
std::string source_name(const std::string& folder, std::string path);
bool is_absolute_name(const std::string& name);

}  // namespace stint
