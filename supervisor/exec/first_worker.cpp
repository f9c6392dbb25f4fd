#include "supervisor/exec/first_worker.hpp"

#include "supervisor/device/device_choice.hpp"
#include "supervisor/device/device_supervisor.hpp"

namespace stint {

FirstWorker::FirstWorker(const ContextSetting& setting) : setting_(setting) { start(); }

void FirstWorker::start() {
  worker_ = std::make_unique<WatchedWorker>(setting_.start_worker());
  worker_->send(order::WriteCatalogue{to_text(absolute_path(setting_.run.contexts()))});
}

void FirstWorker::publish_catalogue(const std::function<bool()>& is_wanted) {
  const Lock lock(mutex_);
  // A driver that is recovering from a reset may crash or hang for a while.
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    try {
      await_catalogue([&] {
        if (!is_wanted()) throw Interrupted();
      });
      return setting_.monitor.set_worker(this, worker_->id());
    } catch (const Interrupted&) {
      return;
    } catch (const WorkerFailure& failure) {
      if (tries == most_tries) fail_to_list_devices(failure);
      setting_.monitor.count({.restarts = 1});
      setting_.monitor.failure(
          fmt::format("Cannot list the OpenCL devices: {}; trying again.", failure.what()));
      start();
    }
  }
}

void FirstWorker::await_catalogue(const WatchedWorker::Attend& attend) {
  devices_ = worker_->devices(attend);
  require_a_device(devices_);
  for (const auto began = Clock::now();; attend()) {
    const auto rings = setting_.place.bell().rings();
    const auto ending = worker_->ending();
    if (auto catalogue = setting_.place.catalogue()) {
      catalogue_ = std::move(*catalogue);
      return;
    }
    if (ending) throw WorkerFailure(WorkerFailure::Kind::error, "the worker " + *ending);
    if (since(began) > start_deadline)
      throw WorkerFailure(WorkerFailure::Kind::hang,
                          "the worker did not answer for " + time_text(start_deadline));
    setting_.place.bell().wait(rings, 10ms);
  }
}

ContextDevice FirstWorker::device_for(const journal::ContextRequest& request) const {
  const auto& platforms = catalogue_.platforms;
  if (request.platform >= platforms.size() || request.devices.empty())
    journal::reject("its request names no device");
  std::size_t first = 0;
  for (std::size_t i = 0; i < request.platform; ++i) first += platforms[i].devices.size();
  std::optional<std::size_t> chosen;
  for (const auto index : request.devices) {
    if (index >= platforms[request.platform].devices.size() || first + index >= devices_.size())
      journal::reject("its request names no device");
    if (!chosen || (devices_[*chosen].is_cpu() && !devices_[first + index].is_cpu())) chosen = first + index;
  }
  return {key_of(devices_, *chosen), devices_[*chosen], request.devices.size() > 1, request.identity};
}

std::unique_ptr<WatchedWorker> FirstWorker::take() {
  const Lock lock(mutex_);
  if (worker_) setting_.monitor.set_worker(this, std::nullopt);
  return std::move(worker_);
}

}  // namespace stint
