#include "worker/kernel/box_code.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include "tests/unit/sample_plans.hpp"
#include "worker/kernel/grouping.hpp"

namespace stint {
namespace {

// Reads a code by the layout in box_code.hpp, and returns each dimension's start and whole extent.
std::pair<Extents, Extents> read_box_code(const BoxCode& code, const Box& box) {
  unsigned used = 0;
  const auto take = [&](std::uint64_t width) {
    std::uint64_t value = 0;
    for (unsigned bit = 0; bit < width; ++bit, ++used)
      value |= (code.offsets.at(used / 30) >> used % 30 & 1) << bit;
    return value;
  };
  Extents start{};
  Extents size = box.size;
  if (!code.definitions.empty()) {
    auto text = code.definitions;
    std::ranges::replace_if(
        text, [](char letter) { return letter < '0' || letter > '9'; }, ' ');
    std::istringstream numbers(text);
    const auto next = [&] { return *std::istream_iterator<std::uint64_t>(numbers); };
    const auto field = [&] {
      used = static_cast<unsigned>(next());
      const auto value = take(next());
      return value + next();
    };
    const auto dimensions = next();
    EXPECT_EQ(next(), 0U);
    for (unsigned d = 0; d < dimensions; ++d) {
      start[d] = field();
      size[d] = field() + 1;
      EXPECT_EQ(field(), 0U);
    }
    return {start, size};
  }
  const auto dimensions = take(2);
  EXPECT_EQ(take(1), 0U);
  Extents widths{};
  for (unsigned d = 0; d < dimensions; ++d) {
    widths[d] = take(dimensions == 1 ? 6 : 5);
    EXPECT_EQ(take(d + 1 < dimensions ? 5 : 0), 0U);
  }
  for (unsigned d = 0; d < dimensions; ++d) {
    start[d] = take(widths[d]);
    if (const auto last = take(widths[d]); last != 0) size[d] = last + 1;
  }
  return {start, size};
}

TEST(BoxCodes, KeepIdsBelow2To31AndStillTellTheWholeRange) {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Dice dice(seed);
    Range range{.dimensions = static_cast<unsigned>(dice.from(1, 3))};
    const auto longest = dice.from(0, range.dimensions - 1);
    for (unsigned d = 0; d < range.dimensions; ++d)
      range.global[d] = dice.up_to_bits(d == longest ? 70 - 10 * range.dimensions : 10);
    if (dice.one_in(8)) range.global[longest] = (std::uint64_t{1} << 31) + dice.from(0, 2) - 1;
    const auto begin = dice.from(0, range.items() - 1);
    const Launch part{{.item = begin}, range, std::min(range.items(), begin + most_box_items)};
    for (const auto& [box, local] : boxes_of(part, {}, 1)) {
      const BoxCode code = box_code(range, {}, box, seed % 2 == 0).value();
      for (unsigned d = 0; d < 3; ++d)
        ASSERT_LE(code.offsets[d] + box.size[d], std::uint64_t{1} << 31) << seed;
      ASSERT_EQ(read_box_code(code, box), std::pair(box.offset, range.global)) << seed;
    }
  }
}

TEST(BoxCodes, ManyRangesAndBoxesShareOneBuild) {
  std::set<std::string> builds;
  for (std::uint64_t extent = 2; extent < 1 << 30; extent *= 3)
    builds.insert(box_code({.global = {extent, 1, 1}}, {}, {{extent / 2, 0, 0}}, true)->definitions);
  EXPECT_EQ(builds.size(), 1U);
  builds.clear();
  constexpr std::uint64_t wide = std::uint64_t{1} << 60;
  for (std::uint64_t offset = 1; offset < wide; offset *= 3)
    builds.insert(box_code({.global = {wide, 1, 1}}, {}, {{offset, 0, 0}}, true)->definitions);
  EXPECT_EQ(builds.size(), 1U);
}

}  // namespace
}  // namespace stint
