#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "shared/format/checkpoint.hpp"
#include "shared/platform/files.hpp"
#include "shared/store/mapping.hpp"

// A slot is a file that holds one checkpoint at a time. Damage is a storage error that names the file.
namespace stint {

// A sink gets its pieces in order and one at a time, but on any thread.
using ByteSink = std::function<void(std::span<const std::byte>)>;

// A large payload that does not change is written once, into a file beside the slots.
constexpr std::string_view payload_file_extension = ".payload";
Path payload_file(const Path& slot_folder, std::uint64_t number);

// Returns nothing if the slot holds no checkpoint just now. A newer format is a bad-input error.
std::optional<Checkpoint> read_slot_header(const Path& slot);
// The supervisor invalidates a slot before it lends the slot to a worker, and writes the header to commit it.
// Neither function flushes.
void invalidate_slot(const Path& slot);
void write_slot_header(const Path& slot, const Checkpoint& checkpoint, std::uint32_t least_version);

// Reads copies of a snapshot's chunks, and checks each copy. Threads may share it.
class SlotReader {
 public:
  SlotReader(const Path& slot, const Snapshot& snapshot);

  // `offset` is a multiple of chunk_bytes, and so is the size of `to`, unless it ends the payload.
  void read(const Payload& payload, std::uint64_t offset, std::span<std::byte> to) const;
  void read(const Payload& payload, const ByteSink& sink) const;
  [[nodiscard]] std::vector<std::byte> checksums_of(const Payload& payload) const;

 private:
  File file_;
  std::vector<std::uint64_t> checksums_;
};

// A worker fills a lent slot with this, through a mapping. Threads may write different chunks at once.
class SlotWriter {
 public:
  // Most checkpoints never reach the disk. If this one `will_be_flushed`, the disk begins on it at once.
  SlotWriter(const Path& slot, const SlotLayout& layout, bool will_be_flushed = false);

  // Makes the file of a payload that has one, unless keep() is called for it instead.
  void make_file(const Payload& payload);
  // Writes whole chunks, with the same rules as SlotReader::read. A chunk that the slot already holds is not
  // written again.
  void write(const Payload& payload, std::uint64_t offset, std::span<const std::byte> from);
  // A payload that lies in the slot from an earlier checkpoint needs only the checksums that it had then.
  [[nodiscard]] std::vector<std::byte> checksums_of(const Payload& payload) const;
  void keep(const Payload& payload, std::span<const std::byte> checksums);
  // Returns the checksum of the checksums of all chunks, or of those from `begin` up to `end`.
  [[nodiscard]] std::uint64_t digest() const { return digest(0, table_.size() / 8); }
  [[nodiscard]] std::uint64_t digest(std::uint64_t begin, std::uint64_t end) const;

 private:
  File file_;
  bool will_be_flushed_;
  Mapping mapping_;
  std::map<std::uint64_t, Mapping> new_files_;
  std::span<std::byte> table_;
};

}  // namespace stint
