#include "worker/queue/command_queues.hpp"

namespace stint {

CommandQueues::CommandQueues(const Device& device)
    : device_(device), queues_(device.info.overlaps_slices() ? most : 1) {
  for (auto& one : queues_) one = device.new_queue();
  of_device_[device.handle()] = queues_;
}

void CommandQueues::move_to(const Device& own, const cl::Device& other) {
  sleep_until_complete(mark());
  auto& queues = of_device_[other()];
  if (queues.empty()) queues.emplace_back(own.context, other, CL_QUEUE_PROFILING_ENABLE);
  queues_ = queues;
}

void CommandQueues::join_fork() {
  if (fork_ && fork_->queues_used > 1) {
    std::vector<cl::Event> joined(fork_->queues_used - 1);
    for (unsigned number = 1; number < fork_->queues_used; ++number) {
      queues_[number].enqueueMarkerWithWaitList(nullptr, &joined[number - 1]);
      queues_[number].flush();
    }
    queues_[0].enqueueBarrierWithWaitList(&joined);
  }
  fork_.reset();
  current_ = 0;
}

const cl::CommandQueue& CommandQueues::queue_of(unsigned track) {
  if (track == Scheduler::main_track) return queues_[0];
  if (tracks_.at(track)() == nullptr) tracks_.at(track) = device_.new_queue();
  return tracks_.at(track);
}

const cl::CommandQueue& CommandQueues::take(const Scheduler::Step& step) {
  if (fork_ || !step.new_marks.empty() || !step.waits.empty()) before_own_command();
  join_fork();
  for (const auto& [track, place] : step.new_marks)
    queue_of(track).enqueueMarkerWithWaitList(nullptr, &marks_[place]);
  std::vector<cl::Event> awaited;
  for (const auto& [track, place] : step.waits) {
    queue_of(track).flush();
    awaited.push_back(marks_.at(place));
  }
  while (!marks_.empty() && marks_.begin()->first <= scheduler_.settled()) marks_.erase(marks_.begin());
  track_ = step.track;
  is_beside_others_ = step.is_beside_others;
  const cl::CommandQueue& taken = queue_of(track_);
  if (!awaited.empty()) taken.enqueueBarrierWithWaitList(&awaited);
  return taken;
}

const cl::CommandQueue& CommandQueues::ordered() {
  main_has_only_transfers_ = false;
  return take(scheduler_.barrier());
}

const cl::CommandQueue& CommandQueues::gathered() { return take(scheduler_.gather()); }

const cl::CommandQueue& CommandQueues::for_command(const Scheduler::Command& command) {
  const cl::CommandQueue& taken = take(scheduler_.place(command));
  if (track_ == Scheduler::main_track) {
    main_has_only_transfers_ &= command.is_transfer;
    return taken;
  }
  const auto [used, is_new] = used_side_tracks_.try_emplace(track_);
  if (is_new) used->second.queue = taken;
  used->second.has_only_transfers &= command.is_transfer;
  return taken;
}

std::map<unsigned, CommandQueues::UsedTrack> CommandQueues::take_used_tracks() {
  const bool was_forked = is_forked();
  auto used = std::exchange(used_side_tracks_, {});
  used[Scheduler::main_track] = {take({}), std::exchange(main_has_only_transfers_, true) && !was_forked};
  return used;
}

std::vector<cl_command_queue> CommandQueues::busy_queues() const {
  std::vector<cl_command_queue> busy{queues_.at(current_)()};
  if (busy_side_tracks() == 0) return busy;
  for (const auto& side : tracks_) {
    if (side() != nullptr) busy.push_back(side());
  }
  return busy;
}

void CommandQueues::flush() const {
  for (cl_command_queue busy : busy_queues()) check_call(clFlush(busy), "clFlush");
}

const cl::CommandQueue& CommandQueues::for_launch(const Launch& launch) {
  if (queues_.size() == 1 || !launch.is_cut()) return ordered();
  if (!fork_ || fork_->launch.launch != launch.at.launch) {
    auto start = mark();
    fork_ = Fork{launch.at, std::move(start)};
    return queue();
  }
  current_ = (current_ + 1) % width_;
  if (current_ == fork_->queues_used) {
    const std::vector start{fork_->start};
    queue().enqueueBarrierWithWaitList(&start);
    ++fork_->queues_used;
  }
  return queue();
}

cl::Event CommandQueues::mark() {
  cl::Event event;
  ordered().enqueueMarkerWithWaitList(nullptr, &event);
  queue().flush();
  return event;
}

}  // namespace stint
