#include "tests/engine/worker_thread.hpp"

namespace stint::engine_test {

class WorkerThread::SupervisorsEnd final : public WorkerChannel {
 public:
  explicit SupervisorsEnd(WorkerThread& worker) : worker_(worker) {}
  ~SupervisorsEnd() override { kill(); }

  void send(Order order) override {
    // The fake GPU runs no OpenCL C, so a check of its driver has nothing to try.
    if (const auto* check = std::get_if<order::CheckDriver>(&order))
      return worker_.reports.put(report::DriverChecked{check->device});
    if (const auto* start = std::get_if<order::Start>(&order)) worker_.starts.push_back(*start);
    if (const auto* lend = std::get_if<order::Lend>(&order)) {
      worker_.lent_slots.push_back(lend->slot);
      worker_.lends.fetch_add(1, std::memory_order_relaxed);
    }
    worker_.orders.put(std::move(order));
  }
  std::optional<Report> receive(Seconds timeout) override { return worker_.reports.take(timeout); }
  [[nodiscard]] bool hung_up() const override { return worker_.killed_; }

  void kill() override {
    if (!worker_.survives_kills) worker_.kill();
  }
  std::optional<std::string> ending(Seconds /*timeout*/) override {
    return worker_.killed_ ? std::optional("was killed") : std::nullopt;
  }
  [[nodiscard]] int id() const override { return 1; }
  [[nodiscard]] Seconds cpu_time() const override { return {}; }

 private:
  WorkerThread& worker_;
};

std::unique_ptr<WorkerChannel> WorkerThread::start(Worker::MakeAttempt make_attempt,
                                                   Worker::WriteCatalogue write_catalogue) {
  thread_ = std::thread(
      [this, make_attempt = std::move(make_attempt), write_catalogue = std::move(write_catalogue)] {
        gpu.attach_to_this_thread();
        Worker worker(*this, make_attempt, write_catalogue);
        send(worker.serve());
      });
  return std::make_unique<SupervisorsEnd>(*this);
}

// A thread cannot be killed. Instead, every wait for the device or for an order fails from now on.
void WorkerThread::crash() {
  killed_ = true;
  gpu.lose();
  orders.put(order::Halt{});
}

void WorkerThread::kill() {
  crash();
  if (thread_.joinable()) thread_.join();
}

void WorkerThread::send(const Report& report) {
  if (!killed_) reports.put(report);
}

std::optional<Order> WorkerThread::receive(Seconds timeout) {
  auto order = killed_ ? std::nullopt : orders.take(timeout);
  if (killed_) throw std::runtime_error("killed");
  return order;
}

}  // namespace stint::engine_test
