#include "shared/platform/machine/usable_memory.hpp"

#include "shared/platform/windows/handle.hpp"

namespace stint {

std::uint64_t usable_memory_bytes() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  return GlobalMemoryStatusEx(&status) != 0 ? status.ullTotalPhys : 0;
}

}  // namespace stint
