#pragma once

#include "worker/kernel/suspend/costs.hpp"

// A test for stopping in each round would slow a tight loop several times over. So an innermost loop runs in
// chunks. Their size is fixed, since a compiler may round differently at a chunk's edges.
namespace stint::suspend {

struct LoopText {
  std::string hint;
  std::string test;
  std::string step;
  std::string body;
  std::string charge;  // This statement burns the fuel for `stint_rounds`.
};

// Each returns one chunk, and then an `if` without its statement, which is for a loop that has ended.
std::string counted_chunk(const LoopText& loop, double round_cost, const LoopCounter& counter,
                          const std::string& type, const std::string& count, const std::string& bound);
std::string open_chunk(const LoopText& loop, double round_cost, bool tests_last);

// NVIDIA's compiler fuses a product into a sum of the next round only between rounds that it has unrolled
// together. So such a loop keeps its bytes only if its chunks are unrolled as the loop was.
bool keeps_its_unrolling(const Node& loop, const std::optional<LoopCounter>& counter);
// Returns an assignment in the loop whose product a later round may add to something, or null.
const Node* find_carried_product(const Types& types, const Node& loop);

}  // namespace stint::suspend
