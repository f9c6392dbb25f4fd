#include "worker/exec/memory_commands.hpp"

namespace stint::exec {
namespace {

// Without pitches, a part of a buffer is one run of bytes.
bool is_run(const journal::Place& place, const Triple& size) {
  if (place.row_pitch == 0 && (size[1] != 1 || size[2] != 1)) journal::reject("a rectangle has no pitch");
  return place.row_pitch == 0;
}

}  // namespace

std::uint64_t piece_size(const ObjectTable::Memory& memory, const Triple& size) {
  auto bytes = memory.unit_bytes;
  for (const auto extent : size) {
    if (extent == 0 || extent > journal::piece_bytes / bytes) journal::reject("a transfer has a wrong size");
    bytes *= extent;
  }
  return bytes;
}

cl::Event enqueue_write(const cl::CommandQueue& queue, const ObjectTable::Memory& to,
                        const journal::Place& place, const Triple& size, const std::byte* data,
                        bool needs_event) {
  const auto origin = to_sizes(place.origin);
  const auto region = to_sizes(size);
  if (to.is_image)
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueWriteImage, queue, to.handle(), CL_FALSE, origin.data(),
                             region.data(), 0, 0, data);
  if (is_run(place, size))
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueWriteBuffer, queue, to.handle(), CL_FALSE, origin[0],
                             region[0], data);
  return STINT_ENQUEUE_FOR(needs_event, clEnqueueWriteBufferRect, queue, to.handle(), CL_FALSE, origin.data(),
                           to_sizes({}).data(), region.data(), place.row_pitch, place.slice_pitch, 0, 0,
                           data);
}

cl::Event enqueue_read(const cl::CommandQueue& queue, const ObjectTable::Memory& from,
                       const journal::Place& place, const Triple& size, std::byte* data, bool needs_event) {
  const auto origin = to_sizes(place.origin);
  const auto region = to_sizes(size);
  if (from.is_image)
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueReadImage, queue, from.handle(), CL_FALSE, origin.data(),
                             region.data(), 0, 0, data);
  if (is_run(place, size))
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueReadBuffer, queue, from.handle(), CL_FALSE, origin[0],
                             region[0], data);
  return STINT_ENQUEUE_FOR(needs_event, clEnqueueReadBufferRect, queue, from.handle(), CL_FALSE,
                           origin.data(), to_sizes({}).data(), region.data(), place.row_pitch,
                           place.slice_pitch, 0, 0, data);
}

cl::Event enqueue_copy(const cl::CommandQueue& queue, const ObjectTable::Memory& from,
                       const ObjectTable::Memory& to, const journal::Copy& command, bool needs_event) {
  const auto source = to_sizes(command.from.origin);
  const auto target = to_sizes(command.to.origin);
  const auto region = to_sizes(command.size);
  if (from.is_image && to.is_image)
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueCopyImage, queue, from.handle(), to.handle(),
                             source.data(), target.data(), region.data());
  if (from.is_image)
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueCopyImageToBuffer, queue, from.handle(), to.handle(),
                             source.data(), region.data(), target[0]);
  if (to.is_image)
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueCopyBufferToImage, queue, from.handle(), to.handle(),
                             source[0], target.data(), region.data());
  if (is_run(command.from, command.size))
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueCopyBuffer, queue, from.handle(), to.handle(), source[0],
                             target[0], region[0]);
  return STINT_ENQUEUE_FOR(needs_event, clEnqueueCopyBufferRect, queue, from.handle(), to.handle(),
                           source.data(), target.data(), region.data(), command.from.row_pitch,
                           command.from.slice_pitch, command.to.row_pitch, command.to.slice_pitch);
}

cl::Event enqueue_fill(const cl::CommandQueue& queue, const ObjectTable::Memory& to,
                       const journal::Fill& command, bool needs_event) {
  const auto origin = to_sizes(command.to.origin);
  const auto region = to_sizes(command.size);
  const auto& pattern = command.pattern;
  if (!to.is_image)
    return STINT_ENQUEUE_FOR(needs_event, clEnqueueFillBuffer, queue, to.handle(), pattern.data(),
                             pattern.size(), origin[0], region[0]);
  if (pattern.size() != sizeof(cl_float4)) journal::reject("a colour has a wrong size");
  return STINT_ENQUEUE_FOR(needs_event, clEnqueueFillImage, queue, to.handle(), pattern.data(), origin.data(),
                           region.data());
}

Triple whole_size(const StorageDescription& storage) {
  return storage.image.memory != 0 ? storage.image.size : Triple{storage.bytes, 1, 1};
}

}  // namespace stint::exec
