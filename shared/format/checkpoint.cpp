#include "shared/format/checkpoint.hpp"

#include <algorithm>

namespace stint {
namespace {

constexpr std::uint64_t fixed_header_bytes = 6 * kib;  // This holds the other keys and the slow ranges.

}  // namespace

std::vector<Payload> SlotLayout::all_payloads() const {
  auto all = payloads;
  all.insert(all.end(), own_payloads.begin(), own_payloads.end());
  return all;
}

std::vector<std::uint64_t> SlotLayout::payload_files() const {
  std::vector<std::uint64_t> files;
  for (const auto& payload : payloads) {
    if (payload.file != 0) files.push_back(payload.file);
  }
  return files;
}

const Payload* SlotLayout::find(std::string_view name) const {
  const auto found = std::ranges::find(payloads, name, &Payload::name);
  return found == payloads.end() ? nullptr : &*found;
}

std::uint64_t header_bytes_for(std::string_view name, const Shape& shape) {
  constexpr std::uint64_t key_bytes = 256;
  constexpr std::uint64_t extent_bytes = 21;
  return key_bytes + 2 * name.size() + extent_bytes * shape.size();
}

SlotLayout lay_out_slot(std::vector<Payload> payloads, std::uint64_t array_header_bytes) {
  std::uint64_t offset = fixed_header_bytes + array_header_bytes;
  SlotLayout layout{.payloads = std::move(payloads)};
  for (auto& payload : layout.payloads) {
    payload.offset = round_up(offset, page_bytes);
    payload.first_chunk = layout.chunks;
    offset = payload.offset + (payload.file == 0 ? payload.bytes() : 0);
    layout.chunks += divide_up(payload.bytes(), chunk_bytes);
  }
  layout.checksums_offset = round_up(offset, 8);
  return layout;
}

SlotLayout with_more_payloads(const SlotLayout& layout, const std::vector<Payload>& more) {
  auto payloads = layout.payloads;
  auto header_bytes =
      (payloads.empty() ? layout.checksums_offset : payloads.front().offset) - fixed_header_bytes;
  for (const auto& payload : more)
    header_bytes += header_bytes_for(payloads.emplace_back(payload).name, payload.shape);
  return lay_out_slot(std::move(payloads), header_bytes);
}

Counters& Counters::operator+=(const Counters& other) {
  restarts += other.restarts;
  checkpoints += other.checkpoints;
  slices += other.slices;
  uploaded_bytes += other.uploaded_bytes;
  longest_slice_ms = std::max(longest_slice_ms, other.longest_slice_ms);
  elapsed_s += other.elapsed_s;
  kernel_s += other.kernel_s;
  upload_s += other.upload_s;
  download_s += other.download_s;
  return *this;
}

}  // namespace stint
