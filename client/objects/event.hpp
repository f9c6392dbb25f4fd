#pragma once

#include "client/objects/context.hpp"

namespace stint::client {

class Queue;

// An event is undecided until its commands are in the journal, or until the program sets it if it is a user
// event. From then on it is only a command's number, or an error.
class Event final : public ObjectOf<cl_event, CL_INVALID_EVENT> {
 public:
  // A user event has no queue.
  Event(std::shared_ptr<Context> its_context, std::shared_ptr<Queue> its_queue, cl_command_type its_type,
        bool timed);

  // One of these is called once, with the connection's turn.
  void complete_with(CommandNumber last) { last_ = last; }
  void fail_with(cl_int error) { error_ = error; }

  [[nodiscard]] bool is_decided() const { return has_failed() || last_ != undecided; }
  [[nodiscard]] bool has_failed() const { return error_ != 0; }
  // Both also tell the worker that the program wants to know. The first may take the connection's turn, since
  // the event is complete only once the program's shared memory shows its work.
  [[nodiscard]] cl_int status() const;
  [[nodiscard]] cl_int status_at(CommandNumber finished) const;
  // Returns CL_COMPLETE or an error.
  cl_int wait() const;

  [[nodiscard]] cl_ulong time_of(cl_profiling_info moment) const;

  const std::shared_ptr<Context> context;
  const std::shared_ptr<Queue> queue;
  const cl_command_type type;
  const std::shared_ptr<journal::Timing> timing;  // null without profiling
  // A command that waits for this event follows these. They are used only with the connection's turn.
  journal::Predecessors commands;

 private:
  static constexpr CommandNumber undecided = ~CommandNumber{0};

  mutable std::atomic<CommandNumber> last_ = undecided;
  mutable std::atomic<bool> covers_shared_memory_ = false;
  std::atomic<cl_int> error_ = 0;
  cl_ulong queued_ = 0;
};

}  // namespace stint::client
