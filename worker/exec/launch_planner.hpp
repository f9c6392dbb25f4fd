#pragma once

#include <functional>
#include <set>
#include <unordered_map>

#include "shared/journal/exec_cursor.hpp"
#include "shared/journal/stored/exec_order.hpp"
#include "shared/slicing/pacer.hpp"
#include "worker/exec/kernel_launch.hpp"

namespace stint::exec {

// Decides how much of a program's launch goes into the next slice.
class LaunchPlanner {
 public:
  struct Part {
    Launch launch;
    bool is_whole = false;  // The launch is enqueued exactly as the program asked.
    std::string why_uncut;  // This is set if the pacer would have cut it.
  };
  struct Hooks {
    std::function<void()> before_slow_call;  // comes before a call that may compile
    std::function<void(const std::string&)> notice;
  };

  // The pacer, the device and the order must outlive the planner. `kinds` are those of a checkpoint, or
  // empty.
  LaunchPlanner(const Pacer& pacer, const DeviceInfo& device, const ExecOrder& order,
                std::optional<Cursor> until, const std::vector<std::uint64_t>& kinds, Hooks hooks);

  // The part that starts at this item of the command's launch.
  Part plan(KernelLaunch& launch, CommandNumber command, std::uint64_t item);
  // The rest of a launch whose work-items are to stop inside their loops, unless it must run whole.
  [[nodiscard]] std::optional<Launcher::Request> plan_turns(KernelLaunch& launch, ExecCursor at) const;
  // What each kind of launch stands for, in the order of their numbers. Slow ranges refer to those numbers.
  [[nodiscard]] std::vector<std::uint64_t> kinds() const;

 private:
  std::uint64_t kind_of(const KernelLaunch& launch);
  const KernelLaunch::Outlook& prepare(KernelLaunch& launch, bool is_at_start) const;
  bool may_cut(KernelLaunch& launch, CommandNumber command, std::uint64_t item, bool must_cut);

  const Pacer& pacer_;
  const DeviceInfo& device_;
  const ExecOrder& order_;
  std::optional<Cursor> until_;
  Hooks hooks_;
  std::unordered_map<std::uint64_t, std::uint64_t> kinds_;
  std::set<std::string> whole_kernels_;
};

}  // namespace stint::exec
