#pragma once

#include <functional>

#include "shared/base/mutex.hpp"
#include "supervisor/exec/served_context.hpp"

namespace stint {

// This worker starts together with the program. It describes the real devices for the program's clients, and
// then waits to serve the first context. The thread that makes it must outlive that context.
class FirstWorker {
 public:
  explicit FirstWorker(const ContextSetting& setting);

  // Returns once clients can see the devices, or as soon as `is_wanted` returns false.
  void publish_catalogue(const std::function<bool()>& is_wanted);
  // Translates a client's request, which is not trusted. The catalogue must have been published.
  [[nodiscard]] ContextDevice device_for(const journal::ContextRequest& request) const;
  // Returns the worker to the first thread that asks, and null to the others.
  std::unique_ptr<WatchedWorker> take();

 private:
  void start() STINT_REQUIRES(mutex_);
  void await_catalogue(const WatchedWorker::Attend& attend) STINT_REQUIRES(mutex_);

  ContextSetting setting_;
  Mutex mutex_;
  std::unique_ptr<WatchedWorker> worker_ STINT_GUARDED_BY(mutex_);
  std::vector<DeviceInfo> devices_;
  journal::Catalogue catalogue_;
};

}  // namespace stint
