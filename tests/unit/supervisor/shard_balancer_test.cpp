#include "supervisor/job/run/shard_balancer.hpp"

#include <gtest/gtest.h>

namespace stint {
namespace {

// A shard is just an amount of work, and time passes only when a test says so.
class ShardBalancerTest : public testing::Test, public BalancedShards {
 public:
  std::vector<double> left;
  bool splittable = true;
  Clock::time_point time;

  ShardBalancer start(std::vector<double> shards, const std::vector<double>& speeds) {
    left = std::move(shards);
    ShardBalancer balancer(*this, speeds, [this] { return time; });
    balancer.assign_first_shards();
    return balancer;
  }

  // Device 0 does 100 of shard 0 in each of two seconds. Device 1 finishes shard 1 in that time.
  void run_until_second_device_is_idle(ShardBalancer& balancer) {
    for (int second = 0; second < 2; ++second) {
      time += 1s;
      left[0] -= 100;
      balancer.note_progress(0);
    }
    left[1] = 0;
    balancer.note_finished(1);
  }

  [[nodiscard]] std::size_t shard_count() const override { return left.size(); }
  [[nodiscard]] bool is_finished(std::size_t shard) const override { return left[shard] == 0; }
  [[nodiscard]] double work_left(std::size_t shard) const override { return left[shard]; }
  [[nodiscard]] double work_not_begun(std::size_t shard) const override { return left[shard]; }
  [[nodiscard]] bool can_split(std::size_t, double) const override { return splittable; }
  std::optional<std::size_t> split(std::size_t shard, double kept) override {
    if (!splittable) return std::nullopt;
    left.push_back(left[shard] * (1 - kept));
    left[shard] *= kept;
    return left.size() - 1;
  }
  void rewind(std::size_t) override {}
};

TEST_F(ShardBalancerTest, DividesANewRunByTheGuessedSpeeds) {
  auto balancer = start({800}, {4, 3, 1});
  EXPECT_EQ(left, (std::vector<double>{400, 300, 100}));
  for (std::size_t device = 0; device < 3; ++device) EXPECT_EQ(balancer.find_work(device), device);
}

TEST_F(ShardBalancerTest, GivesTheLargestUnfinishedShardToTheFastestDevice) {
  auto balancer = start({10, 0, 30, 20}, {2, 1});
  EXPECT_EQ(balancer.find_work(0), 2U);
  EXPECT_EQ(balancer.find_work(1), 3U);
}

TEST_F(ShardBalancerTest, SharesByMeasuredSpeedsSoThatBothEndTogether) {
  auto balancer = start({1000, 600}, {1, 1});
  run_until_second_device_is_idle(balancer);
  EXPECT_EQ(balancer.find_work(1), std::nullopt);
  ASSERT_TRUE(balancer.is_asked_to_share(0));
  balancer.hand_over(0);
  // At 100 and 300 a second, each needs two seconds.
  EXPECT_EQ(left, (std::vector<double>{200, 0, 600}));
  EXPECT_EQ(balancer.find_work(0), 0U);
  EXPECT_EQ(balancer.find_work(1), 2U);
  EXPECT_FALSE(balancer.is_asked_to_share(0));
}

TEST_F(ShardBalancerTest, LeavesADeviceThatIsAboutToFinishAlone) {
  auto balancer = start({205, 200}, {1, 1});
  run_until_second_device_is_idle(balancer);
  EXPECT_EQ(balancer.find_work(1), std::nullopt);
  EXPECT_FALSE(balancer.is_asked_to_share(0));
}

TEST_F(ShardBalancerTest, MovesWorkThatCannotBeSplitOnlyToAMuchFasterDevice) {
  splittable = false;
  for (const double rate : {120.0, 300.0}) {
    auto balancer = start({1000, 2 * rate}, {1, 1});
    run_until_second_device_is_idle(balancer);
    balancer.find_work(1);
    balancer.hand_over(0);
    EXPECT_EQ(balancer.find_work(rate > 150 ? 1 : 0), 0U) << rate;
  }
}

TEST_F(ShardBalancerTest, WaitsTwiceAsLongEachTimeAShardIsTakenFromAStalledDevice) {
  splittable = false;
  auto balancer = start({1000}, {1, 1});
  std::size_t busy = 0;
  for (const auto limit : {2s, 4s, 8s}) {
    time += limit;
    balancer.find_work(1 - busy);
    EXPECT_FALSE(balancer.is_asked_to_share(busy));
    time += 1ms;
    balancer.find_work(1 - busy);
    ASSERT_TRUE(balancer.is_asked_to_share(busy));
    balancer.hand_over(busy);
    busy = 1 - busy;
    EXPECT_EQ(balancer.find_work(busy), 0U);
  }
}

TEST_F(ShardBalancerTest, FreesTheShardOfADeviceThatFailsBeforeItHandsOver) {
  auto balancer = start({1000, 600}, {1, 1});
  run_until_second_device_is_idle(balancer);
  balancer.find_work(1);
  balancer.remove_device(0);
  EXPECT_EQ(balancer.find_work(1), 0U);
  EXPECT_TRUE(balancer.has_devices());
  balancer.remove_device(1);
  EXPECT_FALSE(balancer.has_devices());
}

}  // namespace
}  // namespace stint
