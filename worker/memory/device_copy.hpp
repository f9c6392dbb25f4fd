#pragma once

#include <algorithm>
#include <span>

#include "worker/queue/slice_queue.hpp"

// These functions copy and fill on the device, in order with the slices. A watchdog limits copies and fills
// as it does kernels, so they go in pieces.
namespace stint {

constexpr std::uint64_t bulk_piece_bytes = 256 * mib;

// Calls `enqueue(begin, end)` for each piece of `bytes`.
template <typename Enqueue>
void in_bulk_pieces(SliceQueue& queue, std::uint64_t bytes, const Enqueue& enqueue) {
  const auto& ordered = queue.queues.ordered();
  queue.allow_for_bytes(bytes);
  for (std::uint64_t begin = 0; begin < bytes; begin += bulk_piece_bytes) {
    if (begin > 0) ordered.flush();
    enqueue(begin, std::min(bytes, begin + bulk_piece_bytes));
  }
}

inline void copy_on_device(SliceQueue& queue, const cl::Buffer& from, const cl::Buffer& to,
                           std::uint64_t bytes, std::uint64_t to_offset = 0) {
  in_bulk_pieces(queue, bytes, [&](std::uint64_t begin, std::uint64_t end) {
    queue.queues.queue().enqueueCopyBuffer(from, to, begin, to_offset + begin, end - begin);
  });
}

// NVIDIA's fill faults far into a large buffer, so the first piece is copied to the others.
inline void fill_in_pieces(const cl::CommandQueue& queue, const cl::Buffer& to, std::uint64_t bytes,
                           std::span<const std::byte> element) {
  const auto first = std::min(bytes, bulk_piece_bytes);
  if (first == 0) return;
  check_call(
      clEnqueueFillBuffer(queue(), to(), element.data(), element.size(), 0, first, 0, nullptr, nullptr),
      "clEnqueueFillBuffer");
  for (std::uint64_t begin = first; begin < bytes; begin += first) {
    queue.flush();
    queue.enqueueCopyBuffer(to, to, 0, begin, std::min(first, bytes - begin));
  }
}

inline void fill_on_device(SliceQueue& queue, const cl::Buffer& to, std::uint64_t bytes,
                           std::span<const std::byte> element) {
  queue.allow_for_bytes(bytes);
  fill_in_pieces(queue.queues.ordered(), to, bytes, element);
}

// Drivers allocate at first use. Touching a buffer at once makes a lack of memory show before any slice.
inline cl::Buffer touched_buffer(const Device& device, SliceQueue& queue, std::uint64_t bytes) {
  auto buffer = device.new_buffer(bytes);
  fill_on_device(queue, buffer, 1, std::array{std::byte{}});
  return buffer;
}

}  // namespace stint
