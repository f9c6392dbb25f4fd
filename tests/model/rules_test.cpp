// What a program may rely on, whatever happens to the device, and when its launches are cut.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "shared/base/mutex.hpp"
#include "shared/journal/journal.hpp"
#include "tests/model/faults.hpp"
#include "tests/model/host.hpp"
#include "tests/model/served_run.hpp"

namespace stint::model_test {
namespace {

using engine_test::KernelCall;

// Has `hook` run ahead of each launch of the kernel `add`. The launch is lost if the hook resets the device.
RunOptions before_each_add(const std::function<void(WorkerThread&, const KernelCall&)>& hook) {
  RunOptions options;
  options.prepare_worker = [hook](WorkerThread& worker, const WorkerThread*) {
    auto& add = worker.gpu.kernels.at("add");
    add = [hook, &worker, plain = add](const KernelCall& call) {
      hook(worker, call);
      if (worker.gpu.silence() == FakeGpu::Silence::none) plain(call);
    };
  };
  return options;
}

constexpr std::array place_names{"InALaunch", "InAnUpload", "InADownload"};

// A step is an upload, a launch and a download. The parameter says which of them meets the resets.
class LyingDriver : public testing::TestWithParam<FakeGpu::Command> {};

INSTANTIATE_TEST_SUITE_P(, LyingDriver,
                         testing::Values(FakeGpu::Command::launch, FakeGpu::Command::upload,
                                         FakeGpu::Command::download),
                         [](const auto& test) { return place_names.at(test.index); });

TEST_P(LyingDriver, GivesTheProgramNoData) {
  constexpr std::array kinds{FaultKind::frozen, FaultKind::zeros, FaultKind::stale};
  std::atomic<const FaultKind*> due = nullptr;
  RunOptions options;
  options.settings.checkpoint_every = 5ms;
  options.prepare_worker = [&](WorkerThread& worker, const WorkerThread*) {
    worker.gpu.before_command = [&due, &worker](FakeGpu::Command command) {
      if (const FaultKind* kind = command == GetParam() ? due.exchange(nullptr) : nullptr)
        strike(*kind, worker);
    };
  };
  const ServedRun run(options);
  Host host;
  cl_mem counts = host.zeros(4096);
  for (cl_uint step = 0; step < 40; ++step) {
    if (step % 10 == 0 && step > 0) due = &kinds.at(step / 10 - 1);
    host.write(counts, Words(4096, step));
    host.add(counts, 4096, 100);
    ASSERT_EQ(host.values(counts), Words{100 + step});
  }
  EXPECT_EQ(run.counters().restarts, kinds.size());
}

TEST(ProgramRules, ALaunchThatALyingDriverDroppedIsNotReportedAsFinished) {
  std::atomic<int> launches = 0;
  const ServedRun run(before_each_add([&](WorkerThread& worker, const KernelCall&) {
    if (++launches == 1) strike(FaultKind::frozen, worker);
  }));
  Host host;
  wait_for(host.add(host.zeros(1), 1, 1));
  EXPECT_EQ(launches, 2);
}

TEST(ProgramRules, AWorkerThatHangsIsReplaced) {
  std::atomic<bool> hangs = false;
  RunOptions options = before_each_add([&](WorkerThread& worker, const KernelCall&) {
    if (hangs.exchange(false)) wait_until("the worker's end", [&] { return worker.gpu.is_lost(); });
  });
  options.settings.watchdog = 500ms;
  const ServedRun run(options);
  Host host;
  cl_mem counts = host.zeros(1);
  wait_for(host.add(counts, 1, 1));
  hangs = true;
  host.add(counts, 1, 1);
  EXPECT_EQ(host.values(counts), Words{2});
  EXPECT_GE(run.counters().restarts, 1U);
}

TEST(ProgramRules, ALaunchThatIsStoppedGoesOnWhereItWas) {
  std::atomic<std::size_t> items = 0;
  std::atomic<bool> is_slow = true;
  RunOptions options = before_each_add([&](WorkerThread&, const KernelCall& call) {
    items += call.items();
    if (is_slow) std::this_thread::sleep_for(50ms);
  });
  options.item_ns = 1'000'000;
  {
    ServedRun run(options);
    Host host;
    host.add(host.zeros(4096), 4096, 1, 8);
    wait_until("the third slice", [&] { return items > 16; });
    run.stop();
    EXPECT_EQ(run.stored_cursor().item, items);
    EXPECT_LT(items, 4096U);
  }
  is_slow = false;
  options.item_ns = 0;
  options.resumes = true;
  const ServedRun run(options);
  Host host;
  cl_mem counts = host.zeros(4096);
  host.add(counts, 4096, 1, 8);
  EXPECT_EQ(host.values(counts), Words{1});
  EXPECT_EQ(items, 4096U);
}

TEST(ProgramRules, HostMemoryIsCopiedBeforeTheProgramMayReuseIt) {
  ServedRun run;
  Words array(4096, 1);
  const auto bytes = 4 * array.size();
  Host host;
  cl_mem made = host.make(client().clCreateBuffer, host.context, cl_mem_flags{CL_MEM_COPY_HOST_PTR}, bytes,
                          array.data());
  cl_mem written = host.zeros(4096);
  cl_mem late = host.zeros(4096);
  cl_mem mapped = host.zeros(4096);
  cl_mem filled = host.zeros(4096);
  std::ranges::fill(array, 2);
  host.write(written, array);

  cl_event gate = host.user_event();
  cl_event event = nullptr;
  must(client().clEnqueueWriteBuffer(host.queue, late, CL_FALSE, 0, bytes, array.data(), 1, &gate, &event));
  cl_uint pattern = 5;
  must(client().clEnqueueFillBuffer(host.queue, filled, &pattern, 4, 0, bytes, 0, nullptr, nullptr));
  std::ranges::fill(array, 3);
  pattern = 99;
  must(client().clSetUserEventStatus(gate, CL_COMPLETE));
  wait_for(host.keep(event));
  std::ranges::fill(array, pattern);

  void* view = client().clEnqueueMapBuffer(host.queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, nullptr,
                                           nullptr, nullptr);
  ASSERT_NE(view, nullptr);
  std::fill_n(static_cast<cl_uint*>(view), 4096, 4);
  must(client().clEnqueueUnmapMemObject(host.queue, mapped, view, 0, nullptr, &event));
  wait_for(host.keep(event));
  run.kill_workers();
  cl_uint expected = 0;
  for (cl_mem buffer : {made, written, late, mapped, filled})
    EXPECT_EQ(host.values(buffer), Words{++expected});
}

TEST(ProgramRules, TheProgramsOwnMemoryIsConsistentWhileItIsMapped) {
  ServedRun run;
  Words array(4096, 1);
  const auto bytes = 4 * array.size();
  Host host;
  cl_mem buffer = host.make(client().clCreateBuffer, host.context, cl_mem_flags{CL_MEM_USE_HOST_PTR}, bytes,
                            array.data());
  for (const cl_uint expected : {11U, 32U}) {
    host.add(buffer, 4096, 10);
    void* view = client().clEnqueueMapBuffer(host.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                             bytes, 0, nullptr, nullptr, nullptr);
    EXPECT_EQ(view, array.data());
    EXPECT_EQ(different_values(array), Words{expected});
    for (cl_uint& word : array) word *= 2;
    cl_event unmapped = nullptr;
    must(client().clEnqueueUnmapMemObject(host.queue, buffer, view, 0, nullptr, &unmapped));
    wait_for(host.keep(unmapped));
    run.kill_workers();
  }
  EXPECT_EQ(host.values(buffer), Words{64});
}

TEST(ProgramRules, AFullJournalBringsTheCheckpointForward) {
  const ServedRun run({.journal_capacity = journal::least_blocks * journal::block_bytes});
  Host host;
  Words array(mib / 4);
  cl_mem buffer = host.upload(array);
  // This is more than the journal holds.
  for (array[0] = 1; array[0] <= 14; ++array[0]) host.write(buffer, array);
  EXPECT_EQ(host.values(buffer), (Words{0, 14}));
  EXPECT_GT(run.counters().checkpoints, 0U);
  EXPECT_EQ(run.counters().restarts, 0U);
}

// Saving these once a second would take far more than a hundredth of the time.
TEST(ProgramRules, ManySmallBuffersPutTheCheckpointOff) {
  RunOptions options;
  options.settings.checkpoint_every.reset();
  const ServedRun run(options);
  Host host;
  cl_mem counts = host.zeros(1);
  for (int i = 0; i < 4000; ++i)
    host.make(client().clCreateBuffer, host.context, cl_mem_flags{}, std::size_t{4}, nullptr);
  wait_for(host.add(counts, 1, 1));
  const auto before = run.counters().checkpoints;
  for (const auto began = Clock::now(); since(began) < 2500ms; std::this_thread::sleep_for(20ms))
    wait_for(host.add(counts, 1, 1));
  // The time of one may have been chosen while there were fewer buffers.
  EXPECT_LE(run.counters().checkpoints, before + 1);
}

TEST(ProgramRules, RepeatedUploadsBringTheCheckpointForwardLongBeforeTheJournalIsFull) {
  const ServedRun run;
  Host host;
  Words array(4 * mib / 4);
  cl_mem buffer = host.upload(array);
  for (array[0] = 1; array[0] <= 36; ++array[0]) host.write(buffer, array);
  EXPECT_EQ(host.values(buffer), (Words{0, 36}));
  wait_until("a checkpoint", [&] { return run.counters().checkpoints > 0; });
}

TEST(ProgramRules, SlicesGoOnWhileACheckpointIsDownloadedAndItsCopiesGiveWayToNewBuffers) {
  enum class Download { free, to_be_held, held };
  std::atomic<Download> download = Download::free;
  static thread_local bool runs_slices = false;
  RunOptions options = before_each_add([](WorkerThread&, const KernelCall&) { runs_slices = true; });
  options.prepare_worker = [&, prepare = options.prepare_worker](WorkerThread& worker,
                                                                 const WorkerThread* previous) {
    prepare(worker, previous);
    worker.gpu.before_command = [&](FakeGpu::Command command) {
      auto awaited = Download::to_be_held;
      if (command == FakeGpu::Command::download && !runs_slices &&
          download.compare_exchange_strong(awaited, Download::held))
        wait_until("the slices beside a download", [&] { return download == Download::free; });
    };
    // The download ends only once a large buffer has been refused for its sake.
    worker.gpu.has_room_for = [&](std::size_t bytes) {
      return bytes < 2 * mib || download.exchange(Download::free) != Download::held;
    };
  };
  options.settings.checkpoint_every = 1ms;
  ServedRun run(options);
  Host host;
  cl_mem counts = host.zeros(1000);
  cl_uint added = 0;
  const auto step = [&] {
    host.add(counts, 1000, 1);
    EXPECT_EQ(host.values(counts), Words{++added});
  };
  step();
  for (download = Download::to_be_held; download != Download::held;) step();
  const auto before = run.counters().checkpoints;
  for (int i = 0; i < 5; ++i) step();
  EXPECT_EQ(run.counters().checkpoints, before);
  EXPECT_EQ(host.values(host.zeros(mib / 2)), Words{0});
  wait_until("the checkpoint", [&] { return run.counters().checkpoints > before; });
  run.kill_workers();
  step();
}

TEST(ProgramRules, ContextsInTurnShareAWorkerAndNoMemory) {
  std::atomic<cl_uint> workers = 0;
  RunOptions options;
  options.prepare_worker = [&](WorkerThread&, const WorkerThread*) { ++workers; };
  ServedRun run(options);
  // A context that follows another closely may find that one's worker still at its last checkpoint.
  for (cl_uint turn = 1; turn <= 8 || 2 * workers > turn; ++turn) {
    ASSERT_LT(turn, 100U);
    Host host;
    cl_mem counts =
        host.make(client().clCreateBuffer, host.context, cl_mem_flags{}, std::size_t{64}, nullptr);
    host.add(counts, 16, turn);
    ASSERT_EQ(host.values(counts), Words{turn});
    if (turn == 5) run.kill_workers();
    host.add(counts, 16, 1);
    ASSERT_EQ(host.values(counts), Words{turn + 1});
  }
}

TEST(ProgramRules, ThreadsWithContextsOfTheirOwnSurviveResets) {
  std::atomic<int> launches = 0;
  constexpr std::array kinds{FaultKind::loud, FaultKind::zeros, FaultKind::crash};
  RunOptions options = before_each_add([&](WorkerThread& worker, const KernelCall&) {
    const int launch = launches.fetch_add(1, std::memory_order_relaxed);
    if (launch % 40 == 39 && launch < 120) strike(kinds.at(launch / 40), worker);
  });
  options.settings.checkpoint_every = 5ms;
  const ServedRun run(options);
  const Host first;
  const auto count = [](cl_context shared) {
    Host host(shared);
    cl_mem counts = host.zeros(64);
    for (cl_uint step = 1; step <= 100; ++step) {
      host.add(counts, 64, 1);
      ASSERT_EQ(host.values(counts), Words{step});
    }
  };
  std::vector<std::future<void>> threads;
  for (cl_context shared : {first.context, first.context, cl_context{}})
    threads.push_back(std::async(std::launch::async, count, shared));
  for (auto& thread : threads) thread.get();
  EXPECT_EQ(run.counters().restarts, kinds.size());
}

class ProgramLaunches : public testing::Test {
 protected:
  // Launches `add` over 4096 items, and returns the sizes of the launches that the driver has run.
  std::vector<std::size_t> add_often(const RunOptions& with, cl_uint times) {
    const ServedRun run(with);
    Host host;
    cl_mem counts = host.zeros(4096);
    for (cl_uint i = 0; i < times; ++i) wait_for(host.add(counts, 4096, 1, 8));
    EXPECT_EQ(host.values(counts), Words{times});
    const Lock lock(mutex);
    return sizes;
  }

  Mutex mutex;
  std::vector<std::size_t> sizes STINT_GUARDED_BY(mutex);
  RunOptions options = before_each_add([this](WorkerThread&, const KernelCall& call) {
    const Lock lock(mutex);
    sizes.push_back(call.items());
  });
};

TEST_F(ProgramLaunches, RunWholeOnceTheyAreKnownToBeShort) {
  options.settings.slice = 10s;
  const auto run = add_often(options, 30);
  EXPECT_LT(run.front(), 4096U);
  EXPECT_EQ(std::vector(run.end() - 10, run.end()), std::vector<std::size_t>(10, 4096));
}

TEST_F(ProgramLaunches, AreNeverCutIfTheirKernelIsNamedByWhole) {
  options.whole_kernels = {"other", "add"};
  options.item_ns = 10'000;
  EXPECT_EQ(add_often(options, 2), std::vector<std::size_t>(2, 4096));
}

}  // namespace
}  // namespace stint::model_test
