#include "shared/platform/machine/usable_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "shared/base/units.hpp"

namespace stint {
namespace {

// Any control group above a process may hold the limit.
std::uint64_t least_limit_above(Path group, const Path& root, const char* name) {
  auto least = ~std::uint64_t{0};
  for (;; group = group.parent_path()) {
    if (std::uint64_t limit = 0; std::ifstream(root / group.relative_path() / name) >> limit)
      least = std::min(least, limit);
    if (!group.has_relative_path()) return least;
  }
}

}  // namespace

std::uint64_t usable_memory_bytes() {
  auto bytes = static_cast<std::uint64_t>(std::max(::sysconf(_SC_PHYS_PAGES), 0L) * ::sysconf(_SC_PAGESIZE));
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const Path group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::"))
      bytes = std::min(bytes, least_limit_above(group, "/sys/fs/cgroup", "memory.max"));
    if (line.find(":memory:") != std::string::npos)
      bytes = std::min(bytes, least_limit_above(group, "/sys/fs/cgroup/memory", "memory.limit_in_bytes"));
  }
  return bytes;
}

}  // namespace stint
