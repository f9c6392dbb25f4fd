#include "shared/base/pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <future>
#include <thread>

#include "shared/base/mutex.hpp"

namespace stint {
namespace {

std::exception_ptr failure_in(const PipelineStage& stage, std::uint64_t piece,
                              std::vector<std::byte>& buffer) {
  try {
    stage(piece, buffer);
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

struct Pipeline {
  Mutex mutex;
  std::condition_variable turn_passed;
  std::uint64_t prepared STINT_GUARDED_BY(mutex) = 0;  // This many pieces have been given to a thread.
  std::uint64_t turn STINT_GUARDED_BY(mutex) = 0;
  std::exception_ptr failure STINT_GUARDED_BY(mutex);

  void work(std::uint64_t count, const PipelineStage& prepare, const PipelineStage& take) {
    std::vector<std::byte> buffer;
    Lock lock(mutex);
    while (!failure && prepared < count) {
      const auto piece = prepared++;
      lock.unlock();
      auto own_failure = failure_in(prepare, piece, buffer);
      lock.lock();
      while (!failure && turn != piece) turn_passed.wait(lock.held());
      if (failure) return;
      lock.unlock();
      if (!own_failure) own_failure = failure_in(take, piece, buffer);
      lock.lock();
      failure = own_failure;
      ++turn;
      turn_passed.notify_all();
    }
  }
};

}  // namespace

void run_pipeline(std::uint64_t count, const PipelineStage& prepare, const PipelineStage& take) {
  constexpr std::uint64_t most_threads = 6;
  constexpr std::uint64_t pieces_worth_a_thread = 8;
  static const unsigned cores = std::thread::hardware_concurrency();
  const auto threads = std::clamp<std::uint64_t>(
      std::min<std::uint64_t>(cores, count / pieces_worth_a_thread), 1, most_threads);

  Pipeline pipeline;
  const auto work = [&] { pipeline.work(count, prepare, take); };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, work));
  work();
  for (auto& other : others) other.get();
  const Lock lock(pipeline.mutex);
  if (pipeline.failure) std::rethrow_exception(pipeline.failure);
}

}  // namespace stint
