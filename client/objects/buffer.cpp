#include <algorithm>
#include <bit>

#include "client/objects/transfer.hpp"

namespace stint::client {
namespace {

constexpr std::size_t most_pattern_bytes = 128;

// A rectangle in linear memory, with its pitches checked and their defaults filled in.
struct Rectangle {
  Rectangle(const size_t* corner, const Triple& region, size_t given_row_pitch, size_t given_slice_pitch)
      : origin(triple_at(corner)), size(region), row_pitch(given_row_pitch == 0 ? size[0] : given_row_pitch) {
    require(std::ranges::find(size, 0U) == size.end() && row_pitch >= size[0], CL_INVALID_VALUE);
    const auto least_slice_pitch = checked_product(size[1], row_pitch);
    slice_pitch = given_slice_pitch == 0 ? least_slice_pitch : given_slice_pitch;
    require(slice_pitch >= least_slice_pitch && slice_pitch % row_pitch == 0, CL_INVALID_VALUE);
    begin = offset_of(origin);
    end = checked_sum(begin, offset_of({size[0], size[1] - 1, size[2] - 1}));
  }

  [[nodiscard]] std::uint64_t offset_of(const Triple& at) const {
    return checked_sum(checked_sum(checked_product(at[2], slice_pitch), checked_product(at[1], row_pitch)),
                       at[0]);
  }
  [[nodiscard]] Part in(const std::shared_ptr<Memory>& buffer) const {
    require(end <= buffer->bytes, CL_INVALID_VALUE);
    return {buffer, {buffer->id, origin, row_pitch, slice_pitch}, size};
  }
  [[nodiscard]] HostRegion at(const void* pointer) const {
    require(pointer != nullptr, CL_INVALID_VALUE);
    return {host_bytes(pointer, 0).start + begin, size, row_pitch, slice_pitch};
  }

  Triple origin;
  Triple size;
  std::uint64_t row_pitch;
  std::uint64_t slice_pitch = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// Both rectangles' rows ascend, so one walk through the two lists finds any pair that overlaps.
bool rows_overlap(const Rectangle& a, std::uint64_t a_base, const Rectangle& b, std::uint64_t b_base) {
  if (a_base + a.end <= b_base + b.begin || b_base + b.end <= a_base + a.begin) return false;
  const auto row_start = [](const Rectangle& r, std::uint64_t row) {
    return r.begin + r.offset_of({0, row % r.size[1], row / r.size[1]});
  };
  const auto rows = a.size[1] * a.size[2];
  for (std::uint64_t i = 0, j = 0; i < rows && j < rows;) {
    const auto in_a = a_base + row_start(a, i);
    const auto in_b = b_base + row_start(b, j);
    if (std::max(in_a, in_b) - std::min(in_a, in_b) < a.size[0]) return true;
    ++(in_a < in_b ? i : j);
  }
  return false;
}

}  // namespace
}  // namespace stint::client

using namespace stint::client;

cl_mem CL_API_CALL clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                                cl_mem_flags flags, size_t size, void* host_ptr,
                                                cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto self = std::make_shared<Memory>(get<Context>(context), CL_MEM_OBJECT_BUFFER, flags);
    self->properties = memory_properties(properties);
    check_memory_flags(flags);
    require(size > 0 && size <= self->context->most<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            CL_INVALID_BUFFER_SIZE);
    check_host_pointer(flags, host_ptr);
    self->bytes = size;
    if ((flags & CL_MEM_USE_HOST_PTR) != 0) self->host_pointer = static_cast<std::byte*>(host_ptr);
    const stint::journal::CreateBuffer command{0, self->kernel_access(), size, host_ptr != nullptr};
    auto& allowance = self->context->buffer_allowance;
    try {
      return create_memory(self, command, !allowance.take(size), {size, 1, 1}, host_bytes(host_ptr, size));
    } catch (const CallError&) {
      allowance.close();
      throw;
    }
  });
}

cl_mem CL_API_CALL clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host_ptr,
                                  cl_int* errcode_ret) {
  return clCreateBufferWithProperties(context, nullptr, flags, size, host_ptr, errcode_ret);
}

cl_mem CL_API_CALL clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                                     cl_buffer_create_type buffer_create_type, const void* buffer_create_info,
                                     cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto parent = get<Memory>(buffer);
    require(!parent->image && !parent->parent, CL_INVALID_MEM_OBJECT);
    const auto self =
        std::make_shared<Memory>(parent->context, CL_MEM_OBJECT_BUFFER, inherit_flags(flags, *parent));
    require(buffer_create_type == CL_BUFFER_CREATE_TYPE_REGION && buffer_create_info != nullptr,
            CL_INVALID_VALUE);
    const auto region = *static_cast<const cl_buffer_region*>(buffer_create_info);
    require(region.size > 0, CL_INVALID_BUFFER_SIZE);
    run_of(parent, region.origin, region.size);
    const auto is_aligned = [&](const auto& device) {
      return region.origin %
                 std::max(device->answers.template value<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, 1U) ==
             0;
    };
    // Some drivers take any offset, so the driver judges one that is not aligned.
    const bool judged = !std::ranges::all_of(self->context->devices, is_aligned);
    self->parent = parent;
    self->offset = region.origin;
    self->bytes = region.size;
    if (parent->host_pointer != nullptr) self->host_pointer = parent->host_pointer + region.origin;
    return create_memory(
        self,
        stint::journal::CreateSubBuffer{0, parent->id, self->kernel_access(), region.origin, region.size},
        judged);
  });
}

