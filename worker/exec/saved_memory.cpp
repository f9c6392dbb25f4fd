#include "worker/exec/saved_memory.hpp"

#include "shared/journal/named.hpp"
#include "worker/exec/memory_commands.hpp"
#include "worker/memory/device_copy.hpp"

namespace stint::exec {
namespace {

// Memory that nothing has touched is all zeros, as it will be when it is made again. A kernel can cast
// `const` away, so memory that a kernel has only been lent counts as touched.
bool has_contents(const StorageDescription& storage) {
  return storage.changed_at != 0 || storage.lent_to_kernel_at != 0;
}

Payload payload_of(const StorageDescription& storage) {
  Payload payload{fmt::format("{} {}", storage.id(), storage.name), ElementType::u8, {storage.bytes}};
  auto name = storage.element_type.substr(0, storage.element_type.find_first_of("0123456789*"));
  if (name.starts_with("unsigned ")) name.replace(0, 9, "u");
  if (const auto type = element_type_named(name); type && storage.bytes % traits(*type).bytes == 0) {
    payload.type = *type;
    payload.shape = {storage.bytes / traits(*type).bytes};
  }
  return payload;
}

cl::Buffer buffer_of(const ObjectTable::Memory& memory) { return cl::Buffer(memory.handle(), true); }

// Returns no version for memory that is likely to change again, or that is so small that a copy costs less
// than a digest. No command tells whether a kernel has cast `const` away, so the device is asked for the
// digest of a buffer that a kernel was lent. There is no such cast for an image.
std::string version_of(const StorageDescription& storage, const ObjectTable::Memory& memory,
                       const SavedUntil& previous, IntegrityCheck& integrity) {
  const bool is_written = storage.written_by_kernel_at != 0 && storage.written_by_kernel_at >= previous.next;
  // A checkpoint may come in the middle of a large upload, whose rest is no sign of change.
  const bool is_refilled = storage.id() <= previous.last_storage && storage.changed_at >= previous.next &&
                           storage.changed_at != storage.filled_at;
  if (is_written || is_refilled || storage.bytes < chunk_bytes) return {};
  const bool is_in_doubt = storage.lent_to_kernel_at != 0 && !memory.is_image;
  return fmt::format("{} {} {}", storage.id(), storage.changed_at,
                     is_in_doubt ? integrity.digest_of(buffer_of(memory), storage.bytes) : 0);
}

// The device may be fuller than this worker knows. If it has been reset instead, that shows again at once.
cl::Buffer try_room_for_copies(const Device& device, SliceQueue& queue, std::uint64_t bytes) {
  try {
    if (bytes <= most_copied_bytes(device.info)) return touched_buffer(device, queue, bytes);
  } catch (const cl::Error&) {
    return {};
  }
  return {};
}

}  // namespace

// The program, and others beside it, may want the rest. A copy on a CPU would only take cores from the
// kernels.
std::uint64_t most_copied_bytes(const DeviceInfo& device) {
  return device.is_cpu() || !device.is_thread_safe() ? 0 : device.memory_bytes / 16;
}

SavedContext read_saved_context(const SlotReader* slot, const SlotLayout& layout) {
  if (slot == nullptr) return {};
  std::string bytes(layout.payloads.at(0).bytes(), '\0');
  slot->read(layout.payloads.front(), 0, std::as_writable_bytes(std::span(bytes)));
  return journal::decode_named<SavedContext>(bytes, "context");
}

void restore_memory(const SlotReader& slot, const SlotLayout& layout, const SavedContext& saved,
                    ObjectTable& objects, SliceQueue& queue, Transfer& up) {
  std::size_t index = 0;
  for (const auto& storage : saved.runner.objects.storage) {
    if (!has_contents(storage)) continue;
    const Payload& payload = layout.payloads.at(++index);
    const auto& memory = objects.memory(storage.id());
    queue.allow_for_bytes(memory.is_image ? storage.bytes : 0);
    const auto task = up.tasks.add([&, made = queue.queues.mark()] {
      sleep_until_complete(made);
      if (!memory.is_image) {
        return up.move(
            buffer_of(memory), storage.bytes,
            [&](std::uint64_t offset, std::span<std::byte> piece) { slot.read(payload, offset, piece); });
      }
      std::vector<std::byte> pixels(storage.bytes);
      slot.read(payload, 0, pixels);
      const cl::Event written = enqueue_write(up.queue(), memory, {}, whole_size(storage), pixels.data());
      up.queue().flush();
      sleep_until_complete(written);
    });
    queue.wait_for(task, "restoring the program's memory");
  }
}

SavedUntil saved_until(const SavedContext& saved) {
  const auto& storage = saved.runner.objects.storage;
  return {saved.runner.next, storage.empty() ? 0 : storage.back().id()};
}

SnapshotRequest snapshot_of(const SavedContext& saved, const SavedUntil& previous, ObjectTable& objects,
                            Engine& engine, DeviceSession& session) {
  const auto began = Clock::now();
  Transfer& down = session.down;
  SliceQueue& queue = engine.queue();
  auto description = journal::encode_named(saved);
  std::vector<Payload> payloads{{"0 ", ElementType::u8, {description.size()}}};
  SnapshotRequest request{.from_copies = true, .make_room = [&session, &queue](std::uint64_t bytes) {
                            return try_room_for_copies(session.device, queue, bytes);
                          }};
  // The slot is opened by a download task, so every write to it must be one too.
  const auto download = [&queue, &down](std::function<void()> work) {
    queue.wait_for(down.tasks.add(std::move(work)), "writing a checkpoint");
  };
  // It also holds what was learnt of launches that are yet to come, and a repeat stops before those.
  request.chunks_before_work = divide_up(description.size(), chunk_bytes);
  request.memory.push_back({.contents = std::move(description)});
  for (const auto& storage : saved.runner.objects.storage) {
    if (!has_contents(storage)) continue;
    payloads.push_back(payload_of(storage));
    const auto& memory = objects.memory(storage.id());
    auto& entry = request.memory.emplace_back();
    entry.version = version_of(storage, memory, previous, engine.integrity());
    if (!memory.is_image) {
      entry.buffer = buffer_of(memory);
      continue;
    }
    entry.download = [&queue, &down, download, memory, storage](const Transfer::Handler& handle) {
      queue.allow_for_bytes(storage.bytes);
      download([&] {
        std::vector<std::byte> pixels(storage.bytes);
        const cl::Event read = enqueue_read(down.queue(), memory, {}, whole_size(storage), pixels.data());
        down.queue().flush();
        sleep_until_complete(read);
        handle(0, pixels);
      });
    };
  }
  std::uint64_t header_bytes = 0;
  for (const auto& payload : payloads) header_bytes += header_bytes_for(payload.name, payload.shape);
  request.snapshot.layout = lay_out_slot(std::move(payloads), header_bytes);
  request.preparation = since(began);
  return request;
}

}  // namespace stint::exec
