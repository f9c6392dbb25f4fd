// What a program finds in its own memory, and what becomes of kernels that race.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <utility>

#include "tests/model/host.hpp"
#include "tests/model/kernels.hpp"
#include "tests/model/served_run.hpp"

namespace stint::model_test {
namespace {

TEST(ProgramMemory, AnArrayThatTheDriverCopiesIsLeftAloneAndMayBeReadOnly) {
  RunOptions options;
  options.prepare_worker = [](WorkerThread& worker, const WorkerThread*) {
    worker.gpu.shares_arrays = false;
  };
  const ServedRun run(options);
  constexpr std::size_t count = page_bytes / 4;
  const std::shared_ptr<void> page(
      mmap(nullptr, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
      [](void* start) { munmap(start, page_bytes); });
  const std::span array(static_cast<cl_uint*>(page.get()), count);
  Host host;
  cl_mem buffer = host.make(client().clCreateBuffer, host.context, cl_mem_flags{CL_MEM_USE_HOST_PTR},
                            page_bytes, page.get());
  const auto map_and_unmap = [&] {
    void* view = client().clEnqueueMapBuffer(host.queue, buffer, CL_TRUE, CL_MAP_READ, 0, page_bytes, 0,
                                             nullptr, nullptr, nullptr);
    must(client().clEnqueueUnmapMemObject(host.queue, buffer, view, 0, nullptr, nullptr));
  };
  std::ranges::fill(array, 5);
  wait_for(host.add(buffer, count, 1));
  EXPECT_EQ(different_values(array), Words{5});
  map_and_unmap();
  EXPECT_EQ(different_values(array), Words{1});
  ASSERT_EQ(mprotect(page.get(), page_bytes, PROT_READ), 0);
  map_and_unmap();
}

// These transfers are too large for the files, so they go through bulk memory, which this vendor's devices
// pin.
TEST(ProgramMemory, LargeTransfersArriveWholeThroughKills) {
  RunOptions options;
  options.prepare_worker = [downloads = std::make_shared<std::atomic<int>>()](WorkerThread& worker,
                                                                              const WorkerThread*) {
    worker.gpu.vendor_id = 0x10DE;
    worker.gpu.shares_arrays = false;
    worker.gpu.before_command = [downloads, &worker](FakeGpu::Command command) {
      if (command == FakeGpu::Command::download && downloads->fetch_add(1, std::memory_order_relaxed) == 30)
        worker.crash();
    };
  };
  const ServedRun run(options);
  Host host;
  Words sent(5 * mib);
  Words got(sent.size());
  std::iota(sent.begin(), sent.end(), 0);
  cl_mem buffer = host.upload(sent);
  for (cl_uint round = 1; round <= 3; ++round) {
    must(client().clEnqueueReadBuffer(host.queue, buffer, CL_TRUE, 0, 4 * got.size(), got.data(), 0, nullptr,
                                      nullptr));
    ASSERT_EQ(std::memcmp(got.data(), sent.data(), 4 * got.size()), 0);
    for (std::size_t i = 0; i < sent.size(); i += 1000) sent[i] += round;
    if (round < 3) host.write(buffer, sent);
  }
  EXPECT_EQ(run.counters().restarts, 1U);
}

// With the larger size, the results are downloaded straight into their file.
TEST(ProgramRaces, AgreeWithWhatTheProgramHasReadThroughKillsAndAResume) {
  for (const std::size_t words : {16U, 1100'000U}) {
    RunOptions options;
    for (const int steps : {6, 9}) {
      ServedRun run(options);
      Host host;
      cl_mem out = host.make(client().clCreateBuffer, host.context, cl_mem_flags{}, 4 * words, nullptr);
      cl_mem winner = host.zeros(1);
      cl_kernel race = host.kernel(host.build(race_source), "race");
      set_argument(race, 0, out);
      set_argument(race, 1, winner);
      cl_uint sum = 0;
      for (int step = 1; step <= steps; ++step) {
        must(client().clEnqueueTask(host.queue, race, 0, nullptr, nullptr));
        sum += host.values(winner).front();
        if (step % 4 == 0) run.kill_workers();
      }
      if (!std::exchange(options.resumes, true)) {
        run.stop();
        continue;
      }
      cl_uint on_device = 0;
      must(client().clEnqueueReadBuffer(host.queue, out, CL_TRUE, 0, 4, &on_device, 0, nullptr, nullptr));
      EXPECT_EQ(on_device, sum);
      EXPECT_GE(run.counters().restarts, 1U);
    }
  }
}

// Downloads would use up their share of the time after 5,000 reads.
TEST(ProgramRaces, AreSavedAtAnyRateWhereTheProgramReadsAllThatTheyWrite) {
  RunOptions options;
  options.settings.checkpoint_every = 1h;
  ServedRun run(options);
  Host host;
  cl_mem winner = host.zeros(1);
  cl_kernel race = host.kernel(host.build(race_source), "race");
  set_argument(race, 0, winner);
  set_argument(race, 1, winner);
  Words last;
  for (int step = 0; step < 8000; ++step) {
    must(client().clEnqueueTask(host.queue, race, 0, nullptr, nullptr));
    last = host.values(winner);
  }
  run.kill_workers();
  EXPECT_EQ(host.values(winner), last);
  EXPECT_EQ(run.counters().restarts, 1U);
}

}  // namespace
}  // namespace stint::model_test
