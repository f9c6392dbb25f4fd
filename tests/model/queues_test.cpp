// A program's queues run side by side, in the order that it asks for.
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "shared/journal/replies.hpp"
#include "tests/model/faults.hpp"
#include "tests/model/host.hpp"
#include "tests/model/served_run.hpp"
#include "worker/queue/launch_feed.hpp"

namespace stint::model_test {
namespace {

using engine_test::KernelCall;

// A program with several queues, and one kernel that each launch gives a number of its own.
class ManyQueues : public Host {
 public:
  // `hook` gets that number before the launch does its work.
  static RunOptions options(const std::function<void(cl_uint)>& hook) {
    RunOptions options;
    options.prepare_worker = [hook](WorkerThread& worker, const WorkerThread*) {
      worker.gpu.kernels["fold"] = [hook](const KernelCall& call) {
        hook(call.value<cl_uint>(2));
        call.buffer(0)[0] = folded(call.buffer(0)[0], call.buffer(1)[0], call.value<cl_uint>(2));
      };
    };
    return options;
  }
  static cl_uint folded(cl_uint out, cl_uint in, cl_uint number) { return out * 31 + in + number; }

  cl_command_queue new_queue(cl_command_queue_properties flags = 0) {
    return make(client().clCreateCommandQueue, context, client_device(), flags);
  }
  cl_event fold(cl_command_queue on, cl_mem out, cl_mem in, cl_uint number,
                const std::vector<cl_event>& waits = {}) {
    set_argument(fold_, 0, out);
    set_argument(fold_, 1, in);
    set_argument(fold_, 2, number);
    cl_event event = nullptr;
    must(client().clEnqueueTask(on, fold_, static_cast<cl_uint>(waits.size()),
                                waits.empty() ? nullptr : waits.data(), &event));
    return keep(event);
  }

