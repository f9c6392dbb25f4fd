#include "shared/base/mutex.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "shared/base/units.hpp"

namespace stint {
namespace {

bool waiter_goes_first() {
  FairMutex mutex;
  std::atomic<bool> is_coming = false;
  std::atomic<bool> was_served = false;
  Lock first(mutex);
  const std::jthread waiter([&] {
    is_coming = true;
    const Lock lock(mutex);
    was_served = true;
  });
  while (!is_coming) std::this_thread::yield();
  std::this_thread::sleep_for(5ms);
  first.unlock();
  const Lock second(mutex);
  return was_served;
}

// Nothing shows that the other thread has begun to wait, so a busy machine may spoil a round.
TEST(FairMutex, ServesAWaitingThreadBeforeItsLastHolder) {
  int fair_rounds = 0;
  for (int round = 0; round < 20; ++round) fair_rounds += waiter_goes_first() ? 1 : 0;
  EXPECT_GE(fair_rounds, 15);
}

}  // namespace
}  // namespace stint
