#include "shared/journal/bulk/memory.hpp"

#include "shared/journal/binary.hpp"
#include "shared/journal/bulk/copy.hpp"

namespace stint::journal {

std::unique_ptr<SharedRegion> offer_bulk_memory(BulkOffer& offer, std::uint64_t bytes) {
  if (bytes < block_bytes || offer.state != BulkOffer::State::none) return nullptr;
  auto region = SharedRegion::try_make(bytes / block_bytes * block_bytes);
  if (!region) return nullptr;
  offer.address = region->address();
  offer.state = BulkOffer::State::offered;
  return region;
}

void BulkMemory::accept() {
  if (view_ || offer_.state != BulkOffer::State::offered) return;
  view_ = RegionView::try_open(RegionAddress(offer_.address));
  offer_.state = view_ ? BulkOffer::State::accepted : BulkOffer::State::declined;
}

std::uint64_t BulkMemory::blocks() {
  if (!view_) {
    if (offer_.state != BulkOffer::State::accepted) return 0;
    view_ = RegionView::try_open(RegionAddress(offer_.address));
    if (!view_) reject("its shared memory cannot be opened");
  }
  return view_->bytes().size() / block_bytes;
}

std::span<std::byte> BulkMemory::block(std::uint64_t index) {
  if (index >= blocks()) reject("it names shared memory that is not there");
  return view_->bytes().subspan(index * block_bytes, block_bytes);
}

bool BulkMemory::try_populate(std::uint64_t index) {
  constexpr std::uint64_t parts = 13;
  static_assert(block_bytes % (parts * 64 * kib) == 0, "Each part is whole pages.");
  std::byte* const start = block(index).data();
  std::atomic<bool> has_room = true;
  share_out(parts, helpers_for_copies(), [&](std::size_t part) {
    if (!RegionView::try_populate({start + part * (block_bytes / parts), block_bytes / parts}))
      has_room = false;
  });
  return has_room;
}

std::span<std::byte> BulkMemory::lend_block_around(const std::byte* byte) {
  if (!view_) return {};
  const auto offset =
      reinterpret_cast<std::uintptr_t>(byte) - reinterpret_cast<std::uintptr_t>(view_->bytes().data());
  if (offset / block_bytes >= blocks()) return {};
  // A driver may let go late, and would then take new memory at these addresses for the old.
  view_->retain_addresses();
  return block(offset / block_bytes);
}

}  // namespace stint::journal
