#include "supervisor/device/workers/ready_workers.hpp"

#include <utility>

namespace stint {

ReadyWorkers::ReadyWorkers(StartWorker start_worker, RunEvents& events)
    : start_worker_(std::move(start_worker)), events_(events) {}

ReadyWorkers::~ReadyWorkers() {
  kill_kept(0s);
  Lock lock(mutex_);
  is_ending_ = true;
  lock.unlock();
  has_news_.notify_one();
  starter_.join();
}

void ReadyWorkers::serve_starts() {
  for (Lock lock(mutex_); !is_ending_; starts_.pop_front()) {
    while (starts_.empty() && !is_ending_) has_news_.wait(lock.held());
    if (is_ending_) return;
    Start start = std::move(starts_.front());
    lock.unlock();
    start();
    lock.lock();
  }
}

std::unique_ptr<WorkerChannel> ReadyWorkers::start() {
  Lock lock(mutex_);
  auto started = starts_.emplace_back(start_worker_).get_future();
  lock.unlock();
  has_news_.notify_one();
  return started.get();
}

void ReadyWorkers::keep(std::unique_ptr<WatchedWorker> worker, std::string use) {
  // A driver may lose a little with each use.
  constexpr std::uint64_t most_attempts = 1000;
  if (!worker || worker->attempts() >= most_attempts) return;
  const Lock lock(mutex_);
  events_.set_worker(worker.get(), worker->id());
  kept_.push_front({std::move(worker), std::move(use)});
}

std::unique_ptr<WatchedWorker> ReadyWorkers::take(const std::string& use) {
  const Lock lock(mutex_);
  for (auto each = kept_.begin(); each != kept_.end(); ++each) {
    if (each->use != use || each->worker->ending()) continue;
    auto worker = std::move(each->worker);
    kept_.erase(each);
    events_.set_worker(worker.get(), std::nullopt);
    return worker;
  }
  return nullptr;
}

std::list<std::unique_ptr<WatchedWorker>> ReadyWorkers::kill_kept(Seconds age) {
  std::list<std::unique_ptr<WatchedWorker>> killed;
  const Lock lock(mutex_);
  for (; !kept_.empty() && since(kept_.back().began) >= age; kept_.pop_back()) {
    killed.push_back(std::move(kept_.back().worker));
    killed.back()->kill();
    events_.set_worker(killed.back().get(), std::nullopt);
  }
  return killed;
}

}  // namespace stint
