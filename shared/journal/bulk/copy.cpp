#include "shared/journal/bulk/copy.hpp"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>

#include "shared/base/units.hpp"

#if defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>
#define STINT_SPIN_PAUSE _mm_pause
#else
#define STINT_SPIN_PAUSE std::this_thread::yield
#endif

namespace stint::journal {
namespace {

// Waking a thread takes about as long as a copy. So a helper stays awake between the pieces of a transfer,
// and ends when they have stopped coming.
constexpr Seconds helper_patience = 2ms;

// One task at a time is shared. Its caller takes parts too, so it never waits for a helper to start. It has
// no destructor, since helpers may still run while the program exits.
struct SharedTask {
  std::atomic<bool> is_in_use = false;
  std::atomic<unsigned> helpers = 0;
  std::atomic<unsigned> wanted_helpers = 0;
  alignas(64) std::atomic<std::size_t> untaken = 0;
  // This stays as it is from when `untaken` is set until all parts are done.
  const std::function<void(std::size_t)>* work = nullptr;
  alignas(64) std::atomic<std::size_t> undone = 0;

  // Returns false if no part is left to take.
  bool do_a_part() {
    auto left = untaken.load();
    while (left > 0 && !untaken.compare_exchange_weak(left, left - 1)) continue;
    if (left == 0) return false;
    (*work)(left - 1);
    --undone;
    return true;
  }

  // A thread that only yields takes much of the core that it shares with a working one.
  static void idle_unless(const auto& has_news) {
    constexpr int pauses_per_yield = 100;
    for (int i = 0; i < pauses_per_yield; ++i) {
      if (has_news()) return;
      STINT_SPIN_PAUSE();
    }
    std::this_thread::yield();
  }

  void help() {
    // Helpers start each other, since the caller has no time for that.
    add_helper();
    add_helper();
    for (auto last_part = Clock::now(); since(last_part) < helper_patience;) {
      do_a_part() ? void(last_part = Clock::now()) : idle_unless([this] { return untaken > 0; });
    }
    --helpers;
  }

  void add_helper() {
    auto count = helpers.load();
    if (count >= wanted_helpers || !helpers.compare_exchange_strong(count, count + 1)) return;
    try {
      std::thread([this] { help(); }).detach();
    } catch (const std::system_error&) {
      --helpers;  // The task only takes longer.
    }
  }
};

}  // namespace

unsigned helpers_for_copies() {
  constexpr unsigned least_cores = 8;
  static const unsigned cores = std::thread::hardware_concurrency();
  // The program and the worker each have this many at once.
  return cores < least_cores ? 0 : std::min(cores * 3 / 8, 7U);
}

void share_out(std::size_t parts, unsigned helpers, const std::function<void(std::size_t)>& work) {
  static SharedTask task;
  if (parts < 2 || helpers == 0 || task.is_in_use.exchange(true)) {
    for (std::size_t part = 0; part < parts; ++part) work(part);
    return;
  }
  task.work = &work;
  task.undone = parts;
  task.untaken = parts;
  task.wanted_helpers = helpers;
  task.add_helper();
  while (task.do_a_part()) continue;
  while (task.undone > 0) SharedTask::idle_unless([] { return task.undone == 0; });
  task.is_in_use = false;
}

void copy_on_several_threads(void* to, const void* from, std::size_t bytes, unsigned helpers) {
  const std::size_t parts = helpers + 1;
  share_out(parts, helpers, [&](std::size_t part) {
    const auto begin = bytes * part / parts;
    std::memcpy(static_cast<std::byte*>(to) + begin, static_cast<const std::byte*>(from) + begin,
                bytes * (part + 1) / parts - begin);
  });
}

}  // namespace stint::journal
