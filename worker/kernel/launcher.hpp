#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/slicing/launch.hpp"
#include "worker/kernel/module.hpp"

namespace stint {

// All that one call of clEnqueueNDRangeKernel takes. The kernel's arguments are the caller's to set.
struct LaunchPiece {
  std::shared_ptr<Kernel> kernel;
  unsigned dimensions = 1;
  Box box;
  Extents local{};  // With all zeros, the driver chooses.
};

// Turns any part of one kernel's launch into pieces whose work-items see the whole launch. Each launcher has
// kernel objects of its own, so their arguments stay as they were set. The module must outlive it.
class Launcher {
 public:
  Launcher(Module& module, std::string name)
      : module_(module), name_(std::move(name)), main_(std::make_shared<Kernel>(module.main(), name_)) {}

  struct Request {
    Launch part;
    Extents offset{};  // This is the launch's own.
    // Where the range has no local size, the items are told that their work-groups have this size.
    std::optional<Extents> shown_group;
    // Where the last work-groups are not full, the range is rounded up, and these are its true extents.
    std::optional<Extents> uneven_global;
    bool compiles_layout = false;  // See BoxCode. This costs a build, and saves time in each item.
    bool is_brief = false;         // See choose_groups().
    std::function<void()> before_build = [] {};
  };

  // This kernel runs a launch as it is, unless needs_code() says otherwise.
  [[nodiscard]] const std::shared_ptr<Kernel>& main() const { return main_; }
  // See Module::without_prelude. This kernel can run only whole launches.
  const std::shared_ptr<Kernel>& original(const std::function<void()>& before_build);
  // Whether the prelude must tell this box its place, because plain offsets would not.
  [[nodiscard]] bool needs_code(const Range& range, const Extents& offset, const Box& box) const;
  // Throws CannotCut, and does so for every proper part of the launch if for one.
  std::vector<LaunchPiece> pieces(const Request& request, const DeviceInfo& device);

 private:
  std::shared_ptr<Kernel> with_prelude(const std::string& definitions, const Request& request);

  Module& module_;
  std::string name_;
  std::shared_ptr<Kernel> main_;
  std::shared_ptr<Kernel> original_;
  std::map<std::string, std::shared_ptr<Kernel>> with_prelude_;
};

}  // namespace stint
