#include "tests/model/kernels.hpp"

#include <array>
#include <atomic>
#include <cstddef>

namespace stint::model_test {
namespace {

using engine_test::KernelCall;

// The items that one call of the driver runs, counted from the offset of the program's launch.
struct Part {
  WholeRange range;
  Sizes start{};
  Sizes size{1, 1, 1};
};

// Reads a box from the three offsets, as the prelude does. The layout is in worker/kernel/box_code.hpp.
Part part_of(const KernelCall& call) {
  constexpr unsigned word_bits = 30;
  constexpr unsigned all_bits = 89;
  Part part{{call.offset, call.global, call.local}, {}, call.global};
  if (call.offset[2] >> word_bits == 0) return part;

  unsigned at = 0;
  const auto take = [&](std::size_t width) {
    std::size_t value = 0;
    for (std::size_t bit = 0; bit < width && bit < 64 && at < all_bits; ++bit, ++at)
      value |= (call.offset.at(at / word_bits) >> at % word_bits & 1) << bit;
    return value;
  };
  const auto dimensions = take(2);
  const bool counts_groups = take(1) != 0;
  Sizes extent_bits{};
  Sizes offset_bits{};
  for (std::size_t d = 0; d < dimensions; ++d) {
    extent_bits.at(d) = take(dimensions == 1 ? 6 : 5);
    offset_bits.at(d) = d + 1 < dimensions ? take(5) : all_bits;
  }
  part.range.offset = {};
  for (std::size_t d = 0; d < dimensions; ++d) {
    const auto unit = counts_groups ? call.local.at(d) : 1;
    part.start.at(d) = take(extent_bits.at(d)) * unit;
    if (const auto last = take(extent_bits.at(d)); last != 0) part.range.global.at(d) = (last + 1) * unit;
    part.range.offset.at(d) = take(offset_bits.at(d));
  }
  return part;
}

void mix_part(Asks asks, const Part& part, const Sizes& extents, std::span<cl_uint> out,
              std::span<const cl_uint> in, cl_uint salt) {
  const WholeRange& range = part.range;
  for (std::size_t item = 0; item < part.size[0] * part.size[1] * part.size[2]; ++item) {
    std::size_t at = 0;
    std::size_t sum = salt;
    for (std::size_t d = 0, rest = item; d < 3; rest /= part.size[d++]) {
      const auto place = part.start[d] + rest % part.size[d];
      const auto id = range.offset[d] + place;
      at = at * extents[d] + id % extents[d];
      sum = sum * 31 + id;
      if (asks != Asks::item) sum += 3 * range.global[d] + 5 * range.offset[d];
      if (asks == Asks::group) sum += 7 * (place / range.local[d]) + 11 * range.local[d];
    }
    out[at] = out[at] * 69069 + in[at % in.size()] + static_cast<cl_uint>(sum);
  }
}

void add_kernel(const KernelCall& call) {
  const Part part = part_of(call);
  for (cl_uint& count : call.buffer(0).subspan(part.range.offset[0] + part.start[0], part.size[0]))
    count += call.value<cl_uint>(1);
}

void race_kernel(const KernelCall& call) {
  static std::atomic<cl_uint> winners = 0;
  call.buffer(0)[0] += call.buffer(1)[0] = winners.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

std::string mixing_name(Asks asks) {
  return std::array{"by_item", "by_range", "by_group"}.at(static_cast<std::size_t>(asks));
}

std::string mixing_source(Asks asks) {
  std::string source = "kernel void " + mixing_name(asks) + R"((
    global uint* out, global const uint* in, uint words, uint salt, uint width, uint height, uint depth) {
  const uint extents[] = {width, height, depth};
  uint at = 0, sum = salt;
  for (uint d = 0; d < 3; ++d) {
    at = at * extents[d] + get_global_id(d) % extents[d];
    sum = sum * 31 + get_global_id(d);
)";
  if (asks != Asks::item) source += "    sum += 3 * get_global_size(d) + 5 * get_global_offset(d);\n";
  if (asks == Asks::group) source += "    sum += 7 * get_group_id(d) + 11 * get_local_size(d);\n";
  return source + "  }\n  out[at] = out[at] * 69069 + in[at % words] + sum;\n}\n";
}

void mix_whole(Asks asks, const WholeRange& range, std::span<cl_uint> out, std::span<const cl_uint> in,
               cl_uint salt) {
  mix_part(asks, {range, {}, range.global}, range.global, out, in, salt);
}

void add_kernels(engine_test::FakeGpu& gpu) {
  gpu.kernels["add"] = add_kernel;
  gpu.kernels["race"] = race_kernel;
  for (const Asks asks : {Asks::item, Asks::range, Asks::group}) {
    gpu.kernels[mixing_name(asks)] = [asks](const KernelCall& call) {
      mix_part(asks, part_of(call), {call.value<cl_uint>(4), call.value<cl_uint>(5), call.value<cl_uint>(6)},
               call.buffer(0), call.buffer(1).first(call.value<cl_uint>(2)), call.value<cl_uint>(3));
    };
  }
}

}  // namespace stint::model_test
