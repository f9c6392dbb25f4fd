#pragma once

#include <optional>
#include <span>

#include "supervisor/job/folder/parts.hpp"

// These functions put one buffer together from the checkpoints and row files of a run's parts. The results,
// `merge` and `export` all use them. `whole` is the plan of the whole run, and `parts` must be in order.
namespace stint {

// A row file's shape ends at its last finished row. With `select`, the shape is that of the whole array.
Shape assembled_shape(const Plan& whole, std::span<const Part> parts, const Buffer& buffer);
// Returns whether the assembled buffer is exactly one row file.
bool is_plain_row_file(const Plan& whole, std::span<const Part> parts, const Buffer& buffer);
// Returns the payload that is the assembled buffer as it stands, or null.
const Payload* plain_payload(const Plan& whole, std::span<const Part> parts, const Buffer& buffer);

// Rows that are not finished have their initial contents. Two parts that change the same element of a buffer
// with no `merge` are a bad-input error. Private memory stays bounded if `to` is a mapping.
void assemble(const Plan& whole, std::span<const Part> parts, const Buffer& buffer, std::span<std::byte> to);

// Adds what one more part did to `total`. Every part started from `initial`, which is counted only once. With
// no rule, it returns the first element that both this part and an earlier one changed.
std::optional<std::size_t> merge_elements(Merge rule, ElementType type, std::span<const std::byte> initial,
                                          std::span<const std::byte> part, std::span<std::byte> total);

}  // namespace stint
