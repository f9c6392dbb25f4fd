#pragma once

#include <utility>

#include "supervisor/arrays/run_view.hpp"

namespace stint {

// Shows a program's run. A buffer is named by its KERNEL.ARGUMENT, its number, or CONTEXT:NUMBER, and the
// name must fit exactly one buffer.
class ProgramView final : public RunView {
 public:
  explicit ProgramView(RunLayout run) : run_(std::move(run)) {}

  [[nodiscard]] RunStatus status() const override;
  [[nodiscard]] ArraySet arrays(const Only& only, bool past_damage) const override;
  [[nodiscard]] ArraySet arrays_in(const Stored& stored, const Only& only) const override;
  [[nodiscard]] bool needs(const Path& file) const override;
  void verify(Verifier& verifier) const override;

 private:
  RunLayout run_;
};

}  // namespace stint
