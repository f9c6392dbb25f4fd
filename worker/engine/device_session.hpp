#pragma once

#include "worker/kernel/module.hpp"
#include "worker/memory/transfer.hpp"
#include "worker/queue/channel.hpp"

namespace stint {

// Holds what a worker keeps from one attempt to the next. A session serves one device.
struct DeviceSession {
  DeviceSession(const cl::Device& handle, const ProgramSource& source, bool spans_platform)
      : device(handle, spans_platform), module(Module::with_own_kernels(device, source)) {}

  Device device;
  Module module;  // This has Stint's own kernels, and those of a job.
  Transfer up{device, Transfer::Direction::upload};
  Transfer down{device, Transfer::Direction::download};
};

}  // namespace stint
