#pragma once

#include <span>
#include <string>

#include "tests/engine/fake_gpu.hpp"

// The kernels of the test programs. Each has a source, which the worker reads, and a function, which the fake
// GPU runs in its place.
namespace stint::model_test {

using engine_test::Sizes;

constexpr const char* add_source =
    "kernel void add(global uint* counts, uint amount) { counts[get_global_id(0)] += amount; }";

// It stands for a kernel whose work-items race, so its function has another winner each time.
constexpr const char* race_source =
    "kernel void race(global uint* out, global uint* winner) { atomic_add(out, *winner = get_global_id(0)); "
    "}";

// A mixing kernel stirs what it is told about its launch into one word for each item. An item that is
// skipped, repeated or misinformed therefore changes the result. Stint cuts each of these in its own way.
enum class Asks { item, range, group };
std::string mixing_name(Asks asks);
// The arguments are `out`, `in`, the number of words in `in`, a salt, and the three extents of the range.
std::string mixing_source(Asks asks);

struct WholeRange {
  Sizes offset{};
  Sizes global{1, 1, 1};
  Sizes local{1, 1, 1};
};

// Does the work of a mixing kernel over its whole range, in plain loops.
void mix_whole(Asks asks, const WholeRange& range, std::span<cl_uint> out, std::span<const cl_uint> in,
               cl_uint salt);

void add_kernels(engine_test::FakeGpu& gpu);

}  // namespace stint::model_test
