#include "supervisor/job/results/merge_rules.hpp"

#include <cmath>
#include <cstring>

#include "shared/base/units.hpp"

namespace stint {
namespace {

// Returns whether `a` should replace `b` as the least or the greatest. Any number replaces a NaN, as in fmin
// and fmax.
bool replaces(Merge rule, const Number& a, const Number& b) {
  if (std::isnan(as_double(b))) return true;
  return rule == Merge::min ? a < b : b < a;
}

void merge_element(Merge rule, ElementType type, const std::byte* initial, const std::byte* part,
                   std::byte* total) {
  const auto size = traits(type).bytes;
  if (rule == Merge::min || rule == Merge::max) {
    if (replaces(rule, load_element(type, part), load_element(type, total))) std::memcpy(total, part, size);
  } else if (traits(type).kind == 'f') {
    const auto value = [type](const std::byte* element) { return as_double(load_element(type, element)); };
    static_cast<void>(store_element(type, value(total) + (value(part) - value(initial)), total));
  } else {
    // Integers are added as unsigned bits, so that sums wrap as they do on the device.
    const auto bits = [size](const std::byte* element) {
      std::uint64_t value = 0;
      std::memcpy(&value, element, size);
      return value;
    };
    const std::uint64_t merged = rule == Merge::sum       ? bits(total) + bits(part) - bits(initial)
                                 : rule == Merge::bit_and ? bits(total) & bits(part)
                                 : rule == Merge::bit_or  ? bits(total) | bits(part)
                                                          : bits(total) ^ bits(part) ^ bits(initial);
    std::memcpy(total, &merged, size);
  }
}

}  // namespace

std::optional<std::size_t> merge_elements(Merge rule, ElementType type, std::span<const std::byte> initial,
                                          std::span<const std::byte> part, std::span<std::byte> total) {
  const auto size = traits(type).bytes;
  // Usually only one part has changed a block, so whole blocks are compared before single elements.
  for (std::size_t block = 0; block < total.size(); block += page_bytes) {
    const auto bytes = std::min<std::size_t>(page_bytes, total.size() - block);
    if (std::memcmp(&part[block], &initial[block], bytes) == 0) continue;
    if (std::memcmp(&total[block], &initial[block], bytes) == 0) {
      std::memcpy(&total[block], &part[block], bytes);
      continue;
    }
    for (auto at = block; at < block + bytes; at += size) {
      if (std::memcmp(&part[at], &initial[at], size) == 0) continue;
      if (std::memcmp(&total[at], &initial[at], size) == 0) {
        std::memcpy(&total[at], &part[at], size);
      } else if (rule == Merge::none) {
        return at / size;
      } else {
        merge_element(rule, type, &initial[at], &part[at], &total[at]);
      }
    }
  }
  return std::nullopt;
}

}  // namespace stint
