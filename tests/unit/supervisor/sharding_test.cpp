#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "supervisor/job/results/assemble.hpp"
#include "supervisor/job/run/shard_balancer.hpp"
#include "tests/unit/sample_plans.hpp"

namespace stint {
namespace {

template <typename T>
std::optional<std::size_t> merge_into(std::vector<T>& total, Merge rule, ElementType type,
                                      const std::vector<T>& initial, const std::vector<T>& part) {
  return merge_elements(rule, type, std::as_bytes(std::span(initial)), std::as_bytes(std::span(part)),
                        std::as_writable_bytes(std::span(total)));
}

std::int16_t atomically(Merge rule, std::int16_t held, std::int16_t value) {
  switch (rule) {
    case Merge::min: return std::min(held, value);
    case Merge::max: return std::max(held, value);
    case Merge::bit_and: return static_cast<std::int16_t>(held & value);
    case Merge::bit_or: return static_cast<std::int16_t>(held | value);
    case Merge::bit_xor: return static_cast<std::int16_t>(held ^ value);
    default: return static_cast<std::int16_t>(held + value);
  }
}

TEST(MergeRules, GiveWhatOneDeviceWouldHaveGot) {
  for (const auto rule :
       {Merge::sum, Merge::min, Merge::max, Merge::bit_and, Merge::bit_or, Merge::bit_xor}) {
    Dice dice(1);
    const auto any_value = [&] { return static_cast<std::int16_t>(dice.from(0, 0xffff)); };
    std::vector<std::int16_t> initial(5000);
    std::ranges::generate(initial, any_value);
    auto one_device = initial;
    auto total = initial;
    // Parts that overlap, and that leave some pages to one part or to none.
    for (const std::uint64_t last : {100U, 3000U, 2500U, 100U}) {
      auto part = initial;
      for (int update = 0; update < 1000; ++update) {
        const auto at = dice.from(0, last);
        const auto value = any_value();
        for (auto* buffer : {&part, &one_device}) (*buffer)[at] = atomically(rule, (*buffer)[at], value);
      }
      EXPECT_FALSE(merge_into(total, rule, ElementType::i16, initial, part));
    }
    EXPECT_TRUE(total == one_device) << static_cast<int>(rule);
  }
}

TEST(MergeRules, KeepToTheElementsType) {
  std::vector sum{11.5F};
  merge_into(sum, Merge::sum, ElementType::f32, {10.0F}, {12.25F});
  EXPECT_EQ(sum.front(), 13.75F);

  constexpr std::uint64_t top = std::uint64_t{1} << 63;
  std::vector<std::uint64_t> greatest{5, top + 1};
  merge_into(greatest, Merge::max, ElementType::u64, {0, 0}, {top, top + 2});
  EXPECT_EQ(greatest, (std::vector{top, top + 2}));

  std::vector least{std::nan(""), 1.0};
  merge_into(least, Merge::min, ElementType::f64, {9.0, 9.0}, {2.0, std::nan("")});
  EXPECT_EQ(least, (std::vector{2.0, 1.0}));
}

TEST(MergeRules, WithNoRuleOnlyOnePartMayChangeAnElement) {
  const std::vector initial(2000, 7);
  auto total = initial;
  const auto change = [&](std::size_t at, int value) {
    auto part = initial;
    part[at] = value;
    return merge_into(total, Merge::none, ElementType::i32, initial, part);
  };
  EXPECT_EQ(change(1500, 1), std::nullopt);
  EXPECT_EQ(change(1501, 2), std::nullopt);
  EXPECT_EQ(std::tuple(total[1499], total[1500], total[1501]), std::tuple(7, 1, 2));
  EXPECT_EQ(change(1500, 3), 1500U);
}

TEST(Sharing, BothDevicesEndTogether) {
  const Share share = share_out(1000, 10, 30);
  EXPECT_EQ(share.kind, Share::Kind::rest);
  EXPECT_DOUBLE_EQ(1000 * share.kept / 10, 1000 * (1 - share.kept) / 30);
}

TEST(Sharing, AHandoverMustBeWorthItsCost) {
  EXPECT_EQ(share_out(1, 10, 10).kind, Share::Kind::nothing);
  EXPECT_EQ(share_out(1000, 1000, 1).kind, Share::Kind::nothing);
  EXPECT_EQ(share_out(1000, 1, 1000).kind, Share::Kind::everything);
  EXPECT_EQ(share_out(1000, 0, 1).kind, Share::Kind::everything);
}

TEST(Sharing, TwoDevicesThatStandStillGiveANumber) {
  const double kept = share_out(1000, 0, 0).kept;
  EXPECT_TRUE(kept >= 0 && kept <= 1) << kept;
}

}  // namespace
}  // namespace stint
