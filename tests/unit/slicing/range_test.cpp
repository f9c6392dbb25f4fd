#include "shared/slicing/range.hpp"

#include <algorithm>

#include "shared/plan/schedule.hpp"
#include "tests/unit/error_of.hpp"
#include "tests/unit/sample_plans.hpp"
#include "worker/kernel/grouping.hpp"

namespace stint {
namespace {

// The place of a work-group's first item in the range's linear order.
std::uint64_t linear_item(const Range& range, const Extents& ids) {
  std::uint64_t group = 0;
  for (std::size_t d = 3; d-- > 0;)
    group = group * (range.global[d] / range.local[d]) + ids[d] / range.local[d];
  return group * range.group_items();
}

bool box_contains(const Box& outer, const Box& inner) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int d) {
    return inner.offset[d] >= outer.offset[d] &&
           inner.offset[d] + inner.size[d] <= outer.offset[d] + outer.size[d];
  });
}

bool boxes_overlap(const Box& a, const Box& b) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int d) {
    return a.offset[d] < b.offset[d] + b.size[d] && b.offset[d] < a.offset[d] + a.size[d];
  });
}

// A box whose first and last groups are as far apart as it has groups holds exactly those between them.
TEST(Ranges, BoxesCoverAnyRunOfGroupsInOrder) {
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    Dice dice(seed);
    Range range{.dimensions = static_cast<unsigned>(dice.from(1, 3))};
    for (unsigned d = 0; d < range.dimensions; ++d) {
      range.local[d] = dice.from(1, 5);
      range.global[d] = range.local[d] * dice.up_to_bits(seed % 2 == 0 ? 3 : 48 / range.dimensions);
    }
    const auto group = range.group_items();
    auto begin = group * dice.from(0, range.items() / group - 1);
    const auto end = std::min(range.items(), begin + group * dice.up_to_bits(28));
    const auto most_boxes = end - begin <= most_box_items ? 5 : 5 + 4 * (end - begin) / most_box_items;
    for (std::uint64_t boxes = 1; begin < end; ++boxes) {
      const Box box = box_at(range, begin, end);
      Extents last{};
      for (std::size_t d = 0; d < 3; ++d) {
        ASSERT_TRUE(box.offset[d] % range.local[d] == 0 && box.size[d] % range.local[d] == 0) << seed;
        last[d] = box.offset[d] + box.size[d] - 1;
      }
      ASSERT_TRUE(box_contains({{}, range.global}, box)) << seed;
      ASSERT_EQ(linear_item(range, box.offset), begin) << seed;
      begin += volume(box.size);
      ASSERT_EQ(linear_item(range, last) + group, begin) << seed;
      ASSERT_TRUE(begin <= end && volume(box.size) <= most_box_items && boxes <= most_boxes) << seed;
    }
  }
}

TEST(Ranges, ThatCannotBeLaunchedAreRefused) {
  const auto refusal = [](const Stage& stage) { return error_of([&] { stage_range(stage, {}); }); };
  EXPECT_THAT(refusal({.global = {formula("1000")}, .local = {formula("64")}}),
              HasSubstr("round_up(1000, 64)"));
  EXPECT_THAT(refusal({.global = {formula("64")}, .local = {formula("0")}}), HasSubstr("local is 0"));
  EXPECT_THAT(refusal({.global = {formula("0x100000000"), formula("0x100000000")}}), HasSubstr("2^60 items"));
}

TEST(Grouping, CoversABoxExactlyWithGroupsThatTheDeviceTakes) {
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Dice dice(seed);
    const DeviceInfo device = dice.one_in(2) ? sample_gpu() : sample_cpu();
    const auto kernel_limit = dice.among({1, 48, 64, 192, 1024});
    Box whole;
    for (std::uint64_t d = 0, dimensions = dice.from(1, 3); d < dimensions; ++d) {
      whole.offset[d] = dice.from(0, 1000);
      whole.size[d] = dice.up_to_bits(30 / dimensions);
    }
    std::vector<GroupedBox> pieces;
    choose_groups(whole, device, kernel_limit, pieces);
    std::uint64_t items = 0;
    for (const auto& [box, local] : pieces) {
      items += volume(box.size);
      ASSERT_TRUE(volume(box.size) > 0 && box_contains(whole, box) && volume(local) <= kernel_limit) << seed;
      for (std::size_t d = 0; d < 3; ++d)
        ASSERT_TRUE(box.size[d] % local[d] == 0 && local[d] <= device.most_local[d]) << seed;
      for (const auto& other : pieces)
        ASSERT_TRUE(&other.box == &box || !boxes_overlap(other.box, box)) << seed;
    }
    ASSERT_EQ(items, volume(whole.size)) << seed;
  }
}

TEST(Grouping, ShortRowsRunInFullGroups) {
  for (const auto& device : {sample_gpu(), sample_cpu()}) {
    std::vector<GroupedBox> pieces;
    choose_groups({.size = {128, 128, 128}}, device, 1024, pieces);
    ASSERT_EQ(pieces.size(), 1U);
    EXPECT_EQ(volume(pieces[0].local), 256U);
  }
}

TEST(Grouping, APrimeExtentRunsInFullGroups) {
  for (const auto& device : {sample_gpu(), sample_cpu()}) {
    std::vector<GroupedBox> pieces;
    choose_groups({.size = {1'000'003, 1, 1}}, device, 1024, pieces);
    EXPECT_LE(pieces.size(), 4U);
    EXPECT_EQ(pieces.back().local[0], 256U);
    EXPECT_EQ(pieces.back().box.size[0], 999'936U);
  }
}

}  // namespace
}  // namespace stint
