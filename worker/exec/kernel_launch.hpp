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
  [[nodiscard]] std::uint32_t device() const { return program_.device; }
  [[nodiscard]] std::uint64_t items() const { return volume(command_.global); }
  [[nodiscard]] bool may_print() const { return program_.built.module().traits().prints; }

  // These two may build a program or wait for a probe, so ask only about a launch that is to be cut.
  // The reason is empty where it can be, and otherwise ends the sentence "Kernel K runs uncut, because".
  std::string_view reason_not_to_cut(const DeviceInfo& device);
  const Range& range();

  // Returns the launch exactly as the program asked for it. It is empty in the rare case that the prelude
  // would take its offset for a box's code.
  std::optional<LaunchPiece> as_asked();
  std::vector<LaunchPiece> pieces(const Launch& part, const DeviceInfo& device);
  // This does nothing if the launch's last piece had the same kernel.
  void set_arguments(const std::shared_ptr<Kernel>& target);

 private:
  Launcher& launcher() { return program_.built.launcher(command_.kernel); }
  void note_use(ObjectTable::Memory& memory, const journal::Parameter& parameter) const;

  const journal::Launch& command_;
  CommandNumber number_;
  ObjectTable& objects_;
  ObjectTable::Program& program_;
  GroupProbe& probe_;
  std::shared_ptr<Kernel> with_arguments_;
  std::optional<Range> range_;
  std::string reason_not_to_cut_;
};

}  // namespace stint::exec
