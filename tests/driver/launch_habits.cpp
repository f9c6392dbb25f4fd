// What each vendor's runtime does with a launch. Neither is given work-groups of unequal sizes, which the
// runtime under the layer may lack.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "tests/driver/habits.hpp"

namespace stint::driver {
namespace {

constexpr size_t most_in_32_bits = std::numeric_limits<std::uint32_t>::max();

size_t items_in(const Extents& extents) { return extents[0] * extents[1] * extents[2]; }

// Each dimension in turn gets its largest divisor that still fits (rocclr/device/devkernel.cpp).
Extents amd_group(const Extents& global, size_t room) {
  Extents group{};
  for (size_t d = 0; d < 3; ++d) {
    for (group.at(d) = room; global.at(d) % group.at(d) != 0;) --group.at(d);
    room /= group.at(d);
  }
  return group;
}

// The items that one of Intel's hardware threads runs together.
constexpr size_t intel_lanes = 32;

// Of the groups that divide the range, this returns the widest that takes the fewest hardware threads.
Extents thriftiest_group(const Extents& global, size_t limit) {
  std::array<std::vector<size_t>, 3> divisors;
  for (size_t d = 0; d < 3; ++d) {
    for (size_t size = std::max<size_t>(limit, 2) - 1; size > 0; --size) {
      if (global.at(d) % size == 0) divisors.at(d).push_back(size);
    }
  }
  Extents best{1, 1, 1};
  const auto threads = [&](const Extents& group) {
    return items_in(global) / items_in(group) * ((items_in(group) + intel_lanes - 1) / intel_lanes);
  };
  for (const size_t x : divisors[0]) {
    for (const size_t y : divisors[1]) {
      for (const size_t z : divisors[2]) {
        if (x * y * z <= limit && threads({x, y, z}) < threads(best)) best = {x, y, z};
      }
    }
  }
  return best;
}

// This follows shared/source/helpers/local_work_size.cpp, without its preferences for shapes and images.
Extents intel_group(const Geometry& launch, size_t limit, bool has_local_memory) {
  Extents twos{};
  size_t room = std::bit_floor(limit);
  for (size_t d = 0; d < 3; ++d) {
    twos.at(d) = std::min(room, size_t{1} << std::countr_zero(launch.global.at(d)));
    room /= twos.at(d);
  }
  if (!has_local_memory && items_in(twos) >= intel_lanes) return twos;
  if (std::ranges::max(launch.global) <= limit && items_in(launch.global) <= limit) return launch.global;
  if (launch.dimensions > 1) return thriftiest_group(launch.global, limit);
  // Small factors are taken first, so the result need not be the largest divisor.
  constexpr size_t largest_factor = 251;
  size_t size = 1;
  for (size_t factor = 2; factor <= largest_factor; ++factor) {
    while (size * factor <= limit && launch.global[0] % (size * factor) == 0) size *= factor;
  }
  return {size, 1, 1};
}

cl_int adapt_for_amd(cl_kernel kernel, Geometry& launch) {
  // Extents are checked only beside a local size (opencl/amdocl/cl_execute.cpp). Otherwise they lose their
  // high bits on the way to the device (rocclr/device/rocm/rocvirtual.cpp).
  for (size_t& extent : launch.global) {
    if (launch.local[0] != 0 && (extent == 0 || extent > most_in_32_bits)) return CL_INVALID_GLOBAL_WORK_SIZE;
  }
  if (launch.local[0] == 0) launch.local = required_group(kernel);
  for (size_t& extent : launch.global) extent &= most_in_32_bits;
  if (launch.local[0] == 0) launch.local = amd_group(launch.global, group_limit(kernel));
  return CL_SUCCESS;
}

cl_int adapt_for_intel(cl_kernel kernel, Geometry& launch) {
  // opencl/source/api/api.cpp
  if (std::ranges::count(launch.global, 0) > 0) return CL_INVALID_GLOBAL_WORK_SIZE;
  if (launch.local[0] == 0) launch.local = required_group(kernel);
  if (launch.local[0] == 0) launch.local = intel_group(launch, group_limit(kernel), local_bytes(kernel) > 0);
  for (size_t d = 0; d < launch.dimensions; ++d) {
    // opencl/source/command_queue/enqueue_common.h
    if (launch.global.at(d) / std::max<size_t>(launch.local.at(d), 1) > most_in_32_bits)
      return CL_INVALID_GLOBAL_WORK_SIZE;
    // A kernel gets its offsets in 32 bits, and larger ones are not refused
    // (opencl/source/kernel/kernel.cpp).
    launch.offset.at(d) &= most_in_32_bits;
  }
  return CL_SUCCESS;
}

}  // namespace

cl_int adapt_launch(cl_kernel kernel, Geometry& launch) {
  if (!settings().habits) return CL_SUCCESS;
  const cl_int result =
      settings().habits == Vendor::amd ? adapt_for_amd(kernel, launch) : adapt_for_intel(kernel, launch);
  if (result != CL_SUCCESS) return result;
  size_t items = 1;
  for (size_t d = 0; d < launch.dimensions; ++d) items *= launch.local.at(d);
  // AMD: opencl/amdocl/cl_execute.cpp. Intel: opencl/source/command_queue/enqueue_kernel.h.
  return items == 0 || items > group_limit(kernel) ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

}  // namespace stint::driver
