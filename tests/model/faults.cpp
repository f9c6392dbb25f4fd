#include "tests/model/faults.hpp"

#include <climits>
#include <memory>

namespace stint::model_test {

void strike(FaultKind fault, engine_test::WorkerThread& worker) {
  using Silence = engine_test::FakeGpu::Silence;
  switch (fault) {
    case FaultKind::loud: return worker.gpu.lose();
    case FaultKind::refusing: return worker.gpu.lose_and_refuse_launches();
    case FaultKind::frozen: return worker.gpu.fall_silent(Silence::frozen);
    case FaultKind::zeros: return worker.gpu.fall_silent(Silence::zeros);
    case FaultKind::stale: return worker.gpu.drop_kernels(LONG_MAX);
    case FaultKind::crash: return worker.crash();
  }
}

void GeneratedFaults::operator()(engine_test::WorkerThread& worker,
                                 const engine_test::WorkerThread* previous) {
  constexpr int most_faults = 5;
  if (++workers_ > most_faults) return;
  // Stint rightly gives up on a device that never gets anywhere. So where one worker has failed before its
  // first checkpoint, the next is spared until it has taken one.
  // It also gives up at three failures in one work-group, so the third and the fifth worker take several.
  const bool must_get_further = workers_ == 3 || workers_ == 5;
  const int spared_lends = must_get_further ? 5 : previous != nullptr && previous->lends < 2 ? 2 : 0;
  const FaultKind fault = kinds_[random_() % kinds_.size()];
  const auto left = std::make_shared<std::atomic<int>>(std::uniform_int_distribution(0, spacing_)(random_));
  // Any stronger order would hide races between the queues.
  constexpr auto relaxed = std::memory_order_relaxed;
  worker.gpu.before_command = [this, &worker, spared_lends, fault, left](engine_test::FakeGpu::Command) {
    if (worker.lends.load(relaxed) < spared_lends || left->fetch_sub(1, relaxed) != 0) return;
    count_.fetch_add(1, relaxed);
    strike(fault, worker);
  };
}

}  // namespace stint::model_test
