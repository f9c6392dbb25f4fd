#include "worker/job/planner.hpp"

#include <gtest/gtest.h>

#include "shared/plan/stored/job_order.hpp"
#include "tests/unit/sample_plans.hpp"

namespace stint {
namespace {

// Steps of one launch of 10 us, so that 2,000 make a slice, on a device that leaves the host a spare core.
class PlanningAhead : public testing::Test {
 protected:
  static JobOrder short_steps() {
    JobOrder job;
    job.plan.stages = {{.global = {formula(64)}}};
    job.plan.steps.count = 100'000;
    return job;
  }

  const Slice& run_slice(Seconds each_launch = 10us, bool one_step = false) {
    const Slice& slice = planner.next(cursor, {}, one_step);
    for (const Move& move : slice.moves) {
      if (move.action != Action::launch) continue;
      EXPECT_EQ(move.at.step, launches++);
      pacer.record_launch(move.launch(), {each_launch});
    }
    pacer.record_slice(slice.outline.extent.launches,
                       each_launch * static_cast<double>(slice.outline.extent.launches));
    if (!slice.moves.empty()) cursor = slice.moves.back().next;
    return slice;
  }

  void reach_full_slices() {
    for (int i = 0; i < 20; ++i) run_slice();
    ASSERT_NEAR(static_cast<double>(run_slice().outline.extent.launches), 2000, 2);
  }

  JobOrder job = short_steps();
  Schedule schedule{job.plan, {}};
  Pacer pacer{{}, sample_gpu()};
  Planner planner{schedule, pacer, job.tuning, {}, true};
  JobCursor cursor;
  std::uint64_t launches = 0;
};

TEST_F(PlanningAhead, LaunchesEachStepOnceAndInOrder) {
  while (!run_slice().moves.empty()) continue;
  EXPECT_EQ(launches, 100'000U);
}

TEST_F(PlanningAhead, ShrinksAtOnceWhenLaunchesBecomeSlow) {
  reach_full_slices();
  run_slice(1ms);
  EXPECT_NEAR(static_cast<double>(run_slice(1ms).outline.extent.launches), 20, 1);
}

TEST_F(PlanningAhead, GoesNoFurtherThanTheStepOnceTheJobIsToFinish) {
  reach_full_slices();
  EXPECT_EQ(run_slice(10us, true).outline.extent.launches, 1U);
}

}  // namespace
}  // namespace stint
