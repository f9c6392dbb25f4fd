#pragma once

#include "client/objects/event.hpp"

namespace stint::client {

// Sends the commands of one enqueued call, while it has the connection's turn.
struct Sender {
  Connection& connection;
  std::shared_ptr<journal::Timing> timing;

  template <typename Command>
  void send(const Command& command, Expectation&& expectation = {}, bool judged = false) const {
    expectation.timing = timing;
    connection.turn.assume_held();
    connection.send(command, std::move(expectation), judged);
  }
};

// It may run long after its call has returned, so it must own the objects that it names.
using Work = std::function<void(const Sender&)>;

enum class Blocking {
  no,
  yes,
  // A blocking write promises only that its memory may be reused, and that earlier commands have finished.
  until_copied,
};

// What every clEnqueue function is given.
struct Call {
  cl_command_type type;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event_out;
  Blocking blocking = Blocking::no;
};

// All of a context's queues feed one journal, whose order satisfies any of them. So a queue only has to hold
// back the commands that depend on a user event, and remember how far it has got.
class Queue final : public ObjectOf<cl_command_queue, CL_INVALID_COMMAND_QUEUE>,
                    public std::enable_shared_from_this<Queue> {
 public:
  Queue(std::shared_ptr<Context> its_context, cl_device_id its_device, cl_command_queue_properties its_flags,
        std::vector<cl_queue_properties> its_properties = {});

  void enqueue(const Call& call, Work work);
  void finish();
  // The program has released its last reference.
  void let_go();

  const std::shared_ptr<Context> context;
  const std::uint32_t device_index;
  const Device& device;
  const cl_command_queue_properties flags;
  const std::vector<cl_queue_properties> properties;

 private:
  friend void decide_user_event(Event& event, cl_int status);
  using Events = std::vector<std::shared_ptr<Event>>;

  [[nodiscard]] Events wait_list_of(const Call& call) const;
  [[nodiscard]] Events held_before(const Call& call) const STINT_REQUIRES(context->connection.turn);
  void send(Connection& connection, const Work& work, const Events& waits, Event* event)
      STINT_REQUIRES(connection.turn);

  std::atomic<CommandNumber> last_ = 0;
};

// Sets the event's status, and sends the commands that it was holding back.
void decide_user_event(Event& event, cl_int status);

}  // namespace stint::client
