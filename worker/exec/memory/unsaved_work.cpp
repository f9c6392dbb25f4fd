#include "worker/exec/memory/unsaved_work.hpp"

#include <utility>

namespace stint::exec {
namespace {

// Uploads stay in the journal until a checkpoint, and new memory for them costs more than their transfer. So
// where slices go on during a checkpoint, one is taken once they are this multiple of what it must save.
constexpr std::uint64_t uploads_per_saved_byte = 2;
constexpr std::uint64_t harmless_uploads = 128 * mib;
constexpr std::uint64_t uploads_between_looks = 32 * mib;

}  // namespace

void UnsavedWork::note_upload(std::uint64_t bytes) {
  const auto before = std::exchange(uploaded_bytes_, uploaded_bytes_ + bytes);
  if (uploaded_bytes_ < harmless_uploads ||
      before / uploads_between_looks == uploaded_bytes_ / uploads_between_looks)
    return;
  const auto changed = objects_.bytes_changed_since(until_.next);
  has_uploaded_much_ =
      most_copied_ > 0 && changed <= most_copied_ && uploaded_bytes_ >= uploads_per_saved_byte * changed;
}

SavedUntil UnsavedWork::note_snapshot(const SavedContext& saved) {
  ++snapshots_;
  uploaded_bytes_ = 0;
  has_uploaded_much_ = false;
  return std::exchange(until_, saved_until(saved));
}

// A short program should not pay for a first checkpoint, even for one in the background. After that, each
// slot must once get all of the memory, and then only what has changed.
std::uint64_t UnsavedWork::bytes_that_snapshots_wait_for() const {
  constexpr std::uint64_t slots = 4;
  const auto bytes = snapshots_ < slots ? objects_.stored_bytes() : objects_.bytes_changed_since(until_.next);
  // However small it is, a buffer takes as long to list and to fetch as this many bytes do.
  constexpr std::uint64_t bytes_per_buffer = 256 * kib;
  return (snapshots_ > 0 && bytes <= most_copied_ ? 0 : bytes) + objects_.memory_count() * bytes_per_buffer;
}

}  // namespace stint::exec
