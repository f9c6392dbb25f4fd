#pragma once

#include <cstddef>
#include <map>

#include "shared/journal/bulk/memory.hpp"
#include "worker/opencl/device.hpp"

namespace stint::exec {

// Lets the device reach blocks of bulk memory directly. NVIDIA's driver does that for memory that it has been
// given as a buffer, and copies any other through memory of its own. For other drivers this does nothing.
class PinnedBlocks {
 public:
  // The memory must outlive this.
  explicit PinnedBlocks(const Device& device)
      : context_(device.context), is_useful_(device.info.overlaps_slices()) {}

  // Call this before a transfer from or to this place. Where it fails, the transfer is only slower.
  void pin(journal::BulkMemory& memory, const std::byte* place);

 private:
  cl::Context context_;
  bool is_useful_;
  std::map<const std::byte*, cl::Buffer> blocks_;
};

}  // namespace stint::exec
