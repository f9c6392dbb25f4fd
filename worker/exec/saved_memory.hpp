#pragma once

#include "worker/engine/engine.hpp"
#include "worker/exec/command_runner.hpp"

// How a context's objects lie in a checkpoint. The first payload, named "0 ", describes them by the keys of
// shared/journal/named.hpp. Each other payload is the contents of one buffer or image, and is named "NUMBER
// KERNEL.ARGUMENT".
namespace stint::exec {

struct SavedContext {
  RunnerState runner;
  std::vector<std::uint64_t> launch_kinds;

  static auto fields(auto& s) {
    return std::tuple(keyed("runner", s.runner), keyed("launch_kinds", s.launch_kinds));
  }
};

// `slot` is null at the start of the run.
SavedContext read_saved_context(const SlotReader* slot, const SlotLayout& layout);
// Puts back the contents of the objects that `saved` describes, which must exist again.
void restore_memory(const SlotReader& slot, const SlotLayout& layout, const SavedContext& saved,
                    ObjectTable& objects, SliceQueue& queue, Transfer& up);
// Returns how much a snapshot may copy on the device, so that slices can go on while it is downloaded.
std::uint64_t most_copied_bytes(const DeviceInfo& device);

// Says how far a context had come at a snapshot.
struct SavedUntil {
  CommandNumber next = 0;
  ObjectId last_storage = 0;
};
SavedUntil saved_until(const SavedContext& saved);

// Gives a request its layout and memory. The device must be idle.
SnapshotRequest snapshot_of(const SavedContext& saved, const SavedUntil& previous, ObjectTable& objects,
                            Engine& engine, DeviceSession& session);

}  // namespace stint::exec
