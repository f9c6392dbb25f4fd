#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "shared/platform/machine/shared_region.hpp"

// A GPU reaches a mapped file at a seventh of its full speed, and the system writes the file to the disk for
// nothing. So most of a large journal, and the data of large reads, lie in shared regions. The supervisor
// offers each region in the file that it extends. The client accepts it when it first has a use for it. Until
// then, and for good where it cannot, the files hold everything.
namespace stint::journal {

// It holds four pieces of a transfer, with the headers of their commands.
constexpr std::uint64_t block_bytes = 4 * mib + 64 * kib;

struct BulkOffer {
  enum class State : std::uint32_t { none, offered, accepted, declined };
  std::atomic<State> state;
  RegionAddress address;
};

// Returns null, and offers nothing, where there is no region to be had. The region holds at most this many
// bytes.
std::unique_ptr<SharedRegion> offer_bulk_memory(BulkOffer& offer, std::uint64_t bytes);

// One side's view of a region, as blocks. One thread at a time may use it.
class BulkMemory {
 public:
  explicit BulkMemory(BulkOffer& offer) : offer_(offer) {}

  // For the client. It does nothing unless there is an offer that it has not answered.
  void accept();
  // This is 0 until the client has accepted.
  [[nodiscard]] std::uint64_t blocks();
  // A block that is not there is a damaged journal.
  std::span<std::byte> block(std::uint64_t index);
  // Call it before a block's first use. It returns false if the system has no memory left.
  [[nodiscard]] bool try_populate(std::uint64_t index);
  // Returns the block that holds this byte, for a driver to keep hold of. Any other memory gives an empty
  // span.
  std::span<std::byte> lend_block_around(const std::byte* byte);

 private:
  BulkOffer& offer_;
  std::unique_ptr<RegionView> view_;
};

}  // namespace stint::journal
