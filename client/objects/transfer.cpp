#include "client/objects/transfer.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "client/objects/sharing/shared_memory.hpp"

namespace stint::client {
namespace {

// A piece is whole slices, or whole rows of one slice, or a run within one row.
template <typename Visit>
void for_each_piece(const Part& part, const HostRegion& host, const Visit& visit) {
  const auto unit = part.memory->unit_bytes();
  Triple step{};
  auto room = journal::piece_bytes / unit;
  for (std::size_t d = 0; d < 3; ++d) {
    step[d] = std::min(part.size[d], room);
    if (step[d] == 0) return;
    room = step[d] == part.size[d] ? room / step[d] : 1;
  }
  for (Triple at{}; at[2] < part.size[2]; at[2] += step[2]) {
    for (at[1] = 0; at[1] < part.size[1]; at[1] += step[1]) {
      for (at[0] = 0; at[0] < part.size[0]; at[0] += step[0]) {
        auto place = part.place;
        Triple size{};
        for (std::size_t d = 0; d < 3; ++d) {
          place.origin[d] += at[d];
          size[d] = std::min(step[d], part.size[d] - at[d]);
        }
        visit(place, size, host.part({at[0] * unit, at[1], at[2]}, {size[0] * unit, size[1], size[2]}));
      }
    }
  }
}

SharedMemory& shared_memory_of(const Part& part) { return part.memory->context->shared_memory(); }

// A buffer's own array may be a read-only mapping of a file, to which a driver that shares it never writes.
HostRegion with_care_for_array(HostRegion host, const Memory& memory) {
  if (memory.host_pointer != nullptr && host.may_overlap(host_bytes(memory.host_pointer, memory.bytes)))
    host.writer = &writer_of_differences();
  return host;
}

template <typename Send>
void send_with_use(const Part& part, bool writes, const Send& send) {
  const std::array uses{SharedMemory::use_of(part, writes)};
  shared_memory_of(part).before(uses);
  send();
  shared_memory_of(part).after(uses);
}

}  // namespace

std::uint64_t checked_sum(std::uint64_t a, std::uint64_t b) {
  require(a <= std::numeric_limits<std::uint64_t>::max() - b, CL_INVALID_VALUE);
  return a + b;
}

std::uint64_t checked_product(std::uint64_t a, std::uint64_t b) {
  require(b == 0 || a <= std::numeric_limits<std::uint64_t>::max() / b, CL_INVALID_VALUE);
  return a * b;
}

Triple triple_at(const std::size_t* values) {
  require(values != nullptr, CL_INVALID_VALUE);
  return {values[0], values[1], values[2]};
}

Part run_of(const std::shared_ptr<Memory>& buffer, std::size_t offset, std::size_t bytes) {
  require(checked_sum(offset, bytes) <= buffer->bytes, CL_INVALID_VALUE);
  return {buffer, {.memory = buffer->id, .origin = {offset, 0, 0}}, {bytes, 1, 1}};
}

void send_write(const Sender& sender, const Part& to, const HostRegion& from) {
  // An earlier read may be what fills this memory, with no wait of the program's in between.
  sender.connection.wait_for_reads_into(from);
  std::vector<std::byte> packed;
  for_each_piece(to, from, [&](const journal::Place& place, const Triple& size, const HostRegion& piece) {
    if (piece.has_gaps()) {
      packed.resize(piece.bytes());
      piece.gather(packed.data());
    }
    sender.send(journal::Write{place, size, {piece.has_gaps() ? packed.data() : piece.start, piece.bytes()}});
  });
}

void send_read(const Sender& sender, const Part& from, const Expectation& whole) {
  for_each_piece(from, whole.data,
                 [&](const journal::Place& place, const Triple& size, const HostRegion& piece) {
                   Expectation expectation = whole;
                   expectation.data = piece;
                   sender.send(journal::Read{place, size}, std::move(expectation));
                 });
}

void send_contents(const Sender& sender, const Part& whole, const HostRegion& contents) {
  if (whole.memory->host_pointer == nullptr || !shared_memory_of(whole).add_array(whole, contents))
    send_write(sender, whole, contents);
}

void enqueue_write(Queue& queue, Call call, cl_bool blocking, const Part& to, const HostRegion& from) {
  require(from.start != nullptr, CL_INVALID_VALUE);
  to.memory->require_host_access(false, true);
  if (blocking != CL_FALSE) call.blocking = Blocking::until_copied;
  queue.enqueue(call, [=](const Sender& sender) {
    if (shared_memory_of(to).transfer(sender, to, from, true)) return;
    send_with_use(to, true, [&] { send_write(sender, to, from); });
  });
}

void enqueue_read(Queue& queue, Call call, cl_bool blocking, const Part& from, const HostRegion& to) {
  require(to.start != nullptr, CL_INVALID_VALUE);
  from.memory->require_host_access(true, false);
  if (blocking != CL_FALSE) call.blocking = Blocking::yes;
  queue.enqueue(call, [=](const Sender& sender) {
    if (shared_memory_of(from).transfer(sender, from, to, false)) return;
    send_with_use(from, false,
                  [&] { send_read(sender, from, {.data = with_care_for_array(to, *from.memory)}); });
  });
}

void enqueue_copy(Queue& queue, const Call& call, const Part& from, const Part& to, const Triple& size) {
  queue.enqueue(call, [=](const Sender& sender) {
    const std::array uses{SharedMemory::use_of(from, false), SharedMemory::use_of(to, true)};
    shared_memory_of(to).before(uses);
    sender.send(journal::Copy{from.place, to.place, size});
    shared_memory_of(to).after(uses);
  });
}

void enqueue_fill(Queue& queue, const Call& call, const Part& to, const void* pattern,
                  std::size_t pattern_bytes) {
  queue.enqueue(
      call, [to, copy = std::string(static_cast<const char*>(pattern), pattern_bytes)](const Sender& sender) {
        if (to.size[0] > 0)
          send_with_use(to, true, [&] { sender.send(journal::Fill{to.place, to.size, copy}); });
      });
}

void* enqueue_map(Queue& queue, Call call, cl_bool blocking, cl_map_flags flags, const Part& part) {
  constexpr cl_map_flags read_and_write = CL_MAP_READ | CL_MAP_WRITE;
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  require(discards || (flags & ~read_and_write) == 0, CL_INVALID_VALUE);
  auto& memory = *part.memory;
  memory.require_host_access((flags & CL_MAP_READ) != 0, (flags & ~cl_map_flags{CL_MAP_READ}) != 0);

  const auto copy = memory.host_copy();
  const auto& origin = part.place.origin;
  const auto unit = memory.unit_bytes();
  const auto host = HostRegion{copy.get(), {}, memory.row_pitch, memory.slice_pitch}.part(
      {origin[0] * unit, origin[1], origin[2]}, {part.size[0] * unit, part.size[1], part.size[2]});
  if (blocking != CL_FALSE) call.blocking = Blocking::yes;
  // Drivers take a map with no flags as one for reading and writing.
  const bool is_written = flags != CL_MAP_READ;
  queue.enqueue(call, [=](const Sender& sender) {
    if (!shared_memory_of(part).map(sender, part, host, is_written) && !discards)
      send_read(sender, part, {.data = with_care_for_array(host, *part.memory), .data_owner = copy});
  });
  memory.add_map({part.place, part.size, host, is_written});
  return host.start;
}

void enqueue_unmap(Queue& queue, const Call& call, const std::shared_ptr<Memory>& memory,
                   const void* pointer) {
  const auto mapped = memory->take_map(pointer);
  require(mapped.has_value(), CL_INVALID_VALUE);
  try {
    queue.enqueue(call, [memory, map = *mapped](const Sender& sender) {
      const Part part{memory, map.place, map.size};
      if (shared_memory_of(part).unmap(sender, part, map.host, map.is_written) || !map.is_written) return;
      send_write(sender, part, map.host);
      shared_memory_of(part).after(std::array{SharedMemory::use_of(part, true)});
    });
  } catch (const CallError&) {
    memory->add_map(*mapped);
    throw;
  }
}

}  // namespace stint::client
