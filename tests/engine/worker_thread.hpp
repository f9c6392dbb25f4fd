#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "shared/base/mutex.hpp"
#include "supervisor/device/workers/worker_channel.hpp"
#include "tests/engine/fake_gpu.hpp"
#include "worker/engine/worker.hpp"

namespace stint::engine_test {

// Carries messages one way between two threads.
template <typename Message>
class Mailbox {
 public:
  void put(Message message) {
    const Lock lock(mutex_);
    messages_.push_back(std::move(message));
    arrived_.notify_one();
  }

  std::optional<Message> take(Seconds timeout) {
    Lock lock(mutex_);
    for (const auto start = Clock::now(); messages_.empty() && since(start) < timeout;)
      arrived_.wait_for(lock.held(), timeout - since(start));
    if (messages_.empty()) return std::nullopt;
    auto message = std::move(messages_.front());
    messages_.pop_front();
    return message;
  }

 private:
  Mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Message> messages_ STINT_GUARDED_BY(mutex_);
};

// Stands for a stint-worker process: the real Worker runs on a thread, with a FakeGpu of its own.
class WorkerThread final : private Channel {
 public:
  ~WorkerThread() override { kill(); }

  // Starts the thread, and returns the supervisor's end. This object must outlive that.
  std::unique_ptr<WorkerChannel> start(Worker::MakeAttempt make_attempt,
                                       Worker::WriteCatalogue write_catalogue = {});
  // Ends the thread, even if it `survives_kills`.
  void kill();
  // The worker dies as if by a signal. Any thread may call this, and it returns at once.
  void crash();

  // Set these two before start().
  FakeGpu gpu;
  bool survives_kills = false;

  // The supervisor lends a slot at the start, and again after each checkpoint.
  std::atomic<int> lends = 0;

  Mailbox<Order> orders;
  Mailbox<Report> reports;
  // These record what the supervisor has done. Only its thread may use them.
  std::vector<order::Start> starts;
  std::vector<std::string> lent_slots;

 private:
  class SupervisorsEnd;

  void send(const Report& report) override;
  std::optional<Order> receive(Seconds timeout) override;

  std::atomic<bool> killed_ = false;
  std::thread thread_;
};

}  // namespace stint::engine_test
