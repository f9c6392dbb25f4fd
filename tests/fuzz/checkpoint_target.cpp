#include <algorithm>
#include <cstring>
#include <string>

#include "shared/base/checksum.hpp"
#include "shared/format/encoding.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/store/slot.hpp"
#include "tests/fuzz/targets.hpp"

namespace stint::fuzz {
namespace {

constexpr std::size_t fuzzed_slot_bytes = 4 * page_bytes;

bool is_in_slot(std::uint64_t offset, std::uint64_t count, std::uint64_t each) {
  return offset <= fuzzed_slot_bytes && count <= (fuzzed_slot_bytes - offset) / each;
}

template <typename T>
void put_at(std::string& slot, std::size_t offset, T value) {
  std::memcpy(&slot[offset], &value, sizeof value);
}

std::uint64_t checksum_at(std::string_view slot, std::size_t offset, std::size_t bytes) {
  return checksum(bytes_of(slot.substr(offset, bytes)));
}

// Makes the chunks' checksums and the digest hold, as far as the header places them inside the file.
void repair_checksums(std::string& slot, Snapshot& snapshot) {
  const auto& layout = snapshot.layout;
  if (!is_in_slot(layout.checksums_offset, layout.chunks, 8)) return;
  for (const auto& payload : layout.payloads) {
    std::uint64_t bytes = 0;
    if (!accepts([&] { bytes = payload.bytes(); })) continue;
    if (!is_in_slot(payload.offset, bytes, 1) || payload.first_chunk >= layout.chunks) continue;
    put_at(slot, layout.checksums_offset + 8 * payload.first_chunk, checksum_at(slot, payload.offset, bytes));
  }
  snapshot.digest = checksum_at(slot, layout.checksums_offset, 8 * layout.chunks);
}

std::string slot_around(std::string header) {
  std::string slot(fuzzed_slot_bytes, '.');
  accepts([&] {
    auto decoded = decode<Checkpoint>(header, "header");
    repair_checksums(slot, decoded.snapshot);
    header = encode(decoded);
  });
  slot.replace(0, 8, "STINTCK\n").replace(32, header.size(), header);
  put_at(slot, 8, format_version);
  put_at(slot, 12, static_cast<std::uint32_t>(header.size()));
  put_at(slot, 16, checksum(bytes_of(header)));
  return slot;
}

}  // namespace

// The input is a header, which gets a slot around it whose checksums hold. An input that starts with an S is
// the whole slot, and only its preamble's checksum is repaired.
void checkpoint(std::string_view input) {
  auto slot = input.starts_with('S') ? std::string(input) : slot_around(std::string(input));
  if (slot.size() >= 32) put_at(slot, 24, checksum_at(slot, 0, 24));
  const Path path = file_with("slot.ckpt", slot);
  accepts([&] {
    const auto header = read_slot_header(path);
    if (!header) return;
    accepts([&] { job_state(header->snapshot); });
    const SlotReader reader(path, header->snapshot);
    for (const auto& payload : header->snapshot.layout.payloads) {
      std::string bytes;
      reader.read(payload, [&](std::span<const std::byte> chunk) {
        bytes.append(reinterpret_cast<const char*>(chunk.data()), chunk.size());
      });
      require(bytes.size() == payload.bytes() && slot.compare(payload.offset, bytes.size(), bytes) == 0);
    }
  });
}

}  // namespace stint::fuzz
