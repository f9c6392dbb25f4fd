#pragma once

#include "shared/journal/journal.hpp"
#include "shared/slicing/scheduler.hpp"
#include "worker/exec/kernel_launch.hpp"

// These tell the scheduler what a program's command must follow. They return nothing for a command that may
// run beside no other.
namespace stint::exec {

// Returns whether the command only moves data between the program and the device.
bool is_transfer(const journal::Record& record);

// For a command that is no launch.
std::optional<Scheduler::Command> needs_of(const journal::Record& record, ObjectTable& objects);
// For a launch that has predecessors and runs whole, on this share of the device.
std::optional<Scheduler::Command> needs_of(const journal::Record& record, const KernelLaunch& launch,
                                           double share, ObjectTable& objects);

}  // namespace stint::exec
