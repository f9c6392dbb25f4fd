#include "supervisor/device/workers/spare_worker.hpp"

#include <atomic>

namespace stint {
namespace {

std::atomic<bool> has_spare_worker = false;

}  // namespace

void SpareWorker::start(const StartWorker& start_worker) {
  if (has_spare_worker.exchange(true)) return;
  try {
    worker_ = std::make_unique<WatchedWorker>(start_worker());
  } catch (const Error&) {
    has_spare_worker = false;
  }
}

std::unique_ptr<WatchedWorker> SpareWorker::take() {
  if (worker_) has_spare_worker = false;
  if (worker_ && worker_->ending()) worker_.reset();
  return std::move(worker_);
}

}  // namespace stint
