#pragma once

#include <deque>
#include <optional>

#include "worker/kernel/syntax/types.hpp"

namespace stint::suspend {

// The variable that counts a loop's rounds. Each round changes it by one step, and nothing changes its bound.
struct LoopCounter {
  const Node* variable = nullptr;
  const Node* test = nullptr;  // The counter is its left side, and the bound its right.
  std::int64_t step = 0;
};

// What one function costs for some values of its arguments, and which of its parts a work-item may stop in.
// The unit of cost, which is also that of fuel, is about one arithmetic operation.
struct FunctionCosts {
  struct Measure {
    double cost = 0;  // This leaves out the long loops, which pay for themselves.
    bool has_long_loop = false;
    bool has_meeting = false;
    bool has_label = false;
    bool has_case = false;  // It has a `case` of a `switch` outside it.

    [[nodiscard]] bool may_stop() const { return has_long_loop || has_meeting; }
    // Whether some jump leads into it, so that its text cannot stay as it is.
    [[nodiscard]] bool is_entered() const { return may_stop() || has_label || has_case; }
  };

  Measure whole;
  std::map<const Node*, std::int64_t> arguments;  // These are the parameters whose values are known.
  std::set<const Node*> entered;
  std::map<const Node*, double> rounds;  // One round of each loop that is entered costs this much.
  std::map<const Node*, const FunctionCosts*> calls;  // These are the calls of functions that may stop.
};

// Tells long loops from short ones. A loop is short only if it provably has few and cheap rounds. A wrong
// cost can make slices uneven, and never changes a result.
class Costs {
 public:
  Costs(const Unit& unit, const Types& types) : unit_(unit), types_(types) {}

  const FunctionCosts& of_kernel() { return of(unit_.kernel(), {}); }
  [[nodiscard]] std::optional<LoopCounter> counter_of(const Node& loop, const FunctionCosts& within) const;

 private:
  using Measure = FunctionCosts::Measure;
  using Arguments = std::map<const Node*, std::int64_t>;
  struct Walk {
    FunctionCosts& costs;
    std::set<std::uint64_t> passed_labels;
    bool is_unrolled = false;  // The next loop has a hint.
  };

  const FunctionCosts& of(const Node& function, const Arguments& arguments);
  Measure measure(const Node& node, Walk& walk);
  Measure measure_loop(const Node& loop, Walk& walk);
  Measure measure_call(const Node& call, Walk& walk);
  [[nodiscard]] std::optional<double> rounds_of(const Node& loop, const FunctionCosts& within) const;
  [[nodiscard]] bool is_invariant(const Node& bound, const Node& loop) const;
  bool has_loops(const Node& function);

  const Unit& unit_;
  const Types& types_;
  std::map<std::pair<const Node*, Arguments>, FunctionCosts> known_;
  std::map<const Node*, bool> has_loops_;
};

}  // namespace stint::suspend