 private:
  // With a float, all launches are of one kind.
  cl_kernel fold_ = kernel(build("kernel void fold(global uint* out, global const uint* in, float number) "
                                 "{ *out = *out * 31 + *in + as_uint(number); }"),
                           "fold");
};

class SideBySide : public testing::TestWithParam<bool> {};

INSTANTIATE_TEST_SUITE_P(, SideBySide, testing::Bool(),
                         [](const auto& test) { return test.param ? "OutOfOrder" : "EightQueues"; });

TEST_P(SideBySide, EachLaunchMeetsAllOthers) {
  constexpr cl_uint launches = 8;
  std::atomic<cl_uint> arrived = 0;
  const ServedRun run(ManyQueues::options([&](cl_uint) {
    ++arrived;
    wait_until("the other launches", [&] { return arrived >= launches; });
  }));
  ManyQueues host;
  cl_command_queue out_of_order = host.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_mem in = host.upload({100});
  std::array<cl_mem, launches> outs{};
  for (cl_mem& out : outs) out = host.zeros(1);
  cl_event last = nullptr;
  for (cl_uint i = 0; i < launches; ++i)
    last = host.fold(GetParam() ? out_of_order : host.new_queue(), outs.at(i), in, i);
  wait_for(last);
  for (cl_uint i = 0; i < launches; ++i) EXPECT_EQ(host.values(outs.at(i)), Words{100 + i});
  EXPECT_EQ(run.counters().restarts, 0U);
}

TEST(LostQueue, GivesTheProgramNoData) {
  std::atomic<std::thread::id> lost;
  RunOptions options = ManyQueues::options([](cl_uint) {});
  std::atomic<bool> has_begun = false;
  options.prepare_worker = [&, add = options.prepare_worker](WorkerThread& worker, const auto* previous) {
    add(worker, previous);
    if (previous != nullptr) return;
    // Each queue is a thread. The first launch holds one, and the second finds another, which it loses.
    for (const std::string name : {"fold", "stint_note"}) {
      auto& kernel = worker.gpu.kernels.at(name);
      kernel = [&, is_fold = name == "fold", plain = kernel](const KernelCall& call) {
        if (is_fold && call.value<cl_uint>(2) == 1)
          wait_until("the second launch", [&] { return has_begun.load(); });
        if (is_fold && call.value<cl_uint>(2) == 2) lost = std::this_thread::get_id();
        if (lost != std::this_thread::get_id()) return plain(call);
        has_begun = true;
      };
    }
  };
  const ServedRun run(options);
  ManyQueues host;
  cl_command_queue other = host.new_queue();
  cl_mem in = host.upload({100});
  const std::array outs{host.zeros(1), host.zeros(1)};
  host.fold(host.queue, outs[0], in, 1);
  wait_for(host.fold(other, outs[1], in, 2));
  EXPECT_EQ(host.values(outs[1]), Words{102});
  EXPECT_EQ(run.counters().restarts, 1U);
}

// Each queue uploads, launches and reads back while the others do the same. The reads are too long to share a
// slice with a launch, so many proofs have no kernel in them.
TEST(Pipeline, GivesEveryReadRightUnderFaults) {
  constexpr std::size_t words = 2 * journal::largest_ring_read / sizeof(cl_uint);
  int struck = 0;
  for (std::uint32_t seed = 0; seed < 5 || struck < 12; ++seed) {
    GeneratedFaults faults(
        seed, {FaultKind::frozen, FaultKind::zeros, FaultKind::stale, FaultKind::loud, FaultKind::crash},
        120);
    RunOptions options = ManyQueues::options([](cl_uint) {});
    options.settings.checkpoint_every = 20ms;
    options.prepare_worker = [&, add = options.prepare_worker](WorkerThread& worker, const auto* previous) {
      add(worker, previous);
      faults(worker, previous);
    };
    const ServedRun run(options);
    ManyQueues host;
    struct Lane {
      cl_command_queue queue = nullptr;
      cl_mem in = nullptr;
      cl_mem out = nullptr;
      Words given = Words(words);
      Words read = Words(words);
      cl_uint expected = 0;
    };
    std::array<Lane, 3> lanes;
    for (Lane& lane : lanes) lane = {host.new_queue(), host.zeros(words), host.zeros(words)};
    for (cl_uint turn = 0; turn < 30; ++turn) {
      auto& [queue, in, out, given, read, expected] = lanes.at(turn % lanes.size());
      must(client().clFinish(queue));
      ASSERT_EQ(read[0], expected) << turn << ", seed " << seed;
      given[0] = 1000 + turn;
      expected = ManyQueues::folded(expected, given[0], turn);
      must(client().clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, 4 * words, given.data(), 0, nullptr,
                                         nullptr));
      host.fold(queue, out, in, turn);
      must(
          client().clEnqueueReadBuffer(queue, out, CL_FALSE, 0, 4 * words, read.data(), 0, nullptr, nullptr));
    }
    for (const Lane& lane : lanes) must(client().clFinish(lane.queue));
    struck += faults.count();
  }
}

// With a backlog, launches reach the driver through the worker's feed, unless the program times them.
class Backlog : public testing::Test {
 protected:
  // Runs the program once without faults, and then with them, for at least so many seeds and four faults.
  void run_under_faults(std::uint32_t least_seeds, const std::vector<FaultKind>& kinds, int spacing,
                        const std::function<void(ManyQueues&)>& program) {
    int struck = 0;
    for (std::uint32_t seed = 0; (seed < least_seeds || struck < 4) && !HasFatalFailure(); ++seed) {
      GeneratedFaults faults(seed, kinds, spacing);
      RunOptions options = ManyQueues::options([](cl_uint) {});
      options.settings.slice = 200ms;
      options.settings.checkpoint_every = 5ms;
      options.prepare_worker = [&, add = options.prepare_worker](WorkerThread& worker, const auto* previous) {
        add(worker, previous);
        worker.gpu.before_enqueue = [this] {
          fed_launches_.fetch_add(LaunchFeed::is_this_thread() ? 1 : 0, std::memory_order_relaxed);
        };
        if (seed > 0) faults(worker, previous);
      };
      const ServedRun run(options);
      ManyQueues host;
      host.queue = host.new_queue();
      program(host);
      struck += faults.count();
    }
  }
  void TearDown() override { EXPECT_GT(fed_launches_, 100); }

