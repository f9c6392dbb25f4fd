#pragma once

#include "shared/slicing/cursor.hpp"

namespace stint {

// Names the numbers of a Cursor as a job uses them. It counts rows and items, never tiles or work-groups, so
// it means the same on every device.
struct JobCursor {
  std::uint64_t first_row = 0;  // The rows before this one are finished.
  std::uint64_t rows =
      0;  // The tile on the device has this many rows. It is 0 between tiles, and in a job without [tiles].
  std::uint64_t step = 0;
  std::uint64_t batch = 0;  // The step that has begun stands for this many steps.
  // Stages count from 1. This is 0 before the step has begun, and past the last stage at the step's end.
  std::uint64_t stage = 0;
  std::uint64_t repeat = 0;
  std::uint64_t item = 0;  // This many items of the launch are done.
  // See Cursor.
  std::uint64_t fuel = 0;
  std::uint64_t begun = 0;

  bool operator==(const JobCursor&) const = default;

  // Nothing is lost in this conversion or in job_cursor().
  operator Cursor() const {
    return {{first_row, rows != 0 ? 1U : 0U, step, stage, repeat}, item, {rows, batch}, fuel, begun};
  }
  [[nodiscard]] bool before(const Cursor& other) const { return Cursor(*this).before(other); }
  [[nodiscard]] bool is_in_launch_of(const Cursor& other) const {
    return Cursor(*this).launch == other.launch;
  }
};

inline JobCursor job_cursor(const Cursor& cursor) {
  const auto& [first_row, is_in_tile, step, stage, repeat] = cursor.launch;
  return {first_row, cursor.sizes[0], step,        cursor.sizes[1], stage,
          repeat,    cursor.item,     cursor.fuel, cursor.begun};
}

}  // namespace stint
