#pragma once

#include "worker/exec/kernel_launch.hpp"

// Puts a program's questions to the real driver. The driver's error is an answer like any other.
namespace stint::exec {

journal::DriverAnswer answer_to(const journal::AskAboutQueue& question, ObjectTable& objects);
journal::DriverAnswer answer_to(const journal::AskAboutKernel& question, ObjectTable& objects);
// This one builds a small kernel.
journal::DriverAnswer answer_to(const journal::AskForArgumentInfo& question, ObjectTable& objects);
journal::DriverAnswer suggested_local_size(KernelLaunch& launch, ObjectTable& objects);

}  // namespace stint::exec
