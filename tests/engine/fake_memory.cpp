// The fake GPU's buffers, and the commands that move their bytes.
#include <algorithm>
#include <cstdlib>

#include "tests/engine/fake_objects.hpp"

namespace stint::engine_test {
namespace {

// One side of a transfer. A plain run of bytes is a rectangle with one row.
struct Rectangle {
  Rectangle(const void* host, const size_t* origin, const size_t* region, size_t row, size_t slice)
      : size{region[0], region[1], region[2]},
        row_pitch(row == 0 ? size[0] : row),
        slice_pitch(slice == 0 ? row_pitch * size[1] : slice),
        start(static_cast<std::byte*>(const_cast<void*>(host)) + origin[0] + origin[1] * row_pitch +
              origin[2] * slice_pitch) {}

  Rectangle(cl_mem buffer, const size_t* origin, const size_t* region, size_t row, size_t slice)
      : Rectangle(buffer->bytes.data(), origin, region, row, slice) {
    // No sanitizer would see an access that leaves a sub-buffer and stays in its parent.
    if (row_start(rows() - 1) + size[0] > buffer->bytes.data() + buffer->bytes.size()) std::abort();
  }

  template <typename Memory>
  Rectangle(Memory memory, size_t offset, size_t bytes)
      : Rectangle(memory, Sizes{offset, 0, 0}.data(), Sizes{bytes, 1, 1}.data(), 0, 0) {}

  [[nodiscard]] std::size_t rows() const { return size[1] * size[2]; }
  [[nodiscard]] std::byte* row_start(std::size_t row) const {
    return start + row % size[1] * row_pitch + row / size[1] * slice_pitch;
  }

