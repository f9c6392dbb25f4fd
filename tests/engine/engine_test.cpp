// The real DeviceSupervisor, Worker and Engine together, with no job, no process and no device.
#include <gmock/gmock.h>

#include <climits>
#include <cstdlib>
#include <deque>

#include "supervisor/device/device_supervisor.hpp"
#include "tests/engine/mixing_work.hpp"
#include "tests/engine/worker_thread.hpp"
#include "tests/unit/error_of.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint::engine_test {
namespace {

using testing::Contains;
using testing::IsEmpty;
using testing::Not;
using Outcome = DeviceSupervisor::Outcome;

// No test comes near this unless it is about to fail.
constexpr Seconds patience = 60s;

bool eventually(const std::function<bool()>& condition) {
  for (const auto start = Clock::now(); since(start) < patience; std::this_thread::sleep_for(1ms)) {
    if (condition()) return true;
  }
  return false;
}

struct RecordedEvents final : RunEvents {
  [[nodiscard]] Request request() const override {
    if (since(began) > patience) throw std::runtime_error("the run does not end");
    return testing::Test::HasFailure() ? Request::stop : wanted();
  }
  void notice(const std::string& /*message*/) override {}
  void failure(const std::string& message) override { failures.push_back(message); }
  void count(const Counters& more) override { counters += more; }
  void set_worker(const void* /*owner*/, std::optional<int> /*id*/) override {}
  void set_interval(Seconds /*interval*/) override {}

  std::function<Request()> wanted = [] { return Request::none; };
  std::vector<std::string> failures;
  Counters counters;
  Clock::time_point began = Clock::now();
};

// The parameters say whether checkpoints come from copies, and whether slices take turns on several queues.
class WholeEngine : public testing::TestWithParam<std::tuple<bool, bool>> {
 protected:
  WholeEngine() {
    // Failures under a watchdog are logged there.
    setenv("XDG_STATE_HOME", folder.path().c_str(), 1);
    setenv("STINT_CLANG", "none", 1);  // The fake GPU runs no OpenCL C.
  }

  MixingWork open_work(std::uint64_t steps) { return {folder / "checkpoints", steps}; }

  Outcome drive(MixingWork& work) {
    DeviceSupervisor supervisor({"Fake"}, {.name = "Fake", .type = "GPU"}, settings, events,
                                [this] { return start_worker(); });
    const auto request = [this, &work] {
      commits = work.commits.size();
      return events.request();
    };
    return supervisor.drive(work, {.request = request, .spare_after = spare_after});
  }

  // The work goes on until a worker has failed, and is then finished at the end of a step.
  void expect_recovery_from(const std::string& failure) {
    auto work = open_work(endless);
    Cursor before_failure;
    events.wanted = [&] {
      if (events.failures.empty()) before_failure = work.cursor();
      return before_failure.before(work.cursor()) ? Request::finish : Request::none;
    };
    EXPECT_EQ(drive(work), Outcome::finished);
    ASSERT_THAT(events.failures, Contains(HasSubstr(failure)));
    EXPECT_EQ(events.counters.restarts, events.failures.size());
    EXPECT_EQ(workers.at(1).starts.at(0).from.cursor, before_failure);
    EXPECT_EQ(work.cursor().item, 0U);
    work.expect_right_values();
  }

  // Once there is a checkpoint, `fault` runs once in place of a launch.
  void after_a_checkpoint(const std::function<void(FakeGpu&, const KernelCall&)>& fault) {
    kernel = [this, fault](FakeGpu& gpu, const KernelCall& call) {
      if (commits > 0 && !has_struck.exchange(true)) return fault(gpu, call);
      mix_kernel(call);
    };
  }

  TemporaryFolder folder;
  Settings settings{.watchdog = 0s, .checkpoint_every = 5ms, .reset_limit = ResetLimit{}};
  MixingOptions options{.from_copies = std::get<0>(GetParam())};
  RecordedEvents events;
  Seconds spare_after = patience;
  std::function<void(WorkerThread&)> prepare_first_worker = [](WorkerThread&) {};
  std::function<void(WorkerThread&)> prepare_second_worker = [](WorkerThread&) {};

  // The queues' threads use these.
  std::function<void(FakeGpu&, const KernelCall&)> kernel = [](FakeGpu&, const KernelCall& call) {
    mix_kernel(call);
  };
  std::atomic<std::uint64_t> launched_items = 0;
  std::atomic<std::size_t> commits = 0;
  std::atomic<bool> has_struck = false;
  std::atomic<bool> is_released = false;

  // This comes last, so that the threads end before what they use.
  std::deque<WorkerThread> workers;

