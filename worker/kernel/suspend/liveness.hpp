#pragma once

#include "worker/kernel/suspend/flat_kernel.hpp"

// Finds the variables that a stopped work-item still needs. Saving any other would keep it in a register.
namespace stint::suspend {

// Adds what a statement or expression reads and writes to a step, as if it came at that step's end.
void add_effects(const Unit& unit, const Node& node, const Instance& instance, Step& step);

// Returns the variables to save at each site. Those that are `pointed_to` are needed wherever they are
// visible.
std::vector<VariableSet> saved_at_sites(const FlatKernel& kernel, const VariableSet& pointed_to);

}  // namespace stint::suspend
