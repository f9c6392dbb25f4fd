#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "shared/slicing/range.hpp"

namespace stint {

// A third offset from here on tells kernels/prelude.cl that the launch is a box.
constexpr std::uint64_t box_mark = std::uint64_t{1} << 30;

// Tells the prelude where a box lies in its launch.
//
// The three offsets hold 30, 30 and 29 bits, which keeps the driver's own ids below 2^31, from where NVIDIA's
// are wrong. Stored binaries have the prelude in them, so this layout must stay. From the lowest bit on:
//
//   2 bits    the dimensions
//   1 bit     whether starts and extents count work-groups, or else items
//   widths    for each dimension that of its extent, and then, but for the last, that of its offset;
//             6 bits each for one dimension, and 5 for more
//   fields    for each dimension the box's start, the whole extent less one, and the launch's offset
//
// A dimension that the box covers in full has width 0, since the driver's own answers are right for it.
//
// Reading that costs each work-item of a GPU some tens of instructions, and a very wide range does not fit.
// So the layout can be compiled in instead: the definitions then give each field's place, its width and what
// to add to it.
struct BoxCode {
  Extents offsets{};
  std::string definitions;  // These are the same for every box of a launch, and for most ranges.
};

// `offset` is the launch's own, and the box counts from there. No code is left for an extent over 2^63.
std::optional<BoxCode> box_code(const Range& range, const Extents& offset, const Box& box,
                                bool compiles_layout);

// Whether the launch needs a compiled layout, asked for or not.
bool is_too_wide_for_code(const Range& range, const Extents& offset);

}  // namespace stint
