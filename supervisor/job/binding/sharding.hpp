#pragma once

#include <cstdint>

#include "shared/plan/job_cursor.hpp"
#include "shared/plan/plan.hpp"

namespace stint {

// Describes the axis along which a job's parts are independent.
struct Divisible {
  Shard::Axis axis = Shard::Axis::rows;
  std::uint64_t length = 0;
  std::uint64_t unit = 1;  // Each part starts at a multiple of this.

  // Splits the axis into `count` parts of about equal length, and returns part `index`.
  [[nodiscard]] Shard part(std::uint64_t index, std::uint64_t count) const;
  // Returns the first position from which a shard that stands at `at` has done nothing.
  [[nodiscard]] std::uint64_t untouched_from(const Shard& shard, const Cursor& at) const;
};

// Throws a bad-input error that says why, if the job cannot be split safely.
Divisible divisible(const Plan& plan);

}  // namespace stint