 private:
  std::atomic<int> fed_launches_ = 0;
};

// Each launch has an argument of its own, and their order decides the result.
TEST_F(Backlog, KeepsItsOrderAndArgumentsUnderFaults) {
  run_under_faults(3, {FaultKind::refusing, FaultKind::stale, FaultKind::crash}, 1500, [](ManyQueues& host) {
    const std::array buffers{host.upload({1}), host.upload({2}), host.upload({3})};
    std::array<cl_uint, 3> model{1, 2, 3};
    cl_event gate = host.user_event();
    host.fold(host.queue, host.zeros(1), buffers[0], 0, {gate});
    for (cl_uint number = 0; number < 1500; ++number) {
      const auto out = number % 3;
      const auto in = number % 2;
      if (number % 400 == 399 && out != in) {
        must(client().clEnqueueCopyBuffer(host.queue, buffers.at(in), buffers.at(out), 0, 0, 4, 0, nullptr,
                                          nullptr));
        model.at(out) = model.at(in);
      }
      host.fold(host.queue, buffers.at(out), buffers.at(in), number);
      model.at(out) = ManyQueues::folded(model.at(out), model.at(in), number);
    }
    must(client().clSetUserEventStatus(gate, CL_COMPLETE));
    for (std::size_t i = 0; i < buffers.size(); ++i)
      ASSERT_EQ(host.values(buffers.at(i)), Words{model.at(i)});
  });
}

// The worker leaves out an argument that its kernel holds already. Here each stays for a while, and returns.
TEST_F(Backlog, KeepsArgumentsThatRepeatWhileBuffersAreReplaced) {
  run_under_faults(2, {FaultKind::refusing, FaultKind::crash}, 700, [](ManyQueues& host) {
    cl_mem state = host.upload({1});
    cl_uint model = 1;
    for (cl_uint round = 0; round < 12; ++round) {
      cl_mem addend = host.upload({round});
      for (cl_uint launch = 0; launch < 100; ++launch) {
        const cl_uint number = launch / 7 % 2;
        host.fold(host.queue, state, addend, number);
        model = ManyQueues::folded(model, round, number);
      }
      host.release(addend);
    }
    ASSERT_EQ(host.values(state), Words{model});
  });
}

// A simulation's step reads a flag in its middle, and waits for that with more launches under way. Its copies
// and proofs then go through the feed too.
TEST_F(Backlog, GivesAReadInItsMiddleWhatCameBeforeItUnderFaults) {
  run_under_faults(2, {FaultKind::refusing, FaultKind::stale, FaultKind::frozen}, 700, [](ManyQueues& host) {
    cl_mem state = host.upload({1});
    cl_mem flag = host.upload({2});
    cl_uint model = 1;
    cl_uint model_flag = 2;
    const auto advance = [&](cl_uint launches) {
      for (cl_uint number = 0; number < launches; ++number) {
        host.fold(host.queue, state, flag, number);
        model = ManyQueues::folded(model, model_flag, number);
      }
    };
    for (int step = 0; step < 40; ++step) {
      advance(12);
      must(client().clEnqueueCopyBuffer(host.queue, state, flag, 0, 0, 4, 0, nullptr, nullptr));
      model_flag = model;
      advance(2);
      const cl_uint expected = model;
      cl_uint got = 0;
      cl_event read = nullptr;
      must(client().clEnqueueReadBuffer(host.queue, state, CL_FALSE, 0, 4, &got, 0, nullptr, &read));
      advance(20);
      wait_for(host.keep(read));
      ASSERT_EQ(got, expected);
    }
    ASSERT_EQ(host.values(state), Words{model});
  });
}

// Most launches share no memory with those that they wait for, so only the program's own order holds them
// back. Others share memory without an event, and Stint keeps the order of their calls.
TEST(GeneratedQueues, KeepTheOrderOfEventsAndOfMemoryUnderFaults) {
  constexpr cl_uint launches = 300;
  int struck = 0;
  for (std::uint32_t seed = 0; seed < 6 || struck < 12; ++seed) {
    std::array<std::vector<cl_uint>, launches> follows;
    // These say when each launch first began, and first ended. A stronger order would hide races.
    constexpr auto relaxed = std::memory_order_relaxed;
    std::atomic<int> clock = 0;
    std::array<std::atomic<int>, launches> began{};
    std::array<std::atomic<int>, launches> ended{};
    const auto note = [&](std::atomic<int>& moment) {
      if (moment.load(relaxed) == 0) moment.store(clock.fetch_add(1, relaxed) + 1, relaxed);
    };
    GeneratedFaults faults(seed, {FaultKind::loud, FaultKind::frozen, FaultKind::zeros, FaultKind::crash},
                           400);
    RunOptions options = ManyQueues::options([&](cl_uint number) {
      note(began.at(number));
      if (number % 7 == 0) std::this_thread::sleep_for(500us);
      note(ended.at(number));
    });
    options.settings.checkpoint_every = 5ms;
    options.prepare_worker = [&, add = options.prepare_worker](WorkerThread& worker, const auto* previous) {
      add(worker, previous);
      if (seed % 3 != 0) faults(worker, previous);
    };
    const ServedRun run(options);
    ManyQueues host;
    const std::array queues{host.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), host.queue,
                            host.new_queue(), host.new_queue(CL_QUEUE_PROFILING_ENABLE)};
    // The next launch on each queue must follow these.
    std::array<std::vector<cl_uint>, queues.size()> due;
    std::vector<cl_uint> since_barrier;
    std::array<cl_mem, 24> buffers{};
    for (cl_mem& buffer : buffers) buffer = host.zeros(1);
    std::array<cl_uint, buffers.size()> model{};
    std::vector<cl_event> events;

    std::mt19937 random(seed);
    for (cl_uint number = 0; number < launches; ++number) {
      const auto recent = [&] { return static_cast<cl_uint>(number - 1 - random() % std::min(number, 12U)); };
      const auto on = random() % queues.size();
      if (number > 0 && random() % 8 == 0) {
        due.at(on).push_back(recent());
        must(client().clEnqueueBarrierWithWaitList(queues.at(on), 1, &events[due.at(on).back()], nullptr));
      } else if (on == 0 && random() % 8 == 0) {
        must(client().clEnqueueBarrierWithWaitList(queues[0], 0, nullptr, nullptr));
        due[0].insert(due[0].end(), since_barrier.begin(), since_barrier.end());
        since_barrier.clear();
      }
      follows.at(number) = due.at(on);
      std::vector<cl_event> waits(number > 0 && random() % 3 == 0 ? 1 + random() % 5 : 0);
      for (cl_event& wait : waits) wait = events[follows.at(number).emplace_back(recent())];
      const auto out = random() % buffers.size();
      const auto in = random() % buffers.size();
      model.at(out) = ManyQueues::folded(model.at(out), model.at(in), number);
      events.push_back(host.fold(queues.at(on), buffers.at(out), buffers.at(in), number, waits));
      (on == 0 ? since_barrier : due.at(on)).push_back(number);
    }
    for (std::size_t i = 0; i < buffers.size(); ++i)
      ASSERT_EQ(host.values(buffers.at(i)), Words{model.at(i)});
    for (cl_uint number = 0; number < launches; ++number) {
      for (const cl_uint earlier : follows.at(number))
        ASSERT_LT(ended.at(earlier), began.at(number))
            << number << " passed " << earlier << ", seed " << seed;
    }
    struck += faults.count();
  }
}

}  // namespace
}  // namespace stint::model_test
