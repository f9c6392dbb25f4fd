#pragma once

#include <cstdint>
#include <vector>

#include "shared/plan/plan.hpp"

namespace stint {

// Holds the numbers that a stage gives its kernel. Stint cannot see how a kernel indexes a buffer, so these
// numbers are its only evidence. An expression that has no whole value for the variables is left out.
struct StageCounts {
  StageCounts(const Stage& stage, const Variables& variables);

  std::vector<std::uint64_t> extents;
  std::uint64_t items = 0;   // 0 if an extent was left out
  std::uint64_t groups = 0;  // the same as `items` without `local`
  std::vector<std::uint64_t> arguments;

  // Returns whether `count` is one of the range's extents, or the number of all its items.
  [[nodiscard]] bool in_range(std::uint64_t count) const;
  [[nodiscard]] bool in_arguments(std::uint64_t count) const;
  [[nodiscard]] bool has(std::uint64_t count) const { return in_range(count) || in_arguments(count); }
};

}  // namespace stint
