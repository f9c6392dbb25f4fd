#pragma once

#include <deque>
#include <vector>

#include "shared/slicing/slice_outline.hpp"
#include "worker/kernel/module.hpp"
#include "worker/queue/command_queues.hpp"
#include "worker/queue/heartbeat.hpp"
#include "worker/queue/slice_meter.hpp"

namespace stint {

// Tracks the slices that are on the device. The main thread does all its waiting for the device here. It
// sleeps while it waits, under a deadline that the supervisor has been told. Only the main thread may call
// the queue, and the pacer, tuning, phases and transfers must outlive it.
class SliceQueue {
  QueuedSlice open_;
  std::deque<QueuedSlice> in_flight_;

 public:
  SliceQueue(const Device& device, Pacer& pacer, const Tuning& tuning, PhaseReporter& phases,
             Transfers transfers);

  static constexpr Seconds usual_spin = 300us;

  CommandQueues queues;
  Heartbeat heartbeat;

  // Between open() and close() the caller enqueues the slice's commands. `end` completes after all of them.
  void open(const SliceOutline& slice);
  // For a source that learns only while it enqueues what the open slice holds.
  void amend(const SliceOutline& slice);
  // The kernels that are enqueued between these two belong to the launch. The pacer learns from the timed
  // ones. With `needs`, it may run beside other commands.
  void begin_launch(const Launch& launch, const std::string& kernel, bool is_timed,
                    const std::optional<Scheduler::Command>& needs = {});
  void end_launch();
  void close(cl::Event end);

  // Enqueues a kernel on the current queue. The methods in this group may also be called between slices.
  // With a `local` of zeros the driver chooses. Without `needs_event` the result may be null, since an event
  // can cost more than the launch itself.
  cl::Event enqueue(Kernel& kernel, unsigned dimensions, const Box& box, const Extents& local,
                    bool needs_event = false);
  // Returns whether the caller may enqueue this piece of the open launch itself, since nothing is to be
  // learnt from it.
  [[nodiscard]] bool may_be_bypassed(const Kernel& kernel, const Box& box, const Extents& local) const;
  // Extends the next deadline to cover a copy or fill of this size.
  void allow_for_bytes(std::uint64_t bytes);
  void allow_for_build();
  // Between slices: goes on with another device of the context, once all earlier work has ended.
  void use_device(const Device& own, const cl::Device& other);
  [[nodiscard]] bool is_on(const cl::Device& device) const { return device_ == device(); }
  void keep_alive(std::vector<std::byte> memory) { open_.memory.push_back(std::move(memory)); }

  // Call this once before planning one more slice, and then wait until paced_slices() is at most its result.
  std::size_t room();
  // A slice that has only transfers needs no room, and does not count here.
  [[nodiscard]] std::size_t paced_slices() const { return window_.size(); }
  // Returns true if it had to wait. The slice was then sized from old times, and must be planned again.
  bool wait_for_room_beside(const SliceOutline& slice);
  // The last slice is watched without sleeping for the time of `spin`.
  void wait_until_at_most(std::size_t slices, Seconds spin = usual_spin);
  void wait_for_oldest(Seconds spin = usual_spin);
  // Never waits. Returns whether every slice has ended.
  bool retire_ended();
  // Waits for the task, and rethrows what it threw.
  void wait_for(const Task& task, const std::string& doing);

  // Returns whether nothing else would tell when the open slice begins on the device.
  [[nodiscard]] bool must_time_next_launch() const;
  [[nodiscard]] std::uint64_t closed() const { return ended_ + in_flight_.size(); }
  [[nodiscard]] std::size_t in_flight() const { return in_flight_.size(); }
  [[nodiscard]] std::uint64_t ended() const { return ended_; }
  // Returns whether a slice that could not be smaller came near the watchdog's limit.
  [[nodiscard]] bool doubtful() const { return doubtful_; }
  // Returns the slices since the last call whose work-items were too long, by Pacer::is_too_long.
  std::vector<InFlight> take_long_slices() { return std::exchange(long_slices_, {}); }

 private:
  bool retire_if_complete();

  cl_device_id device_;
  bool is_cpu_;
  bool has_clock_;
  const Tuning& tuning_;
  Pacer& pacer_;
  PhaseReporter& phases_;
  SliceMeter meter_;
  SliceWindow window_{pacer_};

  bool is_open_ = false;
  bool timing_ = false;

  std::uint64_t ended_ = 0;
  bool doubtful_ = false;
  std::vector<InFlight> long_slices_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace stint
