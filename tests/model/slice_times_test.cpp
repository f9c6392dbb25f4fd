// What a slice of a program's brief launches is taken to have cost, and what its repeat is compared with.
#include <gtest/gtest.h>

#include <thread>

#include "tests/model/host.hpp"
#include "tests/model/kernels.hpp"
#include "tests/model/served_run.hpp"

namespace stint::model_test {
namespace {

using engine_test::FakeGpu;

// The parameter says whether another slice is in flight when the one that is tested begins.
class BriefLaunches : public testing::TestWithParam<bool> {
 protected:
  static constexpr cl_uint slow_amount = 6;  // It is of one kind with 5.

  // The slow `add`, and the launch that finds the driver's work-group, take 0.3 s on the device's clock.
  static RunOptions options() {
    RunOptions options;
    options.settings.slice = 50ms;
    options.prepare_worker = [](WorkerThread& worker, const WorkerThread*) {
      worker.gpu.tells_when_queued = true;
      auto& add = worker.gpu.kernels.at("add");
      add = [plain = add](const engine_test::KernelCall& call) {
        // A slice then stays in flight while the next one is enqueued.
        std::this_thread::sleep_for(call.value<cl_uint>(1) == slow_amount ? 200ms : 100us);
        if (call.value<cl_uint>(1) == slow_amount) FakeGpu::prolong_command(300'000'000);
        plain(call);
      };
      auto& probe = worker.gpu.kernels.at("stint_group");
      probe = [plain = probe](const engine_test::KernelCall& call) {
        std::this_thread::sleep_for(300ms);
        FakeGpu::prolong_command(300'000'000);
        plain(call);
      };
    };
    return options;
  }

  void SetUp() override {
    host.queue = host.make(client().clCreateCommandQueue, host.context, client_device(), cl_bitfield{0});
    for (int i = 0; i < 20; ++i) wait_for(host.add(counts, 1, 100));
    std::this_thread::sleep_for(20ms);
  }

  // Holds back what follows until `gate` is complete. The worker has just timed `add` with 5 by then.
  void begin_backlog() {
    for (int i = 0; i < 3; ++i) wait_for(host.add(counts, 1, 5));
    must(client().clEnqueueBarrierWithWaitList(host.queue, 1, &gate, nullptr));
    if (!GetParam()) return;
    host.add(counts, 1, 5);
    must(client().clEnqueueReadBuffer(host.queue, counts, CL_FALSE, 0, 4, &word, 0, nullptr, &read));
  }
  double longest_slice_ms() {
    must(client().clSetUserEventStatus(gate, CL_COMPLETE));
    if (GetParam()) wait_for(host.keep(read));
    must(client().clFinish(host.queue));
    run.stop();
    return run.counters().longest_slice_ms;
  }

  ServedRun run{options()};
  Host host;
  cl_mem counts = host.zeros(1);
  cl_event gate = host.user_event();
  cl_event read = nullptr;
  cl_uint word = 0;
};
INSTANTIATE_TEST_SUITE_P(, BriefLaunches, testing::Bool(),
                         [](const auto& each) { return each.param ? "BehindASlice" : "OnAnIdleDevice"; });

TEST_P(BriefLaunches, AreSeenToBeLongEvenAheadOfATimedOne) {
  begin_backlog();
  host.add(counts, 1, slow_amount);
  host.add(counts, 1, 100);
  EXPECT_GE(longest_slice_ms(), 300);
}

TEST_P(BriefLaunches, AreNotChargedForThePlanningOfTheNextOne) {
  constexpr std::size_t items = 4096;
  cl_kernel wide = host.kernel(host.build(mixing_source(Asks::group)), mixing_name(Asks::group));
  set_argument(wide, 0, host.zeros(items));
  set_argument(wide, 1, counts);
  for (cl_uint i = 2; i < 7; ++i) set_argument(wide, i, cl_uint{i == 4 ? cl_uint{items} : 1});
  begin_backlog();
  host.add(counts, 1, 5);
  host.add(counts, 1, 100);
  must(client().clEnqueueNDRangeKernel(host.queue, wide, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
  EXPECT_LT(longest_slice_ms(), 100);
}

// The first time, the worker has planned the launch after the checkpoint, and each is of a new kind.
TEST(RepeatedWork, AgreesWhateverWasLearntOfLaterLaunches) {
  RunOptions options;
  options.settings.checkpoint_every = 1us;
  options.settings.recheck_percent = 100;
  const ServedRun run(options);
  Host host;
  cl_mem counts = host.zeros(1);
  cl_event gate = host.user_event();
  wait_for(host.add(counts, 1, 1));
  must(client().clEnqueueBarrierWithWaitList(host.queue, 1, &gate, nullptr));
  cl_uint sum = 1;
  for (cl_uint amount = 4; amount < 1U << 24U; amount *= 4) {
    for (int i = 0; i < 4; ++i, sum += amount) host.add(counts, 1, amount);
  }
  must(client().clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(host.values(counts), Words{sum});
  EXPECT_GT(run.counters().checkpoints, 1U);
  EXPECT_EQ(run.counters().restarts, 0U);
}

}  // namespace
}  // namespace stint::model_test
