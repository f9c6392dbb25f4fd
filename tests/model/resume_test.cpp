// What a resumed program gets when it does not do what its history holds, and what that costs.
#include <gtest/gtest.h>

#include <atomic>

#include "tests/model/host.hpp"
#include "tests/model/served_run.hpp"

namespace stint::model_test {
namespace {

class ResumedProgram : public testing::Test {
 protected:
  ResumedProgram() {
    options.prepare_worker = [this](WorkerThread& worker, const WorkerThread*) {
      auto& add = worker.gpu.kernels.at("add");
      add = [this, plain = add](const engine_test::KernelCall& call) {
        items += call.items();
        plain(call);
      };
    };
  }

  // Runs a program and stops it. Returns how many work-items the device has done.
  std::size_t items_for(const std::function<void(Host&)>& program) {
    items = 0;
    ServedRun run(options);
    Host host;
    program(host);
    run.stop();
    options.resumes = true;
    return items;
  }

  // The program adds each amount to one number, and reads it each time.
  std::size_t items_for_adding(const Words& amounts) {
    return items_for([&](Host& host) {
      cl_mem sum = host.zeros(1);
      cl_uint expected = 0;
      for (const cl_uint amount : amounts) {
        host.add(sum, 1, amount);
        ASSERT_EQ(host.values(sum), Words{expected += amount});
      }
    });
  }

  RunOptions options;
  std::atomic<std::size_t> items = 0;
};

TEST_F(ResumedProgram, GoesOnLiveWhenItDiffersAndCanGoBackToEitherRun) {
  EXPECT_EQ(items_for_adding({1, 2, 3, 4, 5}), 5U);
  EXPECT_EQ(items_for_adding({1, 2, 30}), 3U);
  EXPECT_EQ(items_for_adding({1, 2, 30, 40}), 1U);
  EXPECT_EQ(items_for_adding({10, 2}), 2U);
  EXPECT_EQ(items_for_adding({1, 2, 3, 4, 5, 6}), 1U);
  EXPECT_EQ(items_for_adding({1, 2, 30, 40, 50}), 1U);
}

TEST_F(ResumedProgram, MayPollWithAnyNumberOfMarkers) {
  const auto items_for_polling = [&](cl_uint launches, cl_uint markers) {
    return items_for([&](Host& host) {
      cl_mem sum = host.zeros(1);
      for (cl_uint launch = 0; launch < launches; ++launch) {
        host.add(sum, 1, 1);
        for (cl_uint i = 0; i < (markers + launch) % 4; ++i) {
          cl_event marker = nullptr;
          must(client().clEnqueueMarkerWithWaitList(host.queue, 0, nullptr, &marker));
          wait_for(host.keep(marker));
        }
        ASSERT_EQ(host.values(sum), Words{launch + 1});
      }
    });
  };
  EXPECT_EQ(items_for_polling(6, 0), 6U);
  EXPECT_EQ(items_for_polling(8, 2), 2U);
}

TEST_F(ResumedProgram, MayDifferAfterMoreUploadsThanItKeepsInMemory) {
  for (const cl_uint amount : {1U, 2U}) {
    items_for([&](Host& host) {
      cl_mem early = host.upload(Words(4, 7));
      Words array(mib / 4);
      cl_mem late = host.upload(array);
      for (array[0] = 1; array[0] <= 9; ++array[0]) host.write(late, array);
      host.add(early, 4, amount);
      EXPECT_EQ(host.values(early), Words{7 + amount});
      EXPECT_EQ(host.values(late), (Words{0, 9}));
    });
  }
}

}  // namespace
}  // namespace stint::model_test
