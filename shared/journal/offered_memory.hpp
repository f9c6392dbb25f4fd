#pragma once

#include <memory>

#include "shared/platform/machine/shared_region.hpp"

namespace stint::journal {

// The supervisor's hold on the bulk memory of one context. It must outlast that context's workers and
// recorder.
class OfferedMemory {
 public:
  // The context's journal and replies must exist. `memory` is all that the run may use.
  OfferedMemory(const Path& context_folder, std::uint64_t memory);
  ~OfferedMemory();
  OfferedMemory(const OfferedMemory&) = delete;
  OfferedMemory& operator=(const OfferedMemory&) = delete;

 private:
  std::unique_ptr<SharedRegion> for_journal_;
  std::unique_ptr<SharedRegion> for_replies_;
};

}  // namespace stint::journal
