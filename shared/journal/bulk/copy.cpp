#include "shared/journal/bulk/copy.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <system_error>
#include <thread>

#include "shared/base/units.hpp"

#if defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>
#define STINT_HAS_SSE2
#endif

namespace stint::journal {
namespace {

#ifdef STINT_HAS_SSE2
void spin_once() { _mm_pause(); }

void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t line = 64;
  constexpr std::size_t fetched_ahead = 32 * line;
  std::size_t at = std::min(bytes, (line - reinterpret_cast<std::uintptr_t>(to) % line) % line);
  std::memcpy(to, from, at);
  for (; at + line <= bytes; at += line) {
    _mm_prefetch(reinterpret_cast<const char*>(from + std::min(at + fetched_ahead, bytes - 1)), _MM_HINT_T1);
    for (auto part = at; part < at + line; part += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + part),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + part)));
    }
  }
  // Unlike other stores, these could otherwise be seen after the news that the copy is done.
  _mm_sfence();
  std::memcpy(to + at, from + at, bytes - at);
}
#else
void spin_once() { std::this_thread::yield(); }
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}
#endif

// Waking a thread takes about as long as a copy. So a helper stays awake between the pieces of a transfer,
// and ends when they have stopped coming.
constexpr Seconds helper_patience = 2ms;

// A thread that only yields takes much of the core that it shares with a working one.
void idle_unless(const auto& has_news) {
  constexpr int pauses_per_yield = 100;
  for (int i = 0; i < pauses_per_yield; ++i) {
    if (has_news()) return;
    spin_once();
  }
  std::this_thread::yield();
}

// Its caller takes parts too, so it never waits for a helper to start.
struct SharedTask {
  std::atomic<bool> is_in_use = false;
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
};

// It has no destructor, since helpers may still run while the program exits.
struct Helpers {
  std::array<SharedTask, 2> tasks;  // A program's upload and a reply may be copied at once.
  std::atomic<unsigned> running = 0;
  std::atomic<unsigned> wanted = 0;

  void help() {
    // Helpers start each other, since the caller has no time for that.
    add();
    add();
    const auto has_parts = [this] { return tasks[0].untaken > 0 || tasks[1].untaken > 0; };
    for (auto last_part = Clock::now(); since(last_part) < helper_patience;) {
      if (std::ranges::count_if(tasks, &SharedTask::do_a_part) > 0) {
        last_part = Clock::now();
      } else {
        idle_unless(has_parts);
      }
    }
    --running;
  }

  SharedTask* take_free_task() {
    for (SharedTask& task : tasks) {
      if (!task.is_in_use.exchange(true)) return &task;
    }
    return nullptr;
  }

  void add() {
    auto count = running.load();
    if (count >= wanted || !running.compare_exchange_strong(count, count + 1)) return;
    try {
      std::thread([this] { help(); }).detach();
    } catch (const std::system_error&) {
      --running;  // The task only takes longer.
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
  static Helpers pool;
  SharedTask* task = parts >= 2 && helpers > 0 ? pool.take_free_task() : nullptr;
  if (task == nullptr) {
    for (std::size_t part = 0; part < parts; ++part) work(part);
    return;
  }
  task->work = &work;
  task->undone = parts;
  task->untaken = parts;
  pool.wanted = helpers;
  pool.add();
  while (task->do_a_part()) continue;
  while (task->undone > 0) idle_unless([task] { return task->undone == 0; });
  task->is_in_use = false;
}

void copy_on_several_threads(void* to, const void* from, std::size_t bytes, unsigned helpers, ReadBy reader) {
  const std::size_t parts = helpers + 1;
  share_out(parts, helpers, [&](std::size_t part) {
    const auto begin = bytes * part / parts;
    auto* const target = static_cast<std::byte*>(to) + begin;
    const auto* const source = static_cast<const std::byte*>(from) + begin;
    const auto count = bytes * (part + 1) / parts - begin;
    if (reader == ReadBy::device) return copy_past_caches(target, source, count);
    std::memcpy(target, source, count);
  });
}

}  // namespace stint::journal
