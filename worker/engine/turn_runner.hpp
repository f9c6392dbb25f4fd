#pragma once

#include "shared/slicing/group_parts.hpp"
#include "shared/slicing/stopped_groups.hpp"
#include "worker/engine/turn_builds.hpp"
#include "worker/memory/snapshotter.hpp"

namespace stint {

// Runs rewritten kernels in turns, as kernels/suspension.cl describes. It owns the memory in which work-items
// are kept between two turns. The engine and the device must outlive it.
class TurnRunner {
 public:
  TurnRunner(Engine& engine, const Device& device) : engine_(engine), device_(device) {}

  // Call this before a launch's first turn in this attempt. It throws a suspend::Refusal before any item has
  // begun. With `is_timed`, only as many groups run together as it takes to fill the device.
  void begin(const LongLaunchOrder& order, const RewrittenKernel& rewritten, bool is_timed);
  // Runs one turn, and waits for it. Returns the cursor after it, whose `fuel` is 0 if no item is stopped.
  Cursor take_turn(const LongLaunchOrder& order, bool admits_groups);
  // A launch that was timed gets as many groups as any other from now on.
  void widen(const LongLaunchOrder& order) { choose_slots(order, false); }
  void end() { running_.reset(); }

  [[nodiscard]] bool has_begun() const { return running_.has_value(); }
  [[nodiscard]] std::uint64_t kernel() const { return running_->key; }
  [[nodiscard]] const StoppedGroups& groups() const { return running_->groups; }
  [[nodiscard]] bool has_stopped_items() const {
    return restored_ || (running_ && !groups().groups().empty());
  }
  // Returns the key of the kernel that the restored work-items belong to, until its launch has begun again.
  [[nodiscard]] std::optional<std::uint64_t> restored_kernel() const;

  [[nodiscard]] std::uint64_t saved_bytes() const;
  // These two handle the payloads of stopped work-items.
  void add_to(SnapshotRequest& request);
  void restore(const SlotReader& slot, const SlotLayout& layout, Transfer& up);

 private:
  using Built = TurnBuilds::Built;
  struct Running {
    std::uint64_t key = 0;
    Built* built = nullptr;
    Extents group{};  // An entry of the table has these items.
    std::uint64_t slot_bytes = 0;
    std::uint64_t slots = 0;
    StoppedGroups groups;
  };

  std::uint64_t ask_for_slot_bytes(const LongLaunchOrder& order, Built& built, const Extents& group);
  void choose_slots(const LongLaunchOrder& order, bool is_timed);
  void reserve_state(std::uint64_t bytes, std::uint64_t kept_bytes);
  std::span<std::uint64_t> table_for(const LongLaunchOrder& order, std::uint64_t entries);
  // Writes the table, has `enqueue` launch the kernel, and reads the table back. Returns the device's time.
  Seconds run(const LongLaunchOrder& order, Kernel& kernel, std::span<std::uint64_t> table,
              std::uint64_t fuel, const SliceOutline& outline, const std::function<void()>& enqueue);

  Engine& engine_;
  const Device& device_;
  TurnBuilds builds_{engine_, device_};
  GroupParts parts_;  // This is for the launch that has begun last.
  std::optional<Running> running_;
  std::optional<Running> restored_;
  cl::Buffer state_;
  cl::Buffer copy_;  // A checkpoint downloads this while turns go on.
  std::uint64_t state_bytes_ = 0;
  cl::Buffer table_;
  std::optional<PinnedMemory> host_table_;
};

// A checkpoint has payloads of the engine's with these names. The first holds RewrittenKernels::stored().
constexpr std::string_view kernels_payload = "kernels";
constexpr std::string_view groups_payload = "groups";
constexpr std::string_view frames_payload = "frames";

// Adds bytes of the host's to a snapshot, as a payload of the engine's.
void add_own_payload(SnapshotRequest& request, std::string_view name, std::string bytes);
// Returns an empty text if there is no such payload.
std::string read_own_payload(const SlotReader& slot, const SlotLayout& layout, std::string_view name);

}  // namespace stint
