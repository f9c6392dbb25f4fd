#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "shared/base/mutex.hpp"
#include "shared/format/checkpoint.hpp"
#include "shared/journal/exec_cursor.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/exec/context_work.hpp"
#include "tests/engine/worker_thread.hpp"

namespace stint::model_test {

using engine_test::FakeGpu;
using engine_test::WorkerThread;

// No test comes near this unless it is about to fail.
constexpr Seconds longest_wait = 120s;
// Polls until the condition holds. A thread that is stuck cannot be ended, so a timeout ends the process.
void wait_until(const char* what, const std::function<bool()>& condition);

struct RunOptions {
  // By default, there is no checkpoint before a failure, so all work is then done again.
  Settings settings{
      .slice = 2ms, .watchdog = 0s, .checkpoint_every = 1h, .sync_every = 1h, .reset_limit = ResetLimit{}};
  std::vector<std::string> whole_kernels;
  std::uint64_t journal_capacity = gib;
  cl_ulong item_ns = 0;
  bool resumes = false;
  // This is called for each worker before it starts, with the one that was started before it, or null.
  std::function<void(WorkerThread&, const WorkerThread*)> prepare_worker = [](auto&, auto*) {};
};

// Stands for `stint exec` around the calling process. The real ContextPool runs on a thread, and each of its
// workers is a WorkerThread. The client looks for its folder once, so only one run may exist at a time.
class ServedRun {
 public:
  // The client can be called at once.
  explicit ServedRun(RunOptions options = {});
  // Waits until the program's contexts have ended, and fails the test if Stint has failed one.
  ~ServedRun();
  ServedRun(const ServedRun&) = delete;
  ServedRun& operator=(const ServedRun&) = delete;

  // Stops at a checkpoint. The program's calls fail from then on, so they leave no trace, as if it had ended.
  void stop();
  void kill_workers();
  [[nodiscard]] Counters counters() const { return monitor_.counters(); }
  // After stop(), this says where a resume would go on in the first context.
  [[nodiscard]] ExecCursor stored_cursor() const;

 private:
  enum class Wish { go_on, stop, end };

  void supervise(const ContextSetting& setting, StoredRun* stored);
  std::unique_ptr<WorkerChannel> start_worker();

  RunOptions options_;
  RunLayout run_;
  ExecRequest request_;
  Monitor monitor_{false, std::nullopt};
  Mutex mutex_;
  std::deque<WorkerThread> workers_ STINT_GUARDED_BY(mutex_);
  std::atomic<Wish> wish_ = Wish::go_on;
  std::atomic<bool> is_ready_ = false;
  std::thread thread_;
};

}  // namespace stint::model_test
