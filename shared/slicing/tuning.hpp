#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/units.hpp"
#include "shared/slicing/cursor.hpp"

namespace stint {

// In this file, "work" is items times their batch.

// Marks items of one kind of launch that cost far more than the items before them. Later launches of that
// kind make their slices smaller before they reach these items.
struct SlowRange {
  std::uint64_t kind = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t most_work = 0;  // A launch in this range may have this much work.
};

// Marks the work that was in flight when a worker failed. The next worker runs that work one small launch at
// a time.
struct FailureWindow {
  Cursor from;
  Cursor to;
  std::uint64_t most_work = 0;
  bool overran = false;  // The failure was an overrun, so the work here becomes a slow range.
  // Its work-items may be too long, so it is first run with stops inside them, and timed.
  bool is_on_trial = false;
};

// Marks a kernel whose work-items are too long for one launch.
struct LongKernel {
  std::uint64_t key = 0;  // See RewrittenKernel.
  Cursor from;            // Work before this was done without stops, and must be done again in the same way.
};

// Says how the engine runs work on one device. None of these values may change the result.
struct Tuning {
  Seconds slice = 20ms;
  std::optional<Seconds> watchdog;

  double patience = 1;  // This multiplies every deadline that the watchdog does not set.
  bool after_failure = false;
  std::optional<FailureWindow> failure_window;
  std::vector<SlowRange> slow_ranges;
  std::vector<LongKernel> long_kernels;
  std::vector<std::string> suspended;  // The user has named these kernels as long, or has said `all`.
  // This has a key for each worker that died while the driver built that rewritten kernel.
  std::vector<std::uint64_t> crashed_builds;

  std::uint64_t least_cuts = 1;  // `stint check` has each launch cut into at least this many slices.
};

// These deadlines cover what no watchdog limits. Tuning::patience multiplies them.
constexpr Seconds start_deadline = 15s;
constexpr Seconds build_deadline = 60s;
// This one covers a piece of a transfer, a lazy compile, or a slice on a device with no watchdog.
constexpr Seconds quiet_deadline = 10s;

// These are shares of the watchdog's limit.
constexpr double slice_ceiling_share = 0.25;  // No launch should take longer, from its start to its end.
constexpr double near_limit_share = 0.75;     // A reset may have cut short a slice that took this long.
constexpr double kill_share = 0.9;            // The supervisor kills the worker at this point.

}  // namespace stint
