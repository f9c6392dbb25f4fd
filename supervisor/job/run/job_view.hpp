#pragma once

#include <utility>

#include "supervisor/arrays/run_view.hpp"

namespace stint {

// Shows a job's run, or the results that `merge` has made of its shards.
class JobView final : public RunView {
 public:
  explicit JobView(RunLayout run) : run_(std::move(run)) {}

  [[nodiscard]] RunStatus status() const override;
  [[nodiscard]] ArraySet arrays(const Only& only, bool past_damage) const override;
  [[nodiscard]] ArraySet arrays_in(const Stored& stored, const Only& only) const override;
  [[nodiscard]] Changes changes() const override;
  [[nodiscard]] bool needs(const Path& file) const override;
  void verify(Verifier& verifier) const override;

 private:
  RunLayout run_;
};

}  // namespace stint
