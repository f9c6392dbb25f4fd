#include "worker/queue/slice_queue.hpp"

#include <algorithm>
#include <thread>

#include "shared/platform/power.hpp"

namespace stint {
namespace {

// The supervisor takes the use of CPU time as a sign that the compiler is at work, so a long wait for one
// must use next to none.
constexpr Seconds long_compile = 500ms;
constexpr Seconds compile_poll = 25ms;
// The device idles until the host has seen its last slice end, so the host looks often when that is due.
constexpr Seconds due_poll = 50us;

Kernel::Shape shape_of_launch(const Box& box, const Extents& local) {
  // Without a local size, the driver chooses one from the range.
  const Extents& group = local == Extents{} ? box.size : local;
  return {group[0], group[1], group[2], launch_class(box.offset, box.size)};
}

}  // namespace

SliceQueue::SliceQueue(const Device& device, Pacer& pacer, const Tuning& tuning, PhaseReporter& phases,
                       Transfers transfers)
    : queues(device),
      heartbeat(phases, transfers, tuning, in_flight_, open_),
      device_(device.handle()),
      is_cpu_(device.info.is_cpu()),
      has_clock_(has_clock(device.handle)),
      tuning_(tuning),
      pacer_(pacer),
      phases_(phases),
      meter_(pacer, phases.counters, phases.kernels) {}

void SliceQueue::open(const SliceOutline& slice) {
  amend(slice);
  is_open_ = true;
  // After a failure the supervisor must know exactly what was running, should it happen again.
  if (slice.careful || (tuning_.after_failure && since(started_) < 5s)) heartbeat.insist();
  heartbeat.slices();
}

void SliceQueue::begin_launch(const Launch& launch, const std::string& kernel, bool is_timed,
                              const std::optional<Scheduler::Command>& needs) {
  needs ? queues.for_command(*needs) : queues.for_launch(launch);
  timing_ = is_timed;
  if (open_.timed.empty() && !is_timed) open_.begins_untimed = true;
  const auto id = phases_.kernels.id_of(kernel);
  phases_.kernels.count_part(id, launch.at, launch.is_cut());
  // The status should name a kernel before its first slice has ended.
  if (is_timed) phases_.tell_of_kernels(false);
  if (is_timed) return open_.timed.push_back({launch, id, queues.is_beside_others()});
  const auto counted = std::ranges::find(open_.untimed, id, &KernelLedger::Untimed::kernel);
  ++(counted == open_.untimed.end() ? open_.untimed.emplace_back(KernelLedger::Untimed{id}) : *counted)
        .launches;
}

void SliceQueue::close(cl::Event end) {
  queues.queue().flush();
  // With several queues, what follows a kernel may wait behind another queue's kernel.
  open_.end = queues.is_forked() && !open_.timed.empty() ? open_.timed.back().events.back() : std::move(end);
  open_.may_pass_others = queues.busy_side_tracks() > 0;
  open_.closed = Clock::now();
  open_.sharing = in_flight_.size() + 1;
  if (!open_.has_only_transfers) window_.add(open_.forecast);
  in_flight_.push_back(std::exchange(open_, {}));
  is_open_ = false;
  if (in_flight_.back().began) wait_until_at_most(0);
}

cl::Event SliceQueue::enqueue(Kernel& kernel, unsigned dimensions, const Box& box, const Extents& local,
                              bool needs_event) {
  const auto shape = shape_of_launch(box, local);
  constexpr std::size_t most_shapes = 1 << 12;
  if (kernel.launched_shapes.size() == most_shapes) kernel.launched_shapes.clear();
  const bool is_new =
      std::exchange(kernel.last_shape, shape) != shape && kernel.launched_shapes.insert(shape).second;
  if (is_new) heartbeat.slices(quiet_deadline * tuning_.patience);
  if (!has_clock_ && !open_.began) open_.began = Clock::now();
  cl::Event event;
  enqueue_box(queues.queue()(), kernel.handle(), dimensions, box, local,
              needs_event || is_new || timing_ ? &event() : nullptr);
  if (is_new) open_.compiling.push_back(event);
  if (timing_) open_.timed.back().events.push_back(event);
  return event;
}

bool SliceQueue::may_be_bypassed(const Kernel& kernel, const Box& box, const Extents& local) const {
  return has_clock_ && !timing_ && kernel.launched_shapes.contains(shape_of_launch(box, local));
}

void SliceQueue::end_launch() {
  open_.last_launch = Clock::now();
  if (std::exchange(timing_, false) && open_.timed.back().events.empty()) open_.timed.pop_back();
}

void SliceQueue::amend(const SliceOutline& slice) {
  open_.extent = slice.extent;
  open_.forecast = slice.forecast;
  open_.has_only_transfers = slice.has_only_transfers;
}

void SliceQueue::use_device(const Device& own, const cl::Device& other) {
  if (is_on(other)) return;
  wait_until_at_most(0);
  queues.move_to(own, other);
  meter_.forget_clock();
  device_ = other();
}

bool SliceQueue::retire_ended() {
  while (!in_flight_.empty() && retire_if_complete()) {
    if (!in_flight_.empty()) heartbeat.slices();
  }
  return in_flight_.empty();
}

void SliceQueue::allow_for_bytes(std::uint64_t bytes) {
  constexpr double slowest_bytes_per_second = 2e8;
  open_.allowance += Seconds(static_cast<double>(bytes) / slowest_bytes_per_second);
}

void SliceQueue::allow_for_build() {
  if (is_open_ && !open_.stalled_since) open_.stalled_since = Clock::now();
  heartbeat.slices(build_deadline * tuning_.patience);
}

bool SliceQueue::must_time_next_launch() const {
  return open_.timed.empty() && open_.untimed.empty() && !in_flight_.empty();
}

bool SliceQueue::retire_if_complete() {
  if (event_status(in_flight_.front().end) != CL_COMPLETE) {
    heartbeat.follow_slices();
    return false;
  }
  const Seconds took = meter_.record(in_flight_.front());
  if (tuning_.watchdog && took >= *tuning_.watchdog * near_limit_share) {
    doubtful_ = true;
    if (!in_flight_.front().extent.minimal) {
      heartbeat.insist();
      heartbeat.slices();
      throw DeviceFailure(fmt::format("a slice took {}, close to the watchdog's limit", time_text(took)),
                          report::Failed::Kind::overrun);
    }
  }
  if (const QueuedSlice& slice = in_flight_.front(); slice.extent.launches == 1 && slice.timed.size() == 1 &&
                                                     pacer_.is_too_long(slice.timed.front().launch, took))
    long_slices_.push_back(slice.extent);
  phases_.tell_of_kernels(false);
  if (!in_flight_.front().has_only_transfers) window_.remove_oldest();
  in_flight_.pop_front();
  ++ended_;
  return true;
}

std::size_t SliceQueue::room() {
  const auto room = window_.prepare(queues.is_forked(), queues.busy_side_tracks());
  queues.spread_over(window_.queues());
  return room;
}

bool SliceQueue::wait_for_room_beside(const SliceOutline& slice) {
  const auto before = ended_;
  if (slice.careful) wait_until_at_most(0);
  for (const auto room = window_.room_beside(slice.forecast); paced_slices() > room;) wait_for_oldest();
  return ended_ > before;
}

void SliceQueue::wait_until_at_most(std::size_t slices, Seconds spin) {
  while (in_flight_.size() > slices) wait_for_oldest(spin);
}

void SliceQueue::wait_for_oldest(Seconds spin) {
  is_cpu_ ? heartbeat.before_blocking() : heartbeat.slices();
  // Only a CPU driver sleeps in its own wait. Other drivers may spin, so their events are polled.
  if (is_cpu_ && in_flight_.front().compiling.empty()) in_flight_.front().end.wait();
  // With more work behind this slice, the device stays busy even if the host wakes late. Otherwise the host
  // must wake soon, as it must where a program may be waiting for its data.
  const bool relaxed = paced_slices() > 1 && !in_flight_.front().has_only_transfers;
  const Seconds predicted = in_flight_.front().forecast.likely;
  for (const auto start = Clock::now(); !retire_if_complete();) {
    const Seconds waited = since(start);
    if (waited > long_compile && heartbeat.awaits_compile()) {
      nap(compile_poll);
    } else if (relaxed) {
      nap(std::min<Seconds>({std::max(predicted / 16, waited / 2), pacer_.target() / 4, 2ms}) + 20us);
    } else if (waited < spin) {
      std::this_thread::yield();
    } else {
      const bool is_due = waited > 0.9 * predicted && waited < 1.2 * predicted;
      nap(std::min<Seconds>(waited / 16, is_due ? due_poll : 1ms));
    }
  }
}

void SliceQueue::wait_for(const Task& task, const std::string& doing) {
  if (!task.valid()) return;
  if (!is_ready(task)) queues.flush();
  std::optional<std::uint64_t> announced_bytes;
  if (!in_flight_.empty()) heartbeat.slices();
  for (const auto start = Clock::now(); !is_ready(task);) {
    retire_ended();
    const std::uint64_t bytes = heartbeat.moved_bytes();
    if (in_flight_.empty() && announced_bytes != bytes) {
      heartbeat.announce(doing);
      announced_bytes = bytes;
    }
    const bool is_long_compile = heartbeat.awaits_compile() && since(start) > long_compile;
    task.wait_for(in_flight_.empty() || is_long_compile ? compile_poll : 2ms);
  }
  task.get();
  if (is_open_) heartbeat.slices();
}

}  // namespace stint
