#pragma once

#include <atomic>
#include <cstdint>
#include <random>
#include <utility>
#include <vector>

#include "tests/engine/worker_thread.hpp"

namespace stint::model_test {

enum class FaultKind {
  loud,      // Commands end with an error.
  refusing,  // So do they here, and the call that enqueues a launch fails too.
  frozen,    // Commands report success, and do nothing.
  zeros,     // The same, but reads give zeros.
  stale,     // Transfers work, and kernels do nothing.
  crash,     // The worker dies.
};

void strike(FaultKind fault, engine_test::WorkerThread& worker);

// Gives the first few workers of one context a fault each, which strikes at a seeded one of their commands.
class GeneratedFaults {
 public:
  // A fault comes within `spacing` commands.
  GeneratedFaults(std::uint32_t seed, std::vector<FaultKind> kinds, int spacing)
      : random_(seed), kinds_(std::move(kinds)), spacing_(spacing) {}

  // This is for RunOptions::prepare_worker.
  void operator()(engine_test::WorkerThread& worker, const engine_test::WorkerThread* previous);
  [[nodiscard]] int count() const { return count_; }

 private:
  std::mt19937 random_;
  std::vector<FaultKind> kinds_;
  int spacing_;
  int workers_ = 0;
  std::atomic<int> count_ = 0;
};

}  // namespace stint::model_test
