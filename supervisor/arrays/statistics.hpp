#pragma once

#include <optional>
#include <string>
#include <vector>

#include "supervisor/arrays/array_set.hpp"

namespace stint {

// Calls `visit(element)` with a pointer to each element's bytes.
template <typename Visit>
void each_element(const Contents& contents, const Visit& visit) {
  const auto size = traits(contents.type).bytes;
  contents.read([&](std::span<const std::byte> piece) {
    for (std::size_t at = 0; at < piece.size(); at += size) visit(&piece[at]);
  });
}

struct Statistics {
  // These three leave out NaN. They are empty if no other element exists.
  std::optional<Number> min;
  std::optional<Number> max;
  std::optional<double> mean;
  std::uint64_t nan_count = 0;
  // The finite elements lie from `low` to `high`.
  double low = 0;
  double high = 0;
  std::vector<std::uint64_t> histogram;
};

// Reads the contents once, and a second time if `bins` asks for a histogram.
Statistics statistics_of(const Contents& contents, std::size_t bins = 0);

struct Difference {
  std::string name;
  std::optional<std::string> mismatch;  // This says why the two cannot be compared.
  std::uint64_t elements = 0;
  std::uint64_t differing = 0;
  double largest = 0;
  // These describe the first element that differs.
  std::uint64_t element = 0;
  Shape index;
  std::string value;
  std::string other_value;

  [[nodiscard]] bool any() const { return mismatch || differing > 0; }
};

// Elements differ if they are further apart than `tolerance`. With no tolerance, they differ if their bits
// do. NaN equals NaN.
Difference difference_between(const Contents& one, const Contents& other, std::optional<double> tolerance);
std::string to_text(const Difference& difference);

}  // namespace stint
