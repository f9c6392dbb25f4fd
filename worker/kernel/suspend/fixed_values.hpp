#pragma once

#include "worker/kernel/suspend/flat_kernel.hpp"

namespace stint::suspend {

// Returns whether an expression has one value for all of a work-item's life, and may safely be evaluated at
// the top of the kernel. A variable with such a value is computed again and not saved. That keeps constants
// constant to the compiler, and lets it keep a struct in registers although a helper is given its address.
bool has_fixed_value(const Unit& unit, const FlatKernel& kernel, const Node& expression,
                     const Instance& instance);

// Returns whether an expression has the same value and effect after any call as before it.
bool is_unaffected_by_calls(const Unit& unit, const Node& expression);

}  // namespace stint::suspend