  Sizes size;
  std::size_t row_pitch;
  std::size_t slice_pitch;
  std::byte* start;
};

using Command = FakeGpu::Command;

cl_int move_bytes(cl_command_queue queue, Command kind, const Rectangle& from, const Rectangle& to,
                  cl_bool blocking, cl_uint count, const cl_event* waits, cl_event* event) {
  const auto work = [=] {
    const auto silence = queue->gpu.silence();
    for (std::size_t row = 0; row < to.rows(); ++row) {
      if (silence == FakeGpu::Silence::none) std::memcpy(to.row_start(row), from.row_start(row), to.size[0]);
      if (silence == FakeGpu::Silence::zeros && kind == Command::download)
        std::memset(to.row_start(row), 0, to.size[0]);
    }
  };
  cl_event command = queue->add(kind, work, count, waits, event);
  return blocking == CL_TRUE ? command->wait() : CL_SUCCESS;
}

}  // namespace

// The parameters have plainer names here than in cl.h.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* contents, cl_int* status) {
  if (!gpu_of(context).has_room_for(bytes)) return made(cl_mem{}, status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  cl_mem buffer = gpu_of(context).objects().add<_cl_mem>();
  buffer->gpu = &gpu_of(context);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0 && buffer->gpu->shares_arrays) {
    buffer->bytes = {static_cast<std::byte*>(contents), bytes};
    return made(buffer, status);
  }
  buffer->storage = std::make_unique_for_overwrite<cl_uint[]>((bytes + 3) / 4);
  buffer->bytes = {reinterpret_cast<std::byte*>(buffer->storage.get()), bytes};
  // A driver need not clear new memory.
  std::memset(buffer->bytes.data(), 0xBA, bytes);
  if (contents != nullptr) std::memcpy(buffer->bytes.data(), contents, bytes);
  return made(buffer, status);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags, cl_buffer_create_type, const void* info,
                         cl_int* status) {
  const auto& region = *static_cast<const cl_buffer_region*>(info);
  if (region.origin % 4 != 0) return made(cl_mem{}, status, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  cl_mem part = parent->gpu->objects().add<_cl_mem>();
  part->bytes = parent->bytes.subspan(region.origin, region.size);
  return made(part, status);
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info query, size_t room, void* to, size_t* size) {
  if (query == CL_MEM_FLAGS) return Answer{room, to, size}.value(cl_mem_flags{CL_MEM_READ_WRITE});
  return Answer{room, to, size}.value(memory->bytes.size());
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void* to, cl_uint count, const cl_event* waits, cl_event* event) {
  return move_bytes(queue, Command::download, {buffer, offset, bytes}, {to, 0, bytes}, blocking, count, waits,
                    event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void* from, cl_uint count, const cl_event* waits,
                            cl_event* event) {
  return move_bytes(queue, Command::upload, {from, 0, bytes}, {buffer, offset, bytes}, blocking, count, waits,
                    event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, cl_uint count, const cl_event* waits,
                           cl_event* event) {
  return move_bytes(queue, Command::other, {from, from_offset, bytes}, {to, to_offset, bytes}, CL_FALSE,
                    count, waits, event);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                               const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                               size_t host_row, size_t host_slice, void* to, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return move_bytes(queue, Command::download, {buffer, origin, region, row, slice},
                    {to, host_origin, region, host_row, host_slice}, blocking, count, waits, event);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                                const size_t* host_origin, const size_t* region, size_t row, size_t slice,
                                size_t host_row, size_t host_slice, const void* from, cl_uint count,
                                const cl_event* waits, cl_event* event) {
  return move_bytes(queue, Command::upload, {from, host_origin, region, host_row, host_slice},
                    {buffer, origin, region, row, slice}, blocking, count, waits, event);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* from_origin,
                               const size_t* to_origin, const size_t* region, size_t from_row,
                               size_t from_slice, size_t to_row, size_t to_slice, cl_uint count,
                               const cl_event* waits, cl_event* event) {
  return move_bytes(queue, Command::other, {from, from_origin, region, from_row, from_slice},
                    {to, to_origin, region, to_row, to_slice}, CL_FALSE, count, waits, event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_bytes,
                           size_t offset, size_t bytes, cl_uint count, const cl_event* waits,
                           cl_event* event) {
  const auto fill = [queue, bytes, start = Rectangle(buffer, offset, bytes).start,
                     first = std::string(static_cast<const char*>(pattern), pattern_bytes)] {
    if (queue->gpu.silence() != FakeGpu::Silence::none) return;
    std::memcpy(start, first.data(), first.size());
    for (auto done = first.size(); done < bytes; done *= 2)
      std::memcpy(start + done, start, std::min(done, bytes - done));
  };
  queue->add(Command::other, fill, count, waits, event);
  return CL_SUCCESS;
}

void* clEnqueueMapBuffer(cl_command_queue, cl_mem buffer, cl_bool, cl_map_flags, size_t offset, size_t,
                         cl_uint, const cl_event*, cl_event*, cl_int* status) {
  return made(&buffer->bytes[offset], status);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue, cl_mem, void*, cl_uint, const cl_event*, cl_event*) {
  return CL_SUCCESS;
}

// An image has four channels, of floats or of bytes. It can be made and cleared, but it holds no pixels.
cl_mem clCreateImage(cl_context context, cl_mem_flags, const cl_image_format* format, const cl_image_desc*,
                     void*, cl_int* status) {
  cl_mem image = gpu_of(context).objects().add<_cl_mem>();
  image->pixel_bytes = format->image_channel_data_type == CL_FLOAT ? 16 : 4;
  return made(image, status);
}

cl_int clGetImageInfo(cl_mem image, cl_image_info query, size_t room, void* to, size_t* size) {
  return query == CL_IMAGE_ELEMENT_SIZE ? Answer{room, to, size}.value(image->pixel_bytes) : CL_INVALID_VALUE;
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem, const void*, const size_t*, const size_t*,
                          cl_uint count, const cl_event* waits, cl_event* event) {
  return clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

cl_int clGetSupportedImageFormats(cl_context, cl_mem_flags, cl_mem_object_type, cl_uint, cl_image_format*,
                                  cl_uint*) {
  return CL_INVALID_OPERATION;
}
cl_int clEnqueueReadImage(cl_command_queue, cl_mem, cl_bool, const size_t*, const size_t*, size_t, size_t,
                          void*, cl_uint, const cl_event*, cl_event*) {
  return CL_INVALID_OPERATION;
}
cl_int clEnqueueWriteImage(cl_command_queue, cl_mem, cl_bool, const size_t*, const size_t*, size_t, size_t,
                           const void*, cl_uint, const cl_event*, cl_event*) {
  return CL_INVALID_OPERATION;
}
cl_int clEnqueueCopyImage(cl_command_queue, cl_mem, cl_mem, const size_t*, const size_t*, const size_t*,
                          cl_uint, const cl_event*, cl_event*) {
  return CL_INVALID_OPERATION;
}
cl_int clEnqueueCopyImageToBuffer(cl_command_queue, cl_mem, cl_mem, const size_t*, const size_t*, size_t,
                                  cl_uint, const cl_event*, cl_event*) {
  return CL_INVALID_OPERATION;
}
cl_int clEnqueueCopyBufferToImage(cl_command_queue, cl_mem, cl_mem, size_t, const size_t*, const size_t*,
                                  cl_uint, const cl_event*, cl_event*) {
  return CL_INVALID_OPERATION;
}
cl_sampler clCreateSampler(cl_context, cl_bool, cl_addressing_mode, cl_filter_mode, cl_int* status) {
  return made(cl_sampler{}, status, CL_INVALID_OPERATION);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace stint::engine_test
