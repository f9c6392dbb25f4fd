#pragma once

#include <functional>
#include <memory>

#include "worker/engine/driver_check.hpp"
#include "worker/engine/engine.hpp"

namespace stint {

// An attempt owns a source of work and the engine that runs it.
class Attempt {
 public:
  virtual ~Attempt() = default;
  virtual void run() = 0;
};

// Follows a supervisor's orders: it lists the devices, builds kernels on one, and runs attempts there.
class Worker {
 public:
  using MakeAttempt = std::function<std::unique_ptr<Attempt>(const EngineContext&, order::Start)>;

  using WriteCatalogue = std::function<void(const std::string& file)>;

  Worker(Channel& channel, MakeAttempt make_attempt, WriteCatalogue write_catalogue = {})
      : channel_(channel),
        make_attempt_(std::move(make_attempt)),
        write_catalogue_(std::move(write_catalogue)) {}

  // Returns only after a failure, which the caller reports. Do not destroy the worker then: a real driver may
  // hang while it releases things.
  report::Failed serve();

 private:
  [[noreturn]] void follow_orders();

  Channel& channel_;
  PhaseReporter phases_{channel_};
  std::unique_ptr<DriverCheck> check_;
  std::unique_ptr<DeviceSession> session_;
  MakeAttempt make_attempt_;
  WriteCatalogue write_catalogue_;
  std::unique_ptr<Attempt> attempt_;
};

}  // namespace stint
