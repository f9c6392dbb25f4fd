#include "worker/queue/launch_feed.hpp"

#include "shared/platform/power.hpp"

namespace stint {
namespace {

// Waking takes as long as ten launches, so the thread stays awake across a short gap.
constexpr Seconds feed_patience = 500us;
// The main thread naps while the driver has this much more to take, or has been blocking for this long.
constexpr std::uint64_t calls_worth_a_nap = 64;
constexpr Seconds long_feed_wait = 2ms;
constexpr Seconds feed_nap = 100us;
constexpr int tasks_after_a_launch = 6;

thread_local bool is_feeding_thread = false;

}  // namespace

bool LaunchFeed::is_this_thread() { return is_feeding_thread; }

LaunchFeed::~LaunchFeed() {
  if (!thread_.joinable()) return;
  Lock lock(mutex_);
  is_ending_ = true;
  lock.unlock();
  has_news_.notify_one();
  thread_.join();
}

void LaunchFeed::add_argument(cl_uint index, std::size_t bytes, const void* value) {
  Call& call = next_call();
  call.arguments.push_back({index, bytes});
  if (value == nullptr) return;
  // A driver may read a value as the type that it is.
  const auto start = *(call.arguments.back().start = round_up(call.values.size(), alignof(std::max_align_t)));
  call.values.resize(start + bytes);
  std::copy_n(static_cast<const std::byte*>(value), bytes, call.values.data() + start);
}

void LaunchFeed::launch(cl_command_queue queue, const LaunchPiece& piece) {
  Call& call = next_call();
  call.queue = queue;
  call.kernel = piece.kernel->handle();
  call.dimensions = piece.dimensions;
  call.box = piece.box;
  call.local = piece.local;
  warm_tasks_ = tasks_after_a_launch;
  give();
}

void LaunchFeed::flush(cl_command_queue queue) {
  next_call().queue = queue;
  give();
}

void LaunchFeed::run(const std::function<void()>& task) {
  if (is_idle() && is_asleep_) warm_tasks_ = 0;
  if (!is_warm()) {
    drain();
    return task();
  }
  --warm_tasks_;
  next_call().task = &task;
  give();
  drain();
}

void LaunchFeed::give() {
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  ++given_;
  if (is_asleep_) {
    const Lock lock(mutex_);
    has_news_.notify_one();
  }
  if (given_ - done_ == most_calls) wait_until_at_most(most_calls / 2);
  next_call().task = nullptr;
  next_call().kernel = nullptr;
  next_call().arguments.clear();
  next_call().values.clear();
}

void LaunchFeed::wait_until_at_most(std::uint64_t calls) {
  for (const auto began = Clock::now(); given_ - done_ > calls;)
    given_ - done_ > calls_worth_a_nap || since(began) > long_feed_wait ? nap(feed_nap)
                                                                        : std::this_thread::yield();
}

void LaunchFeed::drain() {
  if (is_feeding_thread) return;
  if (!is_idle()) wait_until_at_most(0);
  if (failure_) std::rethrow_exception(failure_);
}

void LaunchFeed::Call::make() const {
  if (task != nullptr) return (*task)();
  if (kernel == nullptr) return check_call(clFlush(queue), "clFlush");
  for (const auto& [index, bytes, start] : arguments) {
    check_call(clSetKernelArg(kernel, index, bytes, start ? values.data() + *start : nullptr),
               "clSetKernelArg");
  }
  enqueue_box(queue, kernel, dimensions, box, local, nullptr);
}

bool LaunchFeed::await_call() {
  if (!is_idle()) return !is_ending_;
  for (const auto began = Clock::now(); is_idle() && since(began) < feed_patience;) std::this_thread::yield();
  if (!is_idle()) return !is_ending_;
  Lock lock(mutex_);
  for (is_asleep_ = true; is_idle() && !is_ending_;) has_news_.wait(lock.held());
  is_asleep_ = false;
  return !is_ending_;
}

void LaunchFeed::serve() {
  is_feeding_thread = true;
  for (; await_call(); ++done_) {
    try {
      if (!failure_) calls_[done_ % most_calls].make();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
}

}  // namespace stint
