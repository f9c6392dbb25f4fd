#pragma once

#include "worker/kernel/suspend/renderer.hpp"

namespace stint::suspend {

// Fills an empty FlatKernel, which the renderer must refer to. Side effects keep the order that Clang gives
// them, and a product stays in the expression that adds to it, so that the compiler fuses what it did before.
void flatten(const Unit& unit, const Types& types, Costs& costs, Renderer& renderer, FlatKernel& kernel,
             bool fuses_across_statements);

}  // namespace stint::suspend
