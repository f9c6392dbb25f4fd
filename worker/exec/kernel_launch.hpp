#pragma once

#include "worker/exec/object_table.hpp"
#include "worker/kernel/group_probe.hpp"

namespace stint::exec {

// One launch of the program's, to be enqueued whole or in pieces. It lasts no longer than its command.
class KernelLaunch {
 public:
  KernelLaunch(const journal::Launch& command, CommandNumber number, ObjectTable& objects,
               std::vector<GroupProbe>& probes);

  [[nodiscard]] const journal::Launch& command() const { return command_; }
  [[nodiscard]] const journal::KernelDescription& kernel() const {
    return program_.built.recipe().kernels[command_.kernel];
  }
  [[nodiscard]] const Module& module() const { return program_.built.module(); }
  [[nodiscard]] std::uint32_t device() const { return program_.device; }
  // The launch's items in their order. Work-groups that are not full count as if they were. For a launch
  // without a local size, this may change in prepare_to_cut().
  [[nodiscard]] const Range& range() const { return range_; }
  [[nodiscard]] std::uint64_t items() const { return range_.items(); }
  [[nodiscard]] bool may_print() const { return program_.built.module().traits().prints; }

  struct Cutting {
    const DeviceInfo& device;
    bool is_at_start = true;  // No item has run yet, so their order is still open.
    bool has_watchdog = false;
  };
  struct Outlook {
    bool is_cuttable = true;
    bool has_order = false;  // Its work-groups are settled, so its items have an order.
    std::string notice;      // This follows the kernel's name in a sentence for the user.
    std::string obstacle;    // This follows "It cannot be cut, because".
  };
  // This may build a program or wait for a probe, so call it only for a launch that is to be cut.
  const Outlook& prepare_to_cut(const Cutting& cutting);
  [[nodiscard]] bool is_prepared() const { return outlook_.has_value(); }

  // This is false only in the rare case that the prelude would take the launch's offset for a box's code.
  [[nodiscard]] bool can_run_as_asked() const;
  // Returns the kernel for which the driver chooses the work-groups that it would choose without Stint.
  const std::shared_ptr<Kernel>& kernel_as_asked(const std::function<void()>& before_build = [] {});
  LaunchPiece as_asked();
  std::vector<LaunchPiece> pieces(const Launch& part, const DeviceInfo& device);
  [[nodiscard]] Launcher::Request request_for(const Cursor& at, std::uint64_t end) const;
  // Returns the size of each buffer and of each piece of local memory, and 0 for other arguments.
  [[nodiscard]] std::vector<std::uint64_t> argument_bytes() const;
  // Marks its memory as used. Call it when the launch runs, since planning it must leave no trace in a
  // checkpoint's memory.
  void note_uses() const;
  void set_arguments(Kernel& target);
  // Gives `set` each argument that the target does not hold already, as clSetKernelArg takes it.
  using SetArgument = std::function<void(cl_uint index, std::size_t bytes, const void* value)>;
  void give_arguments(Kernel& target, const SetArgument& set);

 private:
  Launcher& launcher() { return program_.built.launcher(command_.kernel); }
  void set_group(const Triple& group);
  [[nodiscard]] GroupUse known_group_use() const;
  GroupUse learn_group_use(const Cutting& cutting);
  Triple unstated_group(const Cutting& cutting);
  bool try_to_show_group(const Triple& group, const Cutting& cutting);
  void give_argument(cl_uint index, const SetArgument& set);
  void note_use(ObjectTable::Memory& memory, const journal::Parameter& parameter) const;

  const journal::Launch& command_;
  CommandNumber number_;
  ObjectTable& objects_;
  ObjectTable::Program& program_;
  GroupProbe& probe_;
  Range range_;
  std::optional<Triple> shown_group_;
  std::optional<Outlook> outlook_;
};

}  // namespace stint::exec
