#pragma once

#include <optional>
#include <span>

#include "shared/plan/plan.hpp"

namespace stint {

// Adds what one more part did to `total`. Every part started from `initial`, which is counted only once. With
// no rule, it returns the first element that both this part and an earlier one changed.
std::optional<std::size_t> merge_elements(Merge rule, ElementType type, std::span<const std::byte> initial,
                                          std::span<const std::byte> part, std::span<std::byte> total);

}  // namespace stint
