#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "shared/journal/programs.hpp"
#include "worker/kernel/launcher.hpp"

namespace stint::exec {

// What has come of following one recipe on one device. A source is built once, with the prelude if it may
// need one, and that build serves whole launches and boxes of every size. A source that may include files
// keeps the driver's binary in its recipe, so that no later build reads the disk.
class BuiltRecipe {
 public:
  // What the driver rejects is in result(), and is no exception. `inputs` are the objects for a new link.
  BuiltRecipe(const cl::Context& context, const cl::Device& device, const Build& own_kernels,
              journal::Recipe recipe, const std::vector<const BuiltRecipe*>& inputs = {});

  [[nodiscard]] bool is_built() const { return module_->main().succeeded(); }
  [[nodiscard]] journal::BuildResult result() const;
  // Returns whether some kernel shows that it may give other bytes when it is done again.
  [[nodiscard]] bool may_race() const { return may_race_; }
  // This is known only of a program that may race.
  [[nodiscard]] bool keeps_to_own_elements(std::uint32_t kernel) const {
    return kernel < keeps_to_own_elements_.size() && keeps_to_own_elements_[kernel];
  }
  // It is complete if the build has succeeded.
  [[nodiscard]] const journal::Recipe& recipe() const { return recipe_; }
  // The same, with the driver's binary in it.
  [[nodiscard]] journal::Recipe exported() const;
  [[nodiscard]] const Module& module() const { return *module_; }
  // Returns whether some part of it has come as a binary with no source.
  [[nodiscard]] bool is_foreign() const { return is_foreign_; }
  Launcher& launcher(std::uint32_t kernel);

  [[nodiscard]] GroupUse group_use(std::uint32_t kernel) const {
    return kernel < recipe_.group_uses.size() ? recipe_.group_uses[kernel] : GroupUse::unknown;
  }
  void set_group_use(std::uint32_t kernel, GroupUse use);
  [[nodiscard]] GroupUse ask_for_group_use(std::uint32_t kernel) const;

 private:
  void complete(Build& build, const Compiler* compiler, const Build& own_kernels, bool keeps_binary);

  journal::Recipe recipe_;
  bool may_race_ = false;
  std::vector<bool> keeps_to_own_elements_;
  bool is_foreign_ = false;
  bool may_take_uneven_groups_ = false;
  std::unique_ptr<Module> module_;
  std::vector<std::optional<Launcher>> launchers_;
};

}  // namespace stint::exec
