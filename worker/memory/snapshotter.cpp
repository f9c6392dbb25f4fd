#include "worker/memory/snapshotter.hpp"

#include "worker/memory/device_copy.hpp"

namespace stint {

void Snapshotter::lay_out(SnapshotRequest& request) {
  SlotLayout& layout = request.snapshot.layout;
  for (std::size_t i = 0; i < layout.payloads.size(); ++i) {
    const std::string& version = request.memory.at(i).version;
    if (!version.empty() && layout.payloads[i].bytes() >= PayloadFiles::least_bytes)
      files_.place(layout.payloads[i], version);
  }
  layout = with_more_payloads(layout, request.own_payloads);
}

const std::vector<std::byte>* Snapshotter::saved(const Payload& payload, const std::string& version,
                                                 const Versions& held) const {
  if (payload.file != 0) return files_.checksums_of(payload);
  const auto found = held.find({version, payload.offset});
  return found == held.end() ? nullptr : &found->second;
}

// Only what the slot lacks is copied.
bool Snapshotter::try_make_room(SnapshotRequest& request, const Versions& held) const {
  constexpr std::uint64_t alignment = 256;
  const auto began = Clock::now();
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < request.memory.size(); ++i) {
    auto& memory = request.memory[i];
    const Payload& payload = request.snapshot.layout.payloads.at(i);
    if (saved(payload, memory.version, held) != nullptr) continue;
    if (memory.download) return false;
    memory.copy_offset = bytes;
    if (memory.contents.empty()) bytes += round_up(payload.bytes(), alignment);
  }
  const cl::Buffer room = bytes == 0 ? cl::Buffer() : request.make_room(bytes);
  for (auto& memory : request.memory) memory.copy = room;
  request.preparation += since(began);
  return room() != nullptr;
}

void Snapshotter::take(const Path& slot, SnapshotRequest request) {
  lay_out(request);
  if (request.from_copies && request.make_room) request.from_copies = try_make_room(request, slots_[slot]);
  const bool from_copies = request.from_copies;
  if (!from_copies) queue_.wait_until_at_most(0);
  const auto began = Clock::now();
  pending_ = std::make_unique<Pending>();
  Pending& pending = *pending_;
  pending.slot = slot;
  pending.held = std::exchange(slots_[slot], {});
  pending.request = std::move(request);
  pending.slices = queue_.closed();
  const SlotLayout& layout = pending.request.snapshot.layout;
  down_.tasks.add([this, &pending, &layout] {
    pending.writer.emplace(pending.slot, layout, pending.request.will_be_flushed);
    for (const Payload& payload : layout.payloads) {
      if (payload.file != 0 && files_.checksums_of(payload) == nullptr) pending.writer->make_file(payload);
    }
  });

  queue_.queues.ordered();
  const cl::Event before = integrity_.tick();
  for (std::size_t i = 0; i < layout.payloads.size(); ++i) {
    const Payload& payload = layout.payloads[i];
    auto& memory = pending.request.memory.at(i);
    if (saved(payload, memory.version, pending.held) != nullptr) continue;
    if (memory.download) {
      memory.download([&](std::uint64_t offset, std::span<std::byte> piece) {
        pending.writer->write(payload, offset, piece);
      });
    } else if (from_copies && memory.contents.empty()) {
      copy_on_device(queue_, memory.buffer, memory.copy, payload.bytes(), memory.copy_offset);
    }
    // The source may release the buffer during the download, and count on its room.
    if (from_copies) memory.buffer = cl::Buffer();
  }
  pending.download = down_.tasks.add([this, &pending, before, capture = integrity_.capture()] {
    sleep_until_complete(capture.copied);
    pending.cost = profile(capture.copied).end - profile(before).end;
    download(pending);
    // This comes last, so that it also vouches for the download.
    integrity_.verify(capture);
  });
  if (from_copies) return;
  queue_.wait_for(pending.download, "writing a checkpoint");
  pending.cost = since(began) - pending.one_off_cost;
}

void Snapshotter::download(Pending& pending) {
  SnapshotRequest& request = pending.request;
  Versions now_held;
  for (std::size_t i = 0; i < request.memory.size(); ++i) {
    auto& memory = request.memory[i];
    const Payload& payload = request.snapshot.layout.payloads[i];
    const auto began = Clock::now();
    if (const auto* checksums = saved(payload, memory.version, pending.held)) {
      pending.writer->keep(payload, *checksums);
    } else if (!memory.contents.empty()) {
      pending.writer->write(payload, 0, std::as_bytes(std::span(memory.contents)));
    } else if (!memory.download) {
      down_.move(
          request.from_copies ? memory.copy : memory.buffer, payload.bytes(),
          [&](std::uint64_t offset, std::span<std::byte> piece) {
            if (!pending.abandoned) pending.writer->write(payload, offset, piece);
          },
          request.from_copies ? memory.copy_offset : 0, request.from_copies);
    }
    if (last_versions_.contains(memory.version)) pending.one_off_cost += since(began);
    memory.buffer = memory.copy = cl::Buffer();
    if (!memory.version.empty() && payload.file == 0)
      now_held[{memory.version, payload.offset}] = pending.writer->checksums_of(payload);
  }
  last_versions_.clear();
  for (const auto& each : now_held) last_versions_.insert(each.first.first);
  pending.held = std::move(now_held);
  request.snapshot.digest = pending.writer->digest();
  SlotLayout& layout = request.snapshot.layout;
  const auto first_own = layout.payloads.end() - std::ssize(request.own_payloads);
  pending.work_digest = pending.writer->digest(
      request.chunks_before_work, request.own_payloads.empty() ? layout.chunks : first_own->first_chunk);
  layout.own_payloads.assign(first_own, layout.payloads.end());
  layout.payloads.erase(first_own, layout.payloads.end());
  if (request.source_state) request.snapshot.source_state = request.source_state();
  if (!pending.abandoned) files_.remember(layout, *pending.writer);
  pending.writer.reset();
}

std::optional<Snapshotter::Written> Snapshotter::collect() {
  if (!pending_ || !is_ready(pending_->download) || queue_.ended() < pending_->slices) return std::nullopt;
  pending_->download.get();
  const auto pending = std::exchange(pending_, nullptr);
  slots_[pending->slot] = std::move(pending->held);
  return Written{std::move(pending->request.snapshot), pending->request.preparation + pending->cost,
                 pending->work_digest};
}

void Snapshotter::wait() {
  queue_.wait_until_at_most(0);
  if (pending_) queue_.wait_for(pending_->download, "writing a checkpoint");
}

std::optional<Path> Snapshotter::abandon() {
  if (!pending_) return std::nullopt;
  pending_->abandoned = true;
  queue_.wait_for(pending_->download, "writing a checkpoint");
  return std::exchange(pending_, nullptr)->slot;
}

}  // namespace stint
