#include "shared/slicing/scheduler.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <map>
#include <random>
#include <set>

namespace stint {
namespace {

// Takes the scheduler's steps as a driver would, and knows which commands each one is sure to follow.
class ModelledTracks {
 public:
  static constexpr std::uint64_t most_commands = 512;
  using Commands = std::bitset<most_commands>;

  std::uint64_t add(std::vector<std::uint64_t> after, std::vector<Scheduler::Use> uses = {},
                    std::uint64_t kind = 1, std::uint64_t all_until = 0) {
    const auto number = next();
    return run(scheduler.place({number, kind, all_until, std::move(after), std::move(uses)}));
  }
  std::uint64_t add_launch(std::vector<std::uint64_t> after, double share) {
    return run(scheduler.place({next(), 2, 0, std::move(after), {}, share}));
  }
  std::uint64_t add_barrier() { return run(scheduler.barrier()); }
  // Returns what the main track then follows.
  Commands gather() { return take(scheduler.gather()) | ended_; }
  void end(std::uint64_t last) {
    ended_ |= all_until(last);
    scheduler.end(last);
  }

  static Commands all_until(std::uint64_t last) { return (~Commands() >> (most_commands - last)) << 1; }
  [[nodiscard]] std::uint64_t next() const { return before_.size(); }
  [[nodiscard]] const Commands& before(std::uint64_t command) const { return before_.at(command); }

  Scheduler scheduler;
  std::size_t marks_made = 0;
  std::size_t waits_made = 0;

 private:
  Commands& take(const Scheduler::Step& step) {
    for (const auto& mark : step.new_marks) marks_[mark.place] = tracks_.at(mark.track);
    for (const auto& mark : step.waits) tracks_.at(step.track) |= marks_.at(mark.place);
    marks_.erase(marks_.begin(), marks_.upper_bound(scheduler.settled()));
    marks_made += step.new_marks.size();
    waits_made += step.waits.size();
    return tracks_.at(step.track);
  }
  std::uint64_t run(const Scheduler::Step& step) {
    const auto number = next();
    Commands& track = take(step);
    before_.push_back(track | ended_);
    EXPECT_TRUE(step.is_beside_others || before_.back() == all_until(number - 1)) << number;
    track.set(number);
    return number;
  }

  std::array<Commands, Scheduler::tracks> tracks_;
  std::map<Scheduler::Place, Commands> marks_;
  std::vector<Commands> before_{1};
  Commands ended_;
};

TEST(Scheduler, KeepsEveryOrderThatIsAskedForOrThatMemoryNeeds) {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    ModelledTracks tracks;
    ModelledTracks::Commands floor;
    std::map<std::uint64_t, ModelledTracks::Commands> users;
    std::map<std::uint64_t, ModelledTracks::Commands> writers;
    while (tracks.next() < ModelledTracks::most_commands) {
      const auto number = tracks.next();
      const auto recent = [&] { return number - 1 - random() % std::min<std::uint64_t>(number, 20); };
      if (random() % 30 == 0) {
        ASSERT_EQ(tracks.gather(), ModelledTracks::all_until(number - 1));
      }
      if (random() % 20 == 0) tracks.end(recent());
      if (random() % 60 == 0) {
        floor = ModelledTracks::all_until(tracks.add_barrier());
        continue;
      }
      const auto all_until = random() % 40 == 0 ? recent() : 0;
      auto needed = floor |= ModelledTracks::all_until(all_until);
      std::vector<std::uint64_t> after(random() % 3);
      for (auto& earlier : after) needed.set(earlier = recent());
      const Scheduler::Use use{random() % (2 + seed), random() % 2 == 0};
      needed |= (use.writes ? users : writers)[use.memory];
      users[use.memory].set(number);
      writers[use.memory].set(number, use.writes);
      tracks.add(after, {use}, random() % 3, all_until);
      ASSERT_TRUE((needed.reset(0) & ~tracks.before(number)).none()) << seed << ", " << number;
    }
  }
}

TEST(Scheduler, RunsEightChainsApartAlsoAcrossProofs) {
  ModelledTracks tracks;
  std::array<std::uint64_t, 8> last{};
  std::array<ModelledTracks::Commands, 8> own;
  for (int round = 0; round < 60; ++round) {
    for (std::size_t chain = 0; chain < last.size(); ++chain) {
      last.at(chain) = tracks.add({last.at(chain)}, {{100, false}, {chain, true}});
      ASSERT_EQ(tracks.before(last.at(chain)), own.at(chain)) << round << ", " << chain;
      own.at(chain).set(last.at(chain));
    }
    if (round % 20 == 10) tracks.gather();
  }
}

TEST(Scheduler, RunsBothBranchesOfEachForkSideBySide) {
  ModelledTracks tracks;
  std::uint64_t start = tracks.add({});
  for (int round = 0; round < 100; ++round) {
    const auto left = tracks.add({start}, {}, 2);
    const auto right = tracks.add({start}, {}, 3);
    ASSERT_FALSE(tracks.before(right)[left]) << round;
    start = tracks.add({left, right});
  }
}

TEST(Scheduler, RunsTransfersBothWaysBesideLaunchesThatFillTheDevice) {
  ModelledTracks tracks;
  std::array<std::uint64_t, 3> reads{};
  for (std::size_t turn = 0; turn < 90; ++turn) {
    const auto upload = tracks.add({reads.at(turn % 3)});
    if (turn > 0) {
      ASSERT_FALSE(tracks.before(upload)[upload - 2]) << turn;
    }
    const auto launch = tracks.add_launch({upload}, 1);
    ASSERT_TRUE(tracks.before(launch)[upload]) << turn;
    if (turn > 0) {
      ASSERT_TRUE(tracks.before(launch)[launch - 3]) << turn;
      ASSERT_FALSE(tracks.before(launch)[upload - 1]) << turn;
    }
    reads.at(turn % 3) = tracks.add({launch}, {}, 3);
    tracks.gather();
  }
}

TEST(Scheduler, RunsNoMoreLaunchesTogetherThanFitOnTheDevice) {
  ModelledTracks tracks;
  std::vector<std::uint64_t> launches;
  std::array<std::uint64_t, 8> last{};
  std::ptrdiff_t most_together = 0;
  for (std::size_t i = 0; i < 200; ++i) {
    const auto launch = launches.emplace_back(last.at(i % 8) = tracks.add_launch({last.at(i % 8)}, 0.3));
    // Of several that follow each other, only one can run at a time.
    ModelledTracks::Commands followed;
    for (const auto other : launches) followed |= tracks.before(other);
    const auto is_beside = [&](std::uint64_t other) { return other == launch || !followed[other]; };
    most_together = std::max(most_together, std::ranges::count_if(launches, is_beside));
  }
  EXPECT_EQ(most_together, 3);
}

TEST(Scheduler, AddsNextToNothingToOneChain) {
  ModelledTracks tracks;
  for (std::uint64_t last = 0; last < 500; tracks.gather()) last = tracks.add({last});
  EXPECT_EQ(tracks.waits_made, 0U);
  EXPECT_LT(tracks.marks_made, 20U);
}

}  // namespace
}  // namespace stint
