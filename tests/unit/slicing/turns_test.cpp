#include <gmock/gmock.h>

#include "shared/base/error.hpp"
#include "shared/base/list_of.hpp"
#include "shared/slicing/stopped_groups.hpp"
#include "shared/slicing/turn_pacer.hpp"

namespace stint {
namespace {

using testing::ElementsAre;

// Runs turns on a device where a unit of fuel takes `unit`, for each `parallel` items. Returns their times.
std::vector<Seconds> run_turns(TurnPacer& pacer, std::uint64_t items, std::uint64_t parallel, Seconds unit) {
  std::vector<Seconds> times;
  for (int turn = 0; turn < 12; ++turn) {
    const auto fuel = pacer.fuel(items);
    times.push_back(unit * static_cast<double>(fuel * divide_up(items, parallel)));
    pacer.record({fuel, static_cast<double>(fuel * items), true, times.back()});
  }
  return times;
}

TEST(TurnPacer, ReachesItsTargetAndNeverPassesIt) {
  const Pacer slices({.watchdog = 2s}, {});
  TurnPacer pacer(slices);
  // A GPU is first nearly empty, then full many times over, and then nearly empty again.
  for (const std::uint64_t items : {64, 1'000'000, 64}) {
    const auto times = run_turns(pacer, items, 100'000, 5ns);
    EXPECT_LE(std::ranges::max(times), 1.01 * pacer.target());
    EXPECT_GE(times.back(), 0.95 * pacer.target());
  }
  EXPECT_LE(pacer.target(), slices.ceiling() / 4);
}

TEST(TurnPacer, ShrinksAtOnceWhenFuelGetsDearer) {
  TurnPacer pacer(Pacer({.watchdog = 2s}, {}));
  run_turns(pacer, 1, 1, 1ns);
  EXPECT_LE(run_turns(pacer, 1, 1, 4ns)[1], 1.01 * pacer.target());
}

TEST(TurnPacer, LearnsNothingAboutFuelThatWasNotBurnt) {
  TurnPacer pacer(Pacer({.watchdog = 2s}, {}));
  const auto first = pacer.fuel(1);
  for (int turn = 0; turn < 20; ++turn) pacer.record({pacer.fuel(1), 100, false, 10us});
  EXPECT_LE(pacer.fuel(1), first);
}

TEST(StoppedGroups, GivesTheSlotOfAFinishedGroupToTheNext) {
  StoppedGroups groups(16, 8);
  groups.admit(3, 44);
  groups.end_turn(std::vector<std::uint64_t>{8, 0, 1}, 1s);
  groups.admit(3, 44);
  EXPECT_THAT(list_of(groups.groups(), &StoppedGroups::Group::first), ElementsAre(16, 32, 40));
  EXPECT_THAT(list_of(groups.groups(), &StoppedGroups::Group::slot), ElementsAre(0, 2, 1));
  EXPECT_EQ(groups.running_items(), 8 + 1 + 4);
  groups.end_turn(std::vector<std::uint64_t>{0, 0, 2}, 2s);
  EXPECT_EQ(groups.used_slots(), 2);
  EXPECT_EQ(groups.longest(), 3s);
}

TEST(StoppedGroups, KeepsItsStoredOrder) {
  const std::vector<std::uint64_t> stored{40, 8, 3'000'000, 2'000'000, 32, 8, 5, 7, 1'000'000};
  const StoppedGroups groups(stored);
  EXPECT_EQ(groups.begun(), 40);
  EXPECT_EQ(groups.time(), 3s);
  EXPECT_EQ(groups.used_slots(), 6);
  EXPECT_EQ(groups.running_items(), 7);
  EXPECT_EQ(groups.to_numbers(), stored);
  EXPECT_THROW(StoppedGroups(std::span(stored).first(6)), Error);
}

}  // namespace
}  // namespace stint
