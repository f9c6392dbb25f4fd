#pragma once

#include "worker/kernel/suspend/flat_kernel.hpp"

// NVIDIA's compiler fuses a product that is used once into a sum of another statement, wherever it has moved
// both into one block. A stop between them would round the product. These functions foresee what it does.
namespace stint::suspend {

// It fuses a product into a sum of the next round only between rounds that it has unrolled together. So such
// a loop keeps its bytes only if its chunks are unrolled as the loop was.
bool keeps_its_unrolling(const Node& loop, const std::optional<LoopCounter>& counter);
// Returns an assignment in the loop whose product a later round may add to something, or null.
const Node* find_carried_product(const Types& types, const Node& loop);

struct LateSum {
  const Node* name = nullptr;  // This is the variable's only read.
  bool is_fused = false;
};
// The product is the variable's only value. This returns the sum that takes it, if a stop may come between.
// The compiler moves a product down to its sum where that keeps no more values alive, and a sum up out of a
// loop.
std::optional<LateSum> find_late_sum(const Unit& unit, const Instance& instance, const Node& variable,
                                     const Node& product);

}  // namespace stint::suspend
