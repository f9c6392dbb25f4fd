#pragma once

#include "worker/exec/object_table.hpp"

// The commands that move or fill memory. None of them blocks, and the driver checks their bounds.
// Without `needs_event` the result is null, since an event can cost more than a small command.
namespace stint::exec {

// Of a read or a write. More than a piece is a damaged journal.
std::uint64_t piece_size(const ObjectTable::Memory& memory, const Triple& size);

cl::Event enqueue_write(const cl::CommandQueue& queue, const ObjectTable::Memory& to,
                        const journal::Place& place, const Triple& size, const std::byte* data,
                        bool needs_event = true);
cl::Event enqueue_read(const cl::CommandQueue& queue, const ObjectTable::Memory& from,
                       const journal::Place& place, const Triple& size, std::byte* data,
                       bool needs_event = true);
cl::Event enqueue_copy(const cl::CommandQueue& queue, const ObjectTable::Memory& from,
                       const ObjectTable::Memory& to, const journal::Copy& command, bool needs_event);
cl::Event enqueue_fill(const cl::CommandQueue& queue, const ObjectTable::Memory& to,
                       const journal::Fill& command, bool needs_event);

// The size that, at an empty Place, covers all of it: for saving and restoring its contents with the above.
Triple whole_size(const StorageDescription& storage);

}  // namespace stint::exec
