#pragma once

#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "shared/slicing/scheduler.hpp"
#include "shared/slicing/slice_window.hpp"
#include "worker/opencl/device.hpp"

namespace stint {

// Owns the OpenCL queues that kernels run on. Commands run in the order given, with two exceptions. On some
// devices the slices of one launch take turns on several queues, so that each slice starts while the last
// work-groups of the earlier ones end. And a command that says what it needs runs beside the others.
class CommandQueues {
 public:
  static constexpr unsigned most = SliceWindow::most_queues;

  // The device must outlive the queues.
  explicit CommandQueues(const Device& device);

  // This is called before a mark or a wait is enqueued, since those must follow the commands so far.
  std::function<void()> before_own_command = [] {};

  // Sets how many queues a launch takes turns on from now on, up to `most`.
  void spread_over(unsigned queues) { width_ = queues; }

  // Returns a queue whose next command runs after all earlier work, and before all later work.
  const cl::CommandQueue& ordered();
  // The same, but later commands that say what they need may run before it has ended.
  const cl::CommandQueue& gathered();
  const cl::CommandQueue& for_command(const Scheduler::Command& command);
  const cl::CommandQueue& for_launch(const Launch& launch);

  // These three describe the queue that was handed out last. A side track's queue has no number.
  [[nodiscard]] unsigned number() const { return current_; }
  [[nodiscard]] const cl::CommandQueue& queue() const {
    return track_ == Scheduler::main_track ? queues_.at(current_) : tracks_.at(track_);
  }
  [[nodiscard]] bool is_beside_others() const { return is_beside_others_; }
  [[nodiscard]] bool is_forked() const { return fork_.has_value(); }

  [[nodiscard]] unsigned busy_side_tracks() const { return scheduler_.busy_side_tracks(); }
  // The commands that were given to for_command() have ended, up to this number.
  void note_ended(std::uint64_t number) { scheduler_.end(number); }
  struct UsedTrack {
    cl::CommandQueue queue;
    bool has_only_transfers = true;
  };
  // Returns the tracks that have had a command since the last call. The main one is always among them, and
  // its queue follows all slices of a launch that takes turns.
  std::map<unsigned, UsedTrack> take_used_tracks();
  // Returns the queues that may hold commands which have not been flushed.
  [[nodiscard]] std::vector<cl_command_queue> busy_queues() const;
  void flush() const;

  // Returns an event that completes after all work so far. Its queue has been flushed.
  cl::Event mark();
  // Waits for all work, and goes on with one queue of another device in the same context, or with those of
  // `own`.
  void move_to(const Device& own, const cl::Device& other);

 private:
  struct Fork {
    Cursor launch;
    cl::Event start;  // This completes after all work before the launch.
    unsigned queues_used = 1;
  };

  void join_fork();
  const cl::CommandQueue& queue_of(unsigned track);
  const cl::CommandQueue& take(const Scheduler::Step& step);

  const Device& device_;
  std::vector<cl::CommandQueue> queues_;
  std::map<cl_device_id, std::vector<cl::CommandQueue>> of_device_;
  unsigned width_ = SliceWindow::usual_queues;
  unsigned current_ = 0;
  std::optional<Fork> fork_;

  Scheduler scheduler_;
  std::array<cl::CommandQueue, Scheduler::tracks> tracks_;  // A side track gets its queue at its first use.
  std::map<Scheduler::Place, cl::Event> marks_;
  std::map<unsigned, UsedTrack> used_side_tracks_;
  bool main_has_only_transfers_ = false;
  unsigned track_ = Scheduler::main_track;
  bool is_beside_others_ = false;
};

}  // namespace stint
