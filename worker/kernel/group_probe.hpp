#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "shared/slicing/range.hpp"
#include "worker/kernel/module.hpp"

namespace stint {

// Finds the work-group that a driver picks for a launch without a local size. Where the driver has no query
// for it, an almost empty kernel is launched over the same range, on a queue of its own, and waited for.
class GroupProbe {
 public:
  GroupProbe(cl::Context context, cl::Device device);

  // Intel's drivers choose by the kernel's compiled code. They have the query.
  [[nodiscard]] bool chooses_for_each_kernel() const { return has_query_; }

  struct Question {
    const Kernel& kernel;  // Its arguments must be set.
    Range range;
    Extents offset{};
    bool allows_uneven_groups = false;
    bool takes_suggestion = true;
  };
  struct Choice {
    Extents group{};
    bool is_certain = true;     // Otherwise the kernel may be too heavy for this group.
    bool is_too_large = false;  // It certainly is.
  };
  Choice choice_for(const Question& question);

 private:
  Kernel& probe(bool allows_uneven_groups);
  Extents choice_for_probe(const Question& question);
  [[nodiscard]] std::optional<Extents> suggestion_for(const Question& question) const;

  cl::Context context_;
  cl::Device device_;
  bool has_query_;
  cl::CommandQueue queue_;
  cl::Buffer answer_;
  std::map<bool, Kernel> probes_;
  std::map<std::tuple<unsigned, Extents, bool>, Extents> known_;
};

// Returns a work-group that divides the range, and that the kernel and the device can take.
Extents fitting_group(const Extents& global, const Kernel& kernel, const DeviceInfo& device);

}  // namespace stint
