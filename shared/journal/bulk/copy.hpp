#pragma once

#include <cstddef>
#include <cstring>
#include <functional>

// One thread copies or sums at a fifth of the speed of a GPU's bus. So where there are cores to spare, other
// threads help with a program's data on its way to or from the worker.
namespace stint::journal {

// Returns how many threads may help with a copy, which is 0 on a small machine.
unsigned helpers_for_copies();

// Calls `work` once for each part, and returns when all are done. It must not throw. A third caller at the
// same time gets no help.
void share_out(std::size_t parts, unsigned helpers, const std::function<void(std::size_t)>& work);

// A large copy that only the device will read goes past the caches, and so need not first fetch its target.
enum class ReadBy { host, device };

void copy_on_several_threads(void* to, const void* from, std::size_t bytes, unsigned helpers, ReadBy reader);

// This is memcpy.
inline void bulk_copy(void* to, const void* from, std::size_t bytes, ReadBy reader = ReadBy::host) {
  constexpr std::size_t least_shared_bytes = std::size_t{256} << 10;
  if (bytes >= least_shared_bytes && helpers_for_copies() > 0)
    return copy_on_several_threads(to, from, bytes, helpers_for_copies(), reader);
  std::memcpy(to, from, bytes);
}

}  // namespace stint::journal