cl_int CL_API_CALL clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                                       size_t offset, size_t size, void* ptr, cl_uint num_events_in_wait_list,
                                       const cl_event* event_wait_list, cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto part = run_of(get_buffer(queue, buffer), offset, size);
    enqueue_read(queue, {CL_COMMAND_READ_BUFFER, num_events_in_wait_list, event_wait_list, event},
                 blocking_read, part, host_bytes(ptr, size));
  });
}

cl_int CL_API_CALL clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                                        size_t offset, size_t size, const void* ptr,
                                        cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                        cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto part = run_of(get_buffer(queue, buffer), offset, size);
    enqueue_write(queue, {CL_COMMAND_WRITE_BUFFER, num_events_in_wait_list, event_wait_list, event},
                  blocking_write, part, host_bytes(ptr, size));
  });
}

cl_int CL_API_CALL clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer,
                                           cl_bool blocking_read, const size_t* buffer_origin,
                                           const size_t* host_origin, const size_t* region,
                                           size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                           size_t host_row_pitch, size_t host_slice_pitch, void* ptr,
                                           cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                           cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto memory = get_buffer(queue, buffer);
    enqueue_read(queue, {CL_COMMAND_READ_BUFFER_RECT, num_events_in_wait_list, event_wait_list, event},
                 blocking_read,
                 Rectangle(buffer_origin, triple_at(region), buffer_row_pitch, buffer_slice_pitch).in(memory),
                 Rectangle(host_origin, triple_at(region), host_row_pitch, host_slice_pitch).at(ptr));
  });
}

cl_int CL_API_CALL clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer,
                                            cl_bool blocking_write, const size_t* buffer_origin,
                                            const size_t* host_origin, const size_t* region,
                                            size_t buffer_row_pitch, size_t buffer_slice_pitch,
                                            size_t host_row_pitch, size_t host_slice_pitch, const void* ptr,
                                            cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                            cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto memory = get_buffer(queue, buffer);
    enqueue_write(
        queue, {CL_COMMAND_WRITE_BUFFER_RECT, num_events_in_wait_list, event_wait_list, event},
        blocking_write,
        Rectangle(buffer_origin, triple_at(region), buffer_row_pitch, buffer_slice_pitch).in(memory),
        Rectangle(host_origin, triple_at(region), host_row_pitch, host_slice_pitch).at(ptr));
  });
}

cl_int CL_API_CALL clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                                       size_t src_offset, size_t dst_offset, size_t size,
                                       cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                       cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto from = run_of(get_buffer(queue, src_buffer), src_offset, size);
    const auto to = run_of(get_buffer(queue, dst_buffer), dst_offset, size);
    const Call call{CL_COMMAND_COPY_BUFFER, num_events_in_wait_list, event_wait_list, event};
    // Drivers differ on an empty copy.
    if (size == 0) {
      return queue.enqueue(call, [from, to](const Sender& sender) {
        sender.send(stint::journal::Copy{from.place, to.place, from.size}, {}, true);
      });
    }
    const auto source = from.memory->offset + src_offset;
    const auto target = to.memory->offset + dst_offset;
    require(&from.memory->root() != &to.memory->root() ||
                std::max(source, target) - std::min(source, target) >= size,
            CL_MEM_COPY_OVERLAP);
    enqueue_copy(queue, call, from, to, from.size);
  });
}

cl_int CL_API_CALL clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer,
                                           cl_mem dst_buffer, const size_t* src_origin,
                                           const size_t* dst_origin, const size_t* region,
                                           size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch,
                                           size_t dst_slice_pitch, cl_uint num_events_in_wait_list,
                                           const cl_event* event_wait_list, cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto from = get_buffer(queue, src_buffer);
    const auto to = get_buffer(queue, dst_buffer);
    const Rectangle source(src_origin, triple_at(region), src_row_pitch, src_slice_pitch);
    const Rectangle target(dst_origin, source.size, dst_row_pitch, dst_slice_pitch);
    const auto from_part = source.in(from);
    const auto to_part = target.in(to);
    require(from != to || source.row_pitch == target.row_pitch || source.slice_pitch == target.slice_pitch,
            CL_INVALID_VALUE);
    require(&from->root() != &to->root() || !rows_overlap(source, from->offset, target, to->offset),
            CL_MEM_COPY_OVERLAP);
    enqueue_copy(queue, {CL_COMMAND_COPY_BUFFER_RECT, num_events_in_wait_list, event_wait_list, event},
                 from_part, to_part, source.size);
  });
}

cl_int CL_API_CALL clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void* pattern,
                                       size_t pattern_size, size_t offset, size_t size,
                                       cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                       cl_event* event) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto part = run_of(get_buffer(queue, buffer), offset, size);
    require(pattern != nullptr && std::has_single_bit(pattern_size) && pattern_size <= most_pattern_bytes &&
                offset % pattern_size == 0 && size % pattern_size == 0,
            CL_INVALID_VALUE);
    enqueue_fill(queue, {CL_COMMAND_FILL_BUFFER, num_events_in_wait_list, event_wait_list, event}, part,
                 pattern, pattern_size);
  });
}

void* CL_API_CALL clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                                     cl_map_flags map_flags, size_t offset, size_t size,
                                     cl_uint num_events_in_wait_list, const cl_event* event_wait_list,
                                     cl_event* event, cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto queue = get<Queue>(command_queue);
    const auto part = run_of(get_buffer(*queue, buffer), offset, size);
    require(size > 0, CL_INVALID_VALUE);
    return enqueue_map(*queue, {CL_COMMAND_MAP_BUFFER, num_events_in_wait_list, event_wait_list, event},
                       blocking_map, map_flags, part);
  });
}
