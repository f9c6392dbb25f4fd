#include "shared/plan/schedule.hpp"

#include <gtest/gtest.h>

#include "supervisor/job/binding/sharding.hpp"
#include "tests/unit/random_job.hpp"
#include "worker/job/slice.hpp"

namespace stint {
namespace {

// What a worker holds: a cursor, and the work done as a stand-in for the buffers. A copy is a checkpoint.
struct WalkState {
  JobCursor cursor;
  std::vector<Move> moves;
};

// A batch does each of its steps on one piece of the range before the next piece, so it is unrolled here.
WorkDone work_in(const Plan& plan, const std::vector<Move>& moves) {
  WorkDone work;
  std::vector<Move> step_moves;
  for (const Move& move : moves) {
    if (move.action == Action::begin_step || move.action == Action::launch) step_moves.push_back(move);
    if (move.action != Action::end_step) continue;
    const JobCursor& at = move.at;
    for (auto row = at.first_row; row < at.first_row + (plan.tiles ? at.rows : 1); ++row) {
      for (std::uint64_t ahead = 0; ahead < at.batch; ++ahead) {
        for (const auto& [action, from, next, range, end] : step_moves) {
          const auto stage = action == Action::launch ? from.stage : 0;
          work.add(row, {from.step + ahead, stage, from.repeat, from.item, end});
        }
        work.add(row, {at.step + ahead, at.stage});
      }
    }
    step_moves.clear();
  }
  return work;
}

// Takes a job to its end in slices of random sizes, through rewinds and replays.
class RandomWalk {
 public:
  RandomWalk(const RandomJob& job, Dice& dice) : job_(job), schedule_(job.schedule()), dice_(dice) {}

  std::vector<Move> to_end() {
    WalkState now{start_cursor(job_.plan)};
    std::vector<WalkState> checkpoints{now};
    for (auto faults = dice_.from(0, 6); advance(now, {});) {
      if (dice_.one_in(3)) checkpoints.push_back(now);
      if (faults == 0 || !dice_.one_in(4)) continue;
      --faults;
      checkpoints.resize(dice_.from(1, checkpoints.size()));
      const JobCursor reached = std::exchange(now, checkpoints.back()).cursor;
      if (dice_.one_in(2)) continue;
      supply_ = {};  // a new attempt has not heard of any rows
      while (advance(now, reached)) continue;
      EXPECT_EQ(now.cursor, reached);
    }
    return now.moves;
  }

 private:
  Pacer random_pacer() {
    Pacer pacer({}, sample_cpu());
    for (std::uint64_t stage = 1; stage <= job_.plan.stages.size(); ++stage)
      pacer.record_launch({.end = 1000, .kind = stage}, {1ms});
    pacer.record_slice(dice_.from(0, 3), 1ms);
    return pacer;
  }

  // One slice. False at the end.
  bool advance(WalkState& state, const std::optional<JobCursor>& until) {
    const Limits limits{[&](const JobCursor&, const Range&) { return dice_.up_to_bits(14) - 1; },
                        [&](const JobCursor&, const Range&) { return dice_.from(0, 5); }, dice_.from(1, 4),
                        until};
    const bool one_step = dice_.one_in(4);
    const Slice slice = plan_slice(schedule_, random_pacer(), state.cursor, limits, supply_, one_step);
    if (slice.moves.empty()) {
      if (slice.stopped_at == Action::finish) return false;
      EXPECT_TRUE(job_.is_streamed() && !supply_.ended);
      supply_.rows = dice_.from(supply_.rows, job_.rows);
      supply_.ripe = dice_.from(supply_.ripe, supply_.rows);
      supply_.ended = supply_.rows == job_.rows && dice_.one_in(2);
    }
    check_shape(slice, one_step);
    for (const Move& move : slice.moves) {
      check_move(state.cursor, move);
      state.cursor = move.next;
      state.moves.push_back(move);
    }
    return !testing::Test::HasFailure();
  }

