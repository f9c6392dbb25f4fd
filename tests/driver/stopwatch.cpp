#include "tests/driver/stopwatch.hpp"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <map>
#include <thread>

#include "shared/base/mutex.hpp"
#include "tests/driver/devices.hpp"
#include "tests/driver/faults.hpp"

namespace stint::driver {
namespace {

using Clock = std::chrono::steady_clock;

struct TimedLaunch {
  cl_event launch;
  cl_event gate;  // a user event that the queue waits for after the launch, or null
  Milliseconds least;
  double slowdown;
  // PoCL compiles while a launch is submitted, which must not count. GPU drivers may never say "running".
  cl_int running_status;
  std::optional<Clock::time_point> start;
  std::optional<Milliseconds> length;  // slowed down, and known once the real launch has ended

  Milliseconds real_length(Milliseconds seen) const {
    cl_ulong began = 0;
    cl_ulong ended = 0;
    real.clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_START, sizeof began, &began, nullptr);
    real.clGetEventProfilingInfo(launch, CL_PROFILING_COMMAND_END, sizeof ended, &ended, nullptr);
    return ended > began ? Milliseconds(std::chrono::nanoseconds(ended - began)) : seen;
  }

  // Returns true once the launch is over.
  bool poll() {
    const cl_int status = status_of(launch);
    if (status > running_status) return false;
    const auto now = Clock::now();
    const Milliseconds running = now - start.value_or(now);
    if (!start) start = now;
    if (status <= CL_COMPLETE && !length) length = std::max(real_length(running), least) * slowdown;

    // A late look from this thread must not pass for a long launch.
    const Milliseconds charged = length ? std::min(running, *length) : running;
    const bool overran = settings().watchdog > Milliseconds::zero() && charged > settings().watchdog;
    if (overran) reset_for_overrun(charged);
    if (!overran && (!length || (gate != nullptr && running < *length))) return false;

    if (gate != nullptr) {
      real.clSetUserEventStatus(gate, CL_COMPLETE);
      real.clReleaseEvent(gate);
    }
    real.clReleaseEvent(launch);
    return true;
  }
};

class Stopwatch {
 public:
  Stopwatch() {
    // Signals belong to the application's threads. Under Wine, its handlers cannot run on any other.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread([this] { watch(); }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void add(cl_command_queue queue, const TimedLaunch& launch) {
    const Lock lock(mutex_);
    arrivals_.emplace_back(queue, launch);
    arrived_.notify_one();
  }

 private:
  // Queues are in order, so only the oldest launch of each can be running.
  [[noreturn]] void watch() {
    std::map<cl_command_queue, std::deque<TimedLaunch>> queues;
    for (;;) {
      {
        Lock lock(mutex_);
        while (queues.empty() && arrivals_.empty()) arrived_.wait(lock.held());
        for (const auto& [queue, launch] : arrivals_) queues[queue].push_back(launch);
        arrivals_.clear();
      }
      for (auto& [queue, launches] : queues) {
        while (!launches.empty() && launches.front().poll()) launches.pop_front();
      }
      std::erase_if(queues, [](const auto& entry) { return entry.second.empty(); });
      std::this_thread::sleep_for(Milliseconds(0.2));
    }
  }

  Mutex mutex_;
  std::condition_variable arrived_;
  std::vector<std::pair<cl_command_queue, TimedLaunch>> arrivals_ STINT_GUARDED_BY(mutex_);
};

bool is_slowed(cl_command_queue queue) {
  return std::max(settings().launch, settings().dear_item) > Milliseconds::zero() || slowdown_of(queue) > 1;
}

}  // namespace

bool needs_timing(cl_command_queue queue) {
  return is_slowed(queue) || settings().watchdog > Milliseconds::zero();
}

cl_int time_launch(const Command& command, cl_event launch, Milliseconds least) {
  cl_int result = CL_SUCCESS;
  cl_event gate = nullptr;
  if (is_slowed(command.queue)) {
    // Rusticl completes the commands of one flush together, so the launch would wait for its own gate.
    real.clFlush(command.queue);
    cl_context context = nullptr;
    real.clGetCommandQueueInfo(command.queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
    gate = real.clCreateUserEvent(context, &result);
    if (result == CL_SUCCESS)
      result = real.clEnqueueBarrierWithWaitList(command.queue, 1, &gate, command.event);
    if (result == CL_SUCCESS && command.event != nullptr) stand_in(*command.event, launch);
  } else if (command.event != nullptr) {
    real.clRetainEvent(launch);
    *command.event = launch;
  }
  real.clFlush(command.queue);
  the<Stopwatch>().add(command.queue,
                       {.launch = launch,
                        .gate = gate,
                        .least = least,
                        .slowdown = slowdown_of(command.queue),
                        .running_status = is_really_cpu(command.queue) ? CL_RUNNING : CL_SUBMITTED});
  return result;
}

}  // namespace stint::driver
