#include "supervisor/device/workers/compile_watch.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace stint {
namespace {

// When a worker counts as hung, if it uses a share of a core until it `stops`, and then none.
double seconds_until_hung(Seconds deadline, double share, Seconds stops) {
  CompileWatch watch;
  Seconds silence{};
  for (; silence - watch.excused() < deadline; silence += 20ms)
    watch.look(silence, deadline, [&] { return 100s + std::min(silence, stops) * share; });
  return silence.count();
}

TEST(CompileWatches, WaitWhileTheCompilerWorksAndNoLonger) {
  for (const Seconds deadline : {10s, 60s}) {
    for (const double share : {0.05, 1.0, 8.0})
      EXPECT_NEAR(seconds_until_hung(deadline, share, 200s), 200 + deadline.count(), 5);
  }
}

TEST(CompileWatches, CatchAWorkerThatSleepsOrOnlyPolls) {
  EXPECT_NEAR(seconds_until_hung(10s, 0, 24h), 10, 0.1);
  EXPECT_NEAR(seconds_until_hung(10s, 0.003, 24h), 10, 0.1);
}

TEST(CompileWatches, CatchADriverThatSpins) { EXPECT_NEAR(seconds_until_hung(10s, 1, 24h), 310, 0.1); }

}  // namespace
}  // namespace stint