  void check_move(const JobCursor& from, const Move& move) const {
    ASSERT_TRUE(from.before(move.next));
    const auto before = schedule_.progress(from).value_or(0);
    const auto after = schedule_.progress(move.next).value_or(0);
    ASSERT_TRUE(before <= after + 1e-12 && after <= 1 + 1e-12) << before << " to " << after;
    if (move.action != Action::launch) return;
    const auto group = move.range.group_items();
    ASSERT_TRUE(move.at.item < move.end && move.at.item % group == 0 && move.end % group == 0);
    ASSERT_TRUE(move.at.batch == 1 || job_.plan.steps.batched);
  }

  static void check_shape(const Slice& slice, bool one_step) {
    std::uint64_t launches = 0;
    for (const Move& move : slice.moves) {
      const bool ends = move.action == Action::store_tile || (one_step && move.action == Action::end_step);
      ASSERT_TRUE(!ends || &move == &slice.moves.back());
      ASSERT_TRUE(move.action != Action::load_tile || &move == &slice.moves.front());
      if (move.action != Action::launch) continue;
      ++launches;
      ASSERT_TRUE(!move.is_cut() || slice.outline.extent.launches == 1);
      ASSERT_TRUE(!move.at.before(slice.outline.extent.from) && move.at.before(slice.outline.extent.to));
    }
    ASSERT_EQ(launches, slice.outline.extent.launches);
  }

  const RandomJob& job_;
  Schedule schedule_;
  Dice& dice_;
  RowSupply supply_;
};

TEST(Schedules, DoEveryItemOnceAndInOrderThroughAnySlicesAndFaults) {
  for (std::uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const RandomJob job(dice);
    const auto moves = RandomWalk(job, dice).to_end();
    EXPECT_TRUE(work_in(job.plan, moves) == job.expected());
    const JobCursor end = moves.empty() ? JobCursor{} : moves.back().next;
    EXPECT_EQ(steps_done(job.plan, end), job.plan.steps.count);
    EXPECT_EQ(job.schedule().progress(end), job.is_streamed() ? std::nullopt : std::optional(1.0));
  }
}

TEST(Schedules, ShardsTogetherDoEveryItemOnce) {
  std::map<Shard::Axis, int> tried;
  for (std::uint64_t seed = 1000; seed < 1300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    RandomJob job(dice);
    Divisible axis;
    try {
      axis = divisible(job.plan);
    } catch (const Error&) {
      continue;
    }
    ++tried[axis.axis];
    std::vector<Move> all;
    for (std::uint64_t index = 0, count = dice.from(1, 5); index < count; ++index) {
      job.plan.shard = axis.part(index, count);
      const auto moves = RandomWalk(job, dice).to_end();
      // Shards of one range each begin and end the one step.
      const int shared = axis.axis == Shard::Axis::items && index > 0 ? 1 : 0;
      all.resize(all.size() - shared);
      all.insert(all.end(), moves.begin() + shared, moves.end());
    }
    EXPECT_TRUE(work_in(job.plan, all) == job.expected());
  }
  for (const auto axis : {Shard::Axis::rows, Shard::Axis::steps, Shard::Axis::items})
    EXPECT_GE(tried[axis], 10);
}

TEST(Schedules, APartialTileOfAStreamWaitsUntilItIsRipe) {
  const Plan plan{.stages = {{.global = {formula("tile.rows")}}}, .tiles = Tiles{}};
  const auto next = [&](const RowSupply& supply) {
    const Move move = Schedule(plan, {}).next({.first_row = 10}, {.tile_rows = 4}, supply);
    return std::pair(move.action, move.next.rows);
  };
  using Outcome = std::pair<Action, std::uint64_t>;
  EXPECT_EQ(next({12, 10, false}), Outcome(Action::wait, 0));
  EXPECT_EQ(next({12, 11, false}), Outcome(Action::load_tile, 2));
  EXPECT_EQ(next({12, 0, true}), Outcome(Action::load_tile, 2));
  EXPECT_EQ(next({99, 0, false}), Outcome(Action::load_tile, 4));
  EXPECT_EQ(next({10, 10, false}), Outcome(Action::wait, 0));
  EXPECT_EQ(next({10, 10, true}), Outcome(Action::finish, 0));
}

}  // namespace
}  // namespace stint
