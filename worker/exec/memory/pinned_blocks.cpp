#include "worker/exec/memory/pinned_blocks.hpp"

#include "shared/platform/files.hpp"

namespace stint::exec {

void PinnedBlocks::pin(journal::BulkMemory& memory, const std::byte* place) {
  const auto block = is_useful_ ? memory.lend_block_around(place) : std::span<std::byte>();
  if (block.empty() || blocks_.contains(block.data())) return;
  // The driver would map the pages one by one, which takes three times as long.
  prefault(block, false);
  try {
    // Making the buffer pins the memory. Any use of it, even a map, would take as much memory on the device.
    blocks_[block.data()] = cl::Buffer(context_, CL_MEM_USE_HOST_PTR, block.size(), block.data());
  } catch (const cl::Error&) {
    is_useful_ = false;
  }
}

}  // namespace stint::exec
