#include "supervisor/arrays/statistics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace stint {
namespace {

double distance_between(const Number& a, const Number& b) {
  const double x = as_double(a);
  const double y = as_double(b);
  if (std::isnan(x) || std::isnan(y)) return std::isnan(x) == std::isnan(y) ? 0 : HUGE_VAL;
  if (x != y) return std::abs(x - y);
  // Large integers can differ and still round to the same double.
  const bool integers = !std::holds_alternative<double>(a) && !std::holds_alternative<double>(b);
  return integers && a != b ? 1 : 0;
}

}  // namespace

Statistics statistics_of(const Contents& contents, std::size_t bins) {
  Statistics result{.low = HUGE_VAL, .high = -HUGE_VAL};
  long double sum = 0;
  each_element(contents, [&](const std::byte* element) {
    const Number number = load_element(contents.type, element);
    const double value = as_double(number);
    if (std::isnan(value)) return void(++result.nan_count);
    // Values held as uint64_t are the larger ones, which is the variant's order too.
    if (!result.min || number < *result.min) result.min = number;
    if (!result.max || *result.max < number) result.max = number;
    sum += value;
    if (std::isinf(value)) return;
    result.low = std::min(result.low, value);
    result.high = std::max(result.high, value);
  });
  if (result.min) result.mean = static_cast<double>(sum / (element_count(contents.shape) - result.nan_count));
  if (bins == 0 || !(result.low < result.high)) return result;

  result.histogram.resize(bins);
  each_element(contents, [&](const std::byte* element) {
    const double value = as_double(load_element(contents.type, element));
    if (!std::isfinite(value)) return;
    // The values are halved, so that the widest range of doubles does not overflow.
    const double share = (value / 2 - result.low / 2) / (result.high / 2 - result.low / 2);
    ++result.histogram[share > 0
                           ? std::min(bins - 1, static_cast<std::size_t>(share * static_cast<double>(bins)))
                           : 0];
  });
  return result;
}

Difference difference_between(const Contents& one, const Contents& other, std::optional<double> tolerance) {
  Difference result{.name = one.name, .elements = element_count(one.shape)};
  const auto squeezed = [](Shape shape) { return std::erase(shape, 1U), shape; };
  const bool one_is_flat = one.shape.size() == 1 || other.shape.size() == 1;
  if (result.elements != element_count(other.shape) ||
      (!one_is_flat && squeezed(one.shape) != squeezed(other.shape))) {
    result.mismatch =
        fmt::format("its shape is {}, and the other's is {}", to_text(one.shape), to_text(other.shape));
    return result;
  }
  const auto copy = other.copy();
  const auto theirs = copy->bytes();
  const auto size = traits(other.type).bytes;
  const bool same_type = one.type == other.type;
  std::uint64_t position = 0;
  each_element(one, [&](const std::byte* mine) {
    const std::byte* twin = &theirs[size * position++];
    if (same_type && std::memcmp(mine, twin, size) == 0) return;
    const double distance = distance_between(load_element(one.type, mine), load_element(other.type, twin));
    result.largest = std::max(result.largest, distance);
    if ((tolerance && distance <= *tolerance) || result.differing++ > 0) return;
    result.element = position - 1;
    result.index = index_in(one.shape, result.element);
    result.value = element_text(one.type, mine);
    result.other_value = element_text(other.type, twin);
  });
  return result;
}

std::string to_text(const Difference& difference) {
  if (difference.mismatch) return fmt::format("{} differs: {}.", difference.name, *difference.mismatch);
  if (difference.differing == 0) {
    return difference.largest == 0
               ? fmt::format("{} is the same.", difference.name)
               : fmt::format("{} is within the tolerance: the largest difference is {:g}.", difference.name,
                             difference.largest);
  }
  return fmt::format("{0} differs in {1} of {2}, by at most {3:g}. The first is {0}{4}: {5} against {6}.",
                     difference.name, count_text(difference.differing),
                     count_text(difference.elements, "element"), difference.largest,
                     to_text(difference.index), difference.value, difference.other_value);
}

}  // namespace stint
