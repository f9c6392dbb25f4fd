#pragma once

#include "client/objects/event.hpp"

namespace stint::client {

// Sends the commands of one enqueued call, while it has the connection's turn.
struct Sender {
  Connection& connection;
  std::shared_ptr<journal::Timing> timing;
  // If this is set, the next command follows only these. Each command that is sent takes their place.
  journal::Predecessors* predecessors = nullptr;

  template <typename Command>
  void send(const Command& command, Expectation&& expectation = {}, bool judged = false) const {
    expectation.timing = timing;
    connection.turn.assume_held();
    if (predecessors == nullptr) {
      connection.send(command, std::move(expectation), judged);
    } else {
      *predecessors = {.others = {connection.send(command, std::move(expectation), judged, *predecessors)}};
    }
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

// All of a context's queues feed one journal, whose order satisfies any of them. A queue holds back the
// commands that depend on a user event, and says which earlier commands each one has to follow.
class Queue final : public ObjectOf<cl_command_queue, CL_INVALID_COMMAND_QUEUE>,
                    public std::enable_shared_from_this<Queue> {
 public:
  Queue(std::shared_ptr<Context> its_context, cl_device_id its_device, cl_command_queue_properties its_flags,
        std::vector<cl_queue_properties> its_properties = {});
  ~Queue() override;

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

  [[nodiscard]] bool is_in_order() const { return (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
  [[nodiscard]] Events wait_list_of(const Call& call) const;
  [[nodiscard]] Events held_before(const Call& call) const STINT_REQUIRES(context->connection.turn);
  void send(Connection& connection, cl_command_type type, const Work& work, const Events& waits, Event* event)
      STINT_REQUIRES(connection.turn);

  std::atomic<CommandNumber> last_ = 0;
  journal::Predecessors predecessors_;  // of any next command; used only with the connection's turn
};

// Sets the event's status, and sends the commands that it was holding back.
void decide_user_event(Event& event, cl_int status);

}  // namespace stint::client
