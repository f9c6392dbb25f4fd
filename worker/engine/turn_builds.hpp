#pragma once

#include <map>

#include "shared/slicing/turn_pacer.hpp"
#include "worker/engine/rewritten_kernels.hpp"
#include "worker/kernel/launcher.hpp"

namespace stint {

class Engine;

// A launch whose work-items are to stop inside their loops, as its source describes it.
struct LongLaunchOrder {
  const Module& module;
  std::string name;
  // Its part begins at the source's cursor, and ends where this attempt must leave the launch.
  Launcher::Request request;
  std::vector<std::uint64_t> argument_bytes;  // A buffer or local memory has this size. Others have 0.
  std::function<void(const std::shared_ptr<Kernel>&)> set_arguments;  // This is called once for the launch.
  std::function<void(const LaunchPiece&)> enqueue;
  std::optional<double> progress;
};

// Has the driver build rewritten kernels for the work-groups of their launches, and keeps the builds. The
// engine and the device must outlive it.
class TurnBuilds {
 public:
  struct Built {
    std::shared_ptr<Kernel> kernel;
    TurnPacer pacer;
  };

  TurnBuilds(Engine& engine, const Device& device) : engine_(engine), device_(device) {}

  // It throws a suspend::Refusal if no build can stand for the original kernel.
  Built& build(const LongLaunchOrder& order, const RewrittenKernel& rewritten, const Extents& group);

 private:
  Built& build_with(const LongLaunchOrder& order, const RewrittenKernel& rewritten, const Extents& group,
                    const std::string& attributes);

  Engine& engine_;
  const Device& device_;
  // The key is a kernel's, with the definitions and options of its build.
  std::map<std::pair<std::uint64_t, std::string>, Built> built_;
};

// Returns 0 if the driver does not tell.
std::size_t sub_group_size(const Kernel& kernel, const cl::Device& device, const Extents& group);

}  // namespace stint
