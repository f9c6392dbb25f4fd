#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <list>
#include <memory>
#include <string>
#include <thread>

#include "shared/base/mutex.hpp"
#include "supervisor/device/workers/watched_worker.hpp"
#include "supervisor/report/run_events.hpp"

namespace stint {

// Keeps the workers that have finished their work for a moment, with the driver loaded and the device open,
// for work that is about to come. Any thread may call it. It must outlive every worker that it has started.
class ReadyWorkers {
 public:
  ReadyWorkers(StartWorker start_worker, RunEvents& events);
  ~ReadyWorkers();
  ReadyWorkers(const ReadyWorkers&) = delete;
  ReadyWorkers& operator=(const ReadyWorkers&) = delete;

  // A worker ends with the thread that started it, so this starts one on a thread that lasts.
  std::unique_ptr<WorkerChannel> start();
  // A worker is taken only for the same `use` as it was kept for. The result is null if there is none.
  void keep(std::unique_ptr<WatchedWorker> worker, std::string use);
  std::unique_ptr<WatchedWorker> take(const std::string& use);
  // Kills those that have been kept for at least this long, and returns them.
  std::list<std::unique_ptr<WatchedWorker>> kill_kept(Seconds age);

 private:
  struct Kept {
    std::unique_ptr<WatchedWorker> worker;
    std::string use;
    Clock::time_point began = Clock::now();
  };
  using Start = std::packaged_task<std::unique_ptr<WorkerChannel>()>;

  void serve_starts();

  StartWorker start_worker_;
  RunEvents& events_;
  Mutex mutex_;
  std::condition_variable has_news_;
  std::deque<Start> starts_ STINT_GUARDED_BY(mutex_);
  std::list<Kept> kept_ STINT_GUARDED_BY(mutex_);
  bool is_ending_ STINT_GUARDED_BY(mutex_) = false;
  std::thread starter_{[this] { serve_starts(); }};
};

}  // namespace stint