 private:
  std::unique_ptr<WorkerChannel> start_worker() {
    constexpr cl_uint nvidia = 0x10DE;
    WorkerThread& worker = workers.emplace_back();
    worker.gpu.vendor_id = std::get<1>(GetParam()) ? nvidia : 0;
    worker.gpu.kernels["mix"] = [this, &worker](const KernelCall& call) {
      launched_items.fetch_add(call.items(), std::memory_order_relaxed);
      kernel(worker.gpu, call);
    };
    if (workers.size() == 1) prepare_first_worker(worker);
    if (workers.size() == 2) prepare_second_worker(worker);
    return worker.start(mixing_attempts(options));
  }
};

INSTANTIATE_TEST_SUITE_P(, WholeEngine, testing::Combine(testing::Bool(), testing::Bool()),
                         [](const auto& test) {
                           return std::string(std::get<0>(test.param) ? "FromCopies" : "InPlace") +
                                  (std::get<1>(test.param) ? "OnSeveralQueues" : "OnOneQueue");
                         });

TEST_P(WholeEngine, ASpareThatWasStartedBeforeAResetGoesOnAfterIt) {
  spare_after = 0s;
  auto work = open_work(endless);
  std::size_t workers_before = 0;
  events.wanted = [&] {
    if (events.failures.empty()) workers_before = workers.size();
    if (workers.size() == 2 && commits > 0) workers[0].gpu.lose();
    return workers.size() > 1 && workers[1].lends > 1 ? Request::finish : Request::none;
  };
  EXPECT_EQ(drive(work), Outcome::finished);
  EXPECT_EQ(workers_before, 2U);
  EXPECT_EQ(events.counters.restarts, 1U);
  work.expect_right_values();
}

TEST_P(WholeEngine, ASpareThatFailsBeforeItsFirstSliceCountsForNothing) {
  spare_after = 0s;
  auto work = open_work(endless);
  events.wanted = [&] {
    if (workers.size() == 2 && commits > 0 && events.failures.empty()) workers[0].gpu.lose();
    return workers.size() > 2 && workers[2].lends > 1 ? Request::finish : Request::none;
  };
  prepare_second_worker = [](WorkerThread& spare) { spare.gpu.kernels.erase("stint_note"); };
  EXPECT_EQ(drive(work), Outcome::finished);
  EXPECT_EQ(workers.at(1).lends, 1);
  EXPECT_EQ(events.counters.restarts, 1U);
  work.expect_right_values();
}

TEST_P(WholeEngine, RunsEveryItemOnceInSlices) {
  auto work = open_work(20);
  EXPECT_EQ(drive(work), Outcome::finished);
  EXPECT_EQ(work.cursor(), Cursor{{20}});
  work.expect_right_values();
  EXPECT_EQ(launched_items, 20 * mixed_items);
  EXPECT_GE(events.counters.slices, 20 * mixed_items / most_slice_items);
  EXPECT_THAT(events.failures, IsEmpty());
}

TEST_P(WholeEngine, GoesOnFromTheCheckpointAfterALoudReset) {
  after_a_checkpoint([](FakeGpu& gpu, const KernelCall&) { gpu.lose(); });
  expect_recovery_from("CL_");
  EXPECT_NE(workers.at(1).starts.at(0).slot, "");
}

TEST_P(WholeEngine, CommitsNothingAfterASilentReset) {
  after_a_checkpoint([](FakeGpu& gpu, const KernelCall&) { gpu.drop_kernels(LONG_MAX); });
  expect_recovery_from("reported success for work that the device did not do");
}

TEST_P(WholeEngine, NoticesASilentResetThatTheDeviceComesBackFrom) {
  // Every launch is followed by a link of its queue's chain, so at least one of these kernels is a link.
  after_a_checkpoint([](FakeGpu& gpu, const KernelCall&) { gpu.drop_kernels(2 * CommandQueues::most); });
  expect_recovery_from("reported success for work that the device did not do");
}

TEST_P(WholeEngine, DiscardsACheckpointWhoseDownloadMeetsAReset) {
  prepare_first_worker = [this](WorkerThread& worker) {
    worker.gpu.before_command = [this, &worker](FakeGpu::Command command) {
      if (command == FakeGpu::Command::download && commits > 0) worker.gpu.lose();
    };
  };
  expect_recovery_from("CL_");
}

TEST_P(WholeEngine, KillsAWorkerThatMissesItsDeadline) {
  settings.watchdog = 500ms;
  after_a_checkpoint([](FakeGpu& gpu, const KernelCall&) { eventually([&] { return gpu.is_lost(); }); });
  expect_recovery_from("did not answer");
  EXPECT_TRUE(workers.front().gpu.is_lost());
}

TEST_P(WholeEngine, HaltsWithoutLosingWorkAndResumes) {
  Cursor halted;
  {
    auto work = open_work(endless);
    events.wanted = [&] { return work.commits.size() >= 2 ? Request::stop : Request::none; };
    EXPECT_EQ(drive(work), Outcome::stopped);
    halted = work.cursor();
    EXPECT_EQ(launched_items, step_of(halted) * mixed_items + halted.item);
  }
  const auto steps = step_of(halted) + 3;
  auto work = open_work(steps);
  EXPECT_EQ(work.cursor(), halted);
  events.wanted = [] { return Request::none; };
  EXPECT_EQ(drive(work), Outcome::finished);
  EXPECT_EQ(work.cursor(), Cursor{{steps}});
  work.expect_right_values();
  EXPECT_EQ(launched_items, steps * mixed_items);
}

TEST_P(WholeEngine, SlicesGoOnDuringADownloadOnlyIfItIsFromCopies) {
  std::atomic<std::uint64_t> items_during_download = 0;
  prepare_first_worker = [&](WorkerThread& worker) {
    worker.gpu.before_command = [&](FakeGpu::Command command) {
      if (command != FakeGpu::Command::download || has_struck.exchange(true)) return;
      const auto launched = [this] { return launched_items.load(std::memory_order_relaxed); };
      const auto before = launched();
      if (options.from_copies) eventually([&] { return launched() >= before + 3 * mixed_items; });
      std::this_thread::sleep_for(20ms);
      items_during_download = launched() - before;
    };
  };
  auto work = open_work(endless);
  events.wanted = [&] { return work.commits.empty() ? Request::none : Request::finish; };
  EXPECT_EQ(drive(work), Outcome::finished);
  if (options.from_copies) {
    EXPECT_GE(items_during_download, 3 * mixed_items);
  } else {
    EXPECT_EQ(items_during_download, 0U);
  }
  EXPECT_THAT(events.failures, IsEmpty());
}

TEST_P(WholeEngine, NeverReusesTheSlotOfAWorkerThatWillNotDie) {
  settings.watchdog = 500ms;
  settings.checkpoint_every = 1h;
  prepare_first_worker = [this](WorkerThread& worker) {
    worker.survives_kills = true;
    worker.gpu.kernels["mix"] = [this, &worker](const KernelCall& call) {
      if (call.value<cl_uint>(2) == 3) eventually([&] { return is_released || worker.gpu.is_lost(); });
      mix_kernel(call);
    };
  };
  auto work = open_work(8);
  EXPECT_EQ(drive(work), Outcome::finished);
  ASSERT_GE(workers.size(), 2U);
  WorkerThread& survivor = workers.front();
  for (std::size_t i = 1; i < workers.size(); ++i)
    EXPECT_THAT(workers[i].lent_slots, Not(Contains(survivor.lent_slots.at(0))));

  // The survivor wakes up, and writes an older state into the slot that it was lent.
  survivor.orders.put(order::Halt{});
  is_released = true;
  EXPECT_TRUE(eventually([&] {
    const auto report = survivor.reports.take(0s);
    return report && std::holds_alternative<report::Saved>(*report);
  }));
  const auto reopened = open_work(8);
  EXPECT_EQ(reopened.cursor(), Cursor{{8}});
  reopened.expect_right_values();
}

TEST_P(WholeEngine, PassesNewsToAWaitingSourceAndCheckpointsWhenItAsks) {
  options.waits_for_news = true;
  settings.checkpoint_every = 1h;
  auto work = open_work(7);
  work.news = [&] {
    if (step_of(work.cursor()) >= 3) return order::News{"7"};
    EXPECT_LE(launched_items, 3 * mixed_items);
    return order::News{"3", true};
  };
  EXPECT_EQ(drive(work), Outcome::finished);
  EXPECT_THAT(work.commits, Contains(Cursor{{3}}));
  EXPECT_EQ(work.cursor(), Cursor{{7}});
}

TEST_P(WholeEngine, RecheckOutvotesALaunchThatWentWrongOnce) {
  settings.recheck_percent = 100;
  after_a_checkpoint([](FakeGpu&, const KernelCall&) {});
  auto work = open_work(endless);
  events.wanted = [&] { return events.failures.empty() ? Request::none : Request::stop; };
  EXPECT_EQ(drive(work), Outcome::stopped);
  EXPECT_THAT(events.failures, Contains(HasSubstr("The device is faulty")));
  work.expect_right_values();
}

TEST_P(WholeEngine, RefusesAKernelThatWritesReadOnlyMemory) {
  after_a_checkpoint([](FakeGpu&, const KernelCall& call) { ++call.buffer(1)[call.offset[0]]; });
  auto work = open_work(endless);
  EXPECT_THAT(error_of([&] { drive(work); }), HasSubstr("the addends changed"));
  work.expect_right_values();
}

}  // namespace
}  // namespace stint::engine_test
