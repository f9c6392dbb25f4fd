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

}  // namespace stint::suspend
