#include "supervisor/exec/first_worker.hpp"

#include <algorithm>

#include "supervisor/device/device_choice.hpp"
#include "supervisor/device/device_supervisor.hpp"

namespace stint {

void FirstWorker::start_early() {
  const Lock lock(mutex_);
  start();
}

void FirstWorker::start() {
  worker_ = std::make_unique<WatchedWorker>(setting_.start_worker());
  worker_->send(order::WriteCatalogue{
      to_text(journal::catalogue_file(absolute_path(setting_.run.contexts()), drivers_))});
  listed_.reset();
  setting_.monitor.set_worker(this, worker_->id());
}

bool FirstWorker::publish_catalogue() {
  if (is_published_) return true;
  const Lock lock(mutex_);
  if (!worker_) start();
  try {
    await_catalogue([began = Clock::now()] {
      if (since(began) > 100ms) throw Interrupted();
    });
    is_published_ = true;
  } catch (const Interrupted&) {
    // The supervisor has other things to look after meanwhile.
  } catch (const WorkerFailure& failure) {
    // A driver that is recovering from a reset may crash or hang for a while.
    constexpr int most_tries = 3;
    if (++failures_ == most_tries) fail_to_list_devices(failure);
    setting_.monitor.count({.restarts = 1});
    setting_.monitor.failure(
        fmt::format("Cannot list the OpenCL devices: {}; trying again.", failure.what()));
    start();
  }
  return is_published_;
}

void FirstWorker::await_catalogue(const WatchedWorker::Attend& attend) {
  devices_ = worker_->devices(attend);
  require_a_device(devices_);
  if (!listed_) listed_ = Clock::now();
  for (const auto began = *listed_;; attend()) {
    const auto rings = setting_.place.bell().rings();
    const auto ending = worker_->ending();
    if (auto catalogue = setting_.place.catalogue(drivers_)) {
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

bool FirstWorker::has_platform(const std::string& name) const {
  constexpr std::uint32_t name_query = 0x0902;  // This is CL_PLATFORM_NAME.
  return std::ranges::any_of(catalogue_.platforms, [&](const journal::CataloguePlatform& platform) {
    const auto answer = std::ranges::find(platform.answers, name_query, &journal::QueryAnswer::query);
    return answer != platform.answers.end() && answer->bytes.substr(0, answer->bytes.find('\0')) == name;
  });
}

// A kernel on a CPU can write anywhere in its worker. As without Stint, that reaches no other process of the
// program.
ServedContext::Workers FirstWorker::workers_for(const journal::ContextRequest& request) {
  const auto use =
      fmt::format("{} {} {}", request.process, request.platform, fmt::join(request.devices, " "));
  return {.take =
              [this, use] {
                auto worker = ready_.take(use);
                return worker ? std::move(worker) : take();
              },
          .start = [this] { return ready_.start(); },
          .give_back = [this,
                        use](std::unique_ptr<WatchedWorker> worker) { ready_.keep(std::move(worker), use); }};
}

std::unique_ptr<WatchedWorker> FirstWorker::take() {
  const Lock lock(mutex_);
  if (worker_) setting_.monitor.set_worker(this, std::nullopt);
  return std::move(worker_);
}

}  // namespace stint
