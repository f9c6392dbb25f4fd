#pragma once

#include "worker/kernel/suspend/costs.hpp"

namespace stint::suspend {

// Returns the exact value of a whole number that the source decides, or nothing if that is in any doubt.
std::optional<std::int64_t> known_value(const Unit& unit, const Node& node, const FunctionCosts& within);

}  // namespace stint::suspend
