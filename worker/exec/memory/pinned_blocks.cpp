#include "worker/exec/memory/pinned_blocks.hpp"

namespace stint::exec {

void PinnedBlocks::pin(journal::BulkMemory& memory, const std::byte* place) {
  const auto block = is_useful_ ? memory.lend_block_around(place) : std::span<std::byte>();
  if (block.empty() || blocks_.contains(block.data())) return;
  try {
    // Making the buffer pins the memory. Any use of it, even a map, would take as much memory on the device.
    blocks_[block.data()] = cl::Buffer(context_, CL_MEM_USE_HOST_PTR, block.size(), block.data());
  } catch (const cl::Error&) {
    is_useful_ = false;
  }
}

}  // namespace stint::exec
