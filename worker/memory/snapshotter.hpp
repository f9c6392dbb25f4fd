#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "worker/memory/integrity_check.hpp"
#include "worker/memory/payload_files.hpp"

namespace stint {

// Lists what goes into one checkpoint.
struct SnapshotRequest {
  struct Memory {
    cl::Buffer buffer;
    cl::Buffer copy;  // With `from_copies`, this is room on the device for a copy of the buffer.
    std::uint64_t copy_offset = 0;
    std::string contents;  // A source may set this instead of `buffer`.
    // A source may set this instead of `buffer`, but not with `from_copies`. It must give the handler all of
    // the bytes before it returns.
    std::function<void(const Transfer::Handler&)> download;
    // A source sets this for memory that it expects to stay as it is. The same version always has the same
    // bytes. Large ones go into a payload file, once. Others are not downloaded into a slot that has them in
    // the same place from an earlier snapshot of this attempt.
    std::string version;
  };

  Snapshot snapshot;           // The source sets its cursor, progress and layout.
  std::vector<Memory> memory;  // There is one entry for each payload of the layout.
  // If this is set, the memory is copied on the device, and the copy is downloaded while slices go on.
  bool from_copies = false;
  // If this is set, it gives the room for all copies, which is released after the download. Where it returns
  // a null buffer, the slices wait instead.
  std::function<cl::Buffer(std::uint64_t bytes)> make_room;
  Seconds preparation{};               // The slices have waited this long for the request.
  bool is_flushed_if_finished = true;  // This and the next are only hints, for SlotWriter.
  bool will_be_flushed = false;
  std::uint64_t chunks_before_work = 0;  // These may differ when the same work is done again.
  // Gives the snapshot's `source_state`. It is called from a download task, after all earlier ones.
  std::function<std::string()> source_state;
  // These are the engine's. Their entries in `memory` follow those of the layout.
  std::vector<Payload> own_payloads;
};

// Writes the device's memory into a lent slot, as the memory is at one boundary between slices. Only the main
// thread calls it. The constructor's arguments must outlive it.
class Snapshotter {
 public:
  struct Written {
    Snapshot snapshot;
    Seconds cost{};  // The slices lost this much time to it.
    std::uint64_t work_digest = 0;
  };

  Snapshotter(SliceQueue& queue, IntegrityCheck& integrity, Transfer& down)
      : queue_(queue), integrity_(integrity), down_(down) {}

  // Call this with the checkpoint that the attempt starts from.
  void restore(const SlotReader& slot, const SlotLayout& layout) { files_.remember(layout, slot); }
  // Returns at once if the request is `from_copies`, and otherwise when the slot is written. The last
  // snapshot must have been collected or abandoned.
  void take(const Path& slot, SnapshotRequest request);
  // Returns the snapshot once it is in the slot, every slice before it has ended, and the integrity check has
  // passed. Until then it returns nothing.
  std::optional<Written> collect();
  // Waits for all slices and for the snapshot, so that collect() can give it.
  void wait();
  // Gives up a snapshot that has not been collected, and returns its slot.
  std::optional<Path> abandon();

 private:
  // The key is a version and its offset in a slot, and the value is its checksums.
  using Versions = std::map<std::pair<std::string, std::uint64_t>, std::vector<std::byte>>;
  struct Pending {
    Path slot;
    Versions held;  // The slot had these before the snapshot, and has these once it is written.
    SnapshotRequest request;
    std::uint64_t slices = 0;  // The snapshot comes after this many slices.
    std::atomic<bool> abandoned = false;
    std::optional<SlotWriter> writer;
    Seconds cost{};
    Seconds one_off_cost{};  // This went into memory that has stopped changing, and that the slot now has.
    std::uint64_t work_digest = 0;
    Task download;
  };

  void lay_out(SnapshotRequest& request);
  // Returns the checksums of a payload that need not be downloaded, or null.
  [[nodiscard]] const std::vector<std::byte>* saved(const Payload& payload, const std::string& version,
                                                    const Versions& held) const;
  bool try_make_room(SnapshotRequest& request, const Versions& held) const;
  void download(Pending& pending);

  SliceQueue& queue_;
  IntegrityCheck& integrity_;
  Transfer& down_;
  std::unique_ptr<Pending> pending_;
  std::map<Path, Versions> slots_;
  PayloadFiles files_;                   // While a snapshot is pending, only its download task uses this.
  std::set<std::string> last_versions_;  // Only download tasks use it.
};

}  // namespace stint
