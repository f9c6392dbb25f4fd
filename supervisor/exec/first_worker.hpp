#pragma once

#include "shared/base/mutex.hpp"
#include "supervisor/device/workers/ready_workers.hpp"
#include "supervisor/exec/served_context.hpp"

namespace stint {

// This worker describes the devices of one set of drivers for the program's clients, and then waits to serve
// the first context on them. Later contexts get the workers that earlier ones have left, or new ones. One
// thread makes all calls but take(), and must outlive those contexts.
class FirstWorker {
 public:
  // The setting starts workers that load this set.
  FirstWorker(ContextSetting setting, std::uint32_t drivers)
      : setting_(std::move(setting)), drivers_(drivers) {}

  [[nodiscard]] const ContextSetting& setting() const { return setting_; }

  // Starts the worker before anyone has asked for the catalogue. A failure of its driver shows only then.
  void start_early();
  // Returns whether clients can see the devices. It waits only a moment, so call it until they can.
  bool publish_catalogue();
  // These three need the catalogue. The first translates a client's request, which is not trusted.
  [[nodiscard]] ContextDevice device_for(const journal::ContextRequest& request) const;
  [[nodiscard]] bool has_platform(const std::string& name) const;
  [[nodiscard]] const std::vector<DeviceInfo>& devices() const { return devices_; }

  // Returns the worker to the first thread that asks, and null to the others.
  std::unique_ptr<WatchedWorker> take();
  ServedContext::Workers workers_for(const journal::ContextRequest& request);
  ReadyWorkers& ready_workers() { return ready_; }

 private:
  void start() STINT_REQUIRES(mutex_);
  void await_catalogue(const WatchedWorker::Attend& attend) STINT_REQUIRES(mutex_);

  ContextSetting setting_;
  std::uint32_t drivers_;
  ReadyWorkers ready_{setting_.start_worker, setting_.monitor};
  Mutex mutex_;
  std::unique_ptr<WatchedWorker> worker_ STINT_GUARDED_BY(mutex_);
  int failures_ = 0;
  std::optional<Clock::time_point> listed_;  // This is when the current worker named its devices.
  std::vector<DeviceInfo> devices_;
  bool is_published_ = false;
  journal::Catalogue catalogue_;
};

}  // namespace stint
