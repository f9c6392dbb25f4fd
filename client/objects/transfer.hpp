#pragma once

#include "client/objects/memory.hpp"

// Moves data between the program and a memory object, in pieces that fit the journal. Buffers and images
// differ only in how their callers check and describe a part.
namespace stint::client {

// A checked part of a memory object. Its size is in the object's units: bytes or pixels.
struct Part {
  std::shared_ptr<Memory> memory;
  journal::Place place;
  Triple size{};
};

// Sums and products of a program's numbers. One that overflows is CL_INVALID_VALUE.
std::uint64_t checked_sum(std::uint64_t a, std::uint64_t b);
std::uint64_t checked_product(std::uint64_t a, std::uint64_t b);
// Fails for a null pointer.
Triple triple_at(const std::size_t* values);
Part run_of(const std::shared_ptr<Memory>& buffer, std::size_t offset, std::size_t bytes);

void send_write(const Sender& sender, const Part& to, const HostRegion& from);
// The expectation's data is where the whole part goes.
void send_read(const Sender& sender, const Part& from, const Expectation& whole);
// For a new object. It sends nothing yet where the driver would leave them in the program's array.
void send_contents(const Sender& sender, const Part& whole, const HostRegion& contents);

// Sends the command with a new object's number as its `memory`, and then the contents if there are any.
template <typename Command>
cl_mem create_memory(const std::shared_ptr<Memory>& memory, Command command, bool judged = false,
                     const Triple& size = {}, const HostRegion& contents = {}) {
  auto& connection = memory->context->connection;
  const Lock turn(connection.turn);
  const ObjectId id = command.memory = connection.new_object();
  connection.send(command, {}, judged);
  memory->id = id;
  if (contents.start != nullptr) send_contents({connection}, {memory, {.memory = id}, size}, contents);
  return hand_out(memory);
}

// The blocking flag is the program's.
void enqueue_write(Queue& queue, Call call, cl_bool blocking, const Part& to, const HostRegion& from);
void enqueue_read(Queue& queue, Call call, cl_bool blocking, const Part& from, const HostRegion& to);
void enqueue_copy(Queue& queue, const Call& call, const Part& from, const Part& to, const Triple& size);
void enqueue_fill(Queue& queue, const Call& call, const Part& to, const void* pattern,
                  std::size_t pattern_bytes);
void* enqueue_map(Queue& queue, Call call, cl_bool blocking, cl_map_flags flags, const Part& part);
void enqueue_unmap(Queue& queue, const Call& call, const std::shared_ptr<Memory>& memory,
                   const void* pointer);

}  // namespace stint::client
