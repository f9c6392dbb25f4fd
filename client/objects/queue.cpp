#include "client/objects/queue.hpp"

#include <algorithm>

#include "client/objects/sharing/shared_memory.hpp"

namespace stint::client {

struct HeldCommand {
  std::shared_ptr<Event> event;
  std::vector<std::shared_ptr<Event>> waits;  // the program's list: if one fails, so does this
  std::vector<std::shared_ptr<Event>> after;  // held commands that only have to come first
  Work work;
};

namespace {

bool are_decided(const std::vector<std::shared_ptr<Event>>& events) {
  return std::ranges::all_of(events, &Event::is_decided);
}

// Returns whether a call follows all earlier ones in its queue, even if that is out of order.
bool follows_whole_queue(cl_command_type type, std::size_t wait_count) {
  return (type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER) && wait_count == 0;
}

cl_int enqueue_nothing(cl_command_queue queue, const Call& call) {
  return status_of([&] { get<Queue>(queue)->enqueue(call, [](const Sender&) {}); });
}

// A driver may take a flag that it does not advertise, as AMD's does, and may then leave it out.
cl_command_queue_properties granted_flags(Context& context, std::uint32_t device,
                                          cl_command_queue_properties flags) {
  constexpr cl_bitfield on_host = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;
  require((flags & ~(on_host | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)) == 0, CL_INVALID_VALUE);
  require((flags & ~on_host) == 0, CL_INVALID_QUEUE_PROPERTIES);
  if ((flags & ~context.devices[device]->answers.value<cl_bitfield>(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES)) == 0)
    return flags;
  return flags &
         journal::decode<cl_bitfield>(context.questions.ask(journal::AskAboutQueue{device, flags}).bytes);
}

// A hint changes no result, so it is checked and then left unused.
void check_queue_hint(const Device& device, cl_queue_properties name, cl_queue_properties value) {
  require(name != CL_QUEUE_SIZE, CL_INVALID_QUEUE_PROPERTIES);
  require(name == CL_QUEUE_PRIORITY_KHR || name == CL_QUEUE_THROTTLE_KHR, CL_INVALID_VALUE);
  const auto* extension = name == CL_QUEUE_PRIORITY_KHR ? "cl_khr_priority_hints" : "cl_khr_throttle_hints";
  require(
      device.has_extension(extension) || device.platform.answers.has_word(CL_PLATFORM_EXTENSIONS, extension),
      CL_INVALID_VALUE);
  // Both hints have the same three levels.
  require(value == CL_QUEUE_PRIORITY_HIGH_KHR || value == CL_QUEUE_PRIORITY_MED_KHR ||
              value == CL_QUEUE_PRIORITY_LOW_KHR,
          CL_INVALID_VALUE);
}

}  // namespace

Queue::Queue(std::shared_ptr<Context> its_context, cl_device_id its_device,
             cl_command_queue_properties its_flags, std::vector<cl_queue_properties> its_properties)
    : context(std::move(its_context)),
      device_index(context->index_of(its_device)),
      device(*context->devices[device_index]),
      flags(granted_flags(*context, device_index, its_flags)),
      properties(std::move(its_properties)) {
  ++context->queue_count;
}

Queue::~Queue() { --context->queue_count; }

Queue::Events Queue::wait_list_of(const Call& call) const {
  require((call.wait_count == 0) == (call.wait_list == nullptr), CL_INVALID_EVENT_WAIT_LIST);
  Events events;
  for (cl_event handle : std::span(call.wait_list, call.wait_count)) {
    events.push_back(get<Event>(handle, CL_INVALID_EVENT_WAIT_LIST));
    require(events.back()->context == context, CL_INVALID_CONTEXT);
  }
  return events;
}

// An out-of-order queue must really let commands pass: the program may wait for one before it sets a user
// event.
Queue::Events Queue::held_before(const Call& call) const {
  const bool in_order = is_in_order();
  const bool follows_all = follows_whole_queue(call.type, call.wait_count);
  Events events;
  for (auto held = context->held.end(); held != context->held.begin();) {
    const auto& event = (*--held)->event;
    if (event->queue.get() != this) continue;
    if (in_order || follows_all || event->type == CL_COMMAND_BARRIER) events.push_back(event);
    if (in_order) break;
  }
  return events;
}

void Queue::send(Connection& connection, cl_command_type type, const Work& work, const Events& waits,
                 Event* event) {
  if (std::ranges::any_of(waits, &Event::has_failed)) {
    if (event != nullptr) event->fail_with(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    return;
  }
  // The program may rely on all that it has heard of.
  journal::Predecessors predecessors = predecessors_;
  predecessors.add_all_until(connection.transport().finished());
  if (!is_in_order() && follows_whole_queue(type, waits.size())) predecessors.add_all_until(last_);
  for (const auto& awaited : waits) predecessors.add(awaited->commands);
  // A context with one order spares its worker the scheduling.
  const bool has_one_order = is_in_order() && context->queue_count == 1;
  const Sender sender{connection, event != nullptr ? event->timing : nullptr,
                      has_one_order ? nullptr : &predecessors};
  const auto before = connection.transport().last_sent();
  work(sender);
  if (sender.timing && connection.transport().last_sent() == before) sender.send(journal::Marker{});
  last_ = connection.transport().last_sent();
  if (is_in_order() || type == CL_COMMAND_BARRIER) predecessors_ = predecessors;
  if (event == nullptr) return;
  event->commands = predecessors;
  event->complete_with(last_);
}

void Queue::enqueue(const Call& call, Work work) {
  auto& connection = context->connection;
  auto waits = wait_list_of(call);
  require(!connection.has_failed(), CL_OUT_OF_RESOURCES);
  bool blocks = call.blocking == Blocking::yes ||
                (call.blocking == Blocking::until_copied &&
                 (call.event_out != nullptr || !waits.empty() || context->shared_memory().is_in_use() ||
                  last_ > connection.transport().receive()));
  std::shared_ptr<Event> event;
  {
    const Lock turn(context->connection.turn);
    auto after = held_before(call);
    const bool is_held = !after.empty() || !are_decided(waits);
    blocks |= is_held && call.blocking != Blocking::no;
    if (is_held || blocks || call.event_out != nullptr) {
      const bool timed = call.event_out != nullptr && (flags & CL_QUEUE_PROFILING_ENABLE) != 0;
      event = std::make_shared<Event>(context, shared_from_this(), call.type, timed);
    }
    if (is_held) {
      context->held.push_back(std::make_shared<HeldCommand>(
          HeldCommand{event, std::move(waits), std::move(after), std::move(work)}));
    } else {
      send(context->connection, call.type, work, waits, event.get());
    }
  }
  if (blocks) {
    const cl_int status = event->wait();
    require(status == CL_COMPLETE, status);
  } else if (connection.transport().needs_receiving(0)) {
    context->serve_in_background();
  }
  if (call.event_out != nullptr) *call.event_out = client::hand_out(event);
}

void Queue::finish() {
  auto& connection = context->connection;
  Lock turn(context->connection.turn);
  const auto held = held_before({.type = CL_COMMAND_MARKER});
  turn.unlock();
  if (!held.empty()) connection.wait_until([&] { return are_decided(held); });
  connection.wait_for(context->shared_memory().before_waiting_for(last_));
  require(!connection.has_failed(), CL_OUT_OF_RESOURCES);
}

// The program may look at its shared memory once the commands are done, and has no queue left to wait with.
void Queue::let_go() {
  auto& shared = context->shared_memory();
  if (shared.is_in_use()) context->connection.wait_for(shared.before_waiting_for(last_));
}

void decide_user_event(Event& event, cl_int status) {
  auto& context = *event.context;
  std::list<std::shared_ptr<HeldCommand>> dropped_after_the_turn;
  Lock turn(context.connection.turn);
  require(!event.is_decided(), CL_INVALID_OPERATION);
  if (status == CL_COMPLETE) {
    event.complete_with(0);
  } else {
    event.fail_with(status);
  }
  // A command can wait only for earlier ones, so one pass finds all that are free.
  for (auto next = context.held.begin(); next != context.held.end();) {
    const auto place = next++;
    const HeldCommand& held = **place;
    if (!are_decided(held.waits) || !are_decided(held.after)) continue;
    try {
      held.event->queue->send(context.connection, held.event->type, held.work, held.waits, held.event.get());
    } catch (...) {
      held.event->fail_with(current_error());
    }
    dropped_after_the_turn.splice(dropped_after_the_turn.end(), context.held, place);
  }
  turn.unlock();
  context.connection.wake();
  context.serve_in_background();
}

}  // namespace stint::client

using namespace stint::client;

cl_command_queue CL_API_CALL clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                                const cl_queue_properties* properties,
                                                                cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto owner = get<Context>(context);
    const auto& target = *owner->devices[owner->index_of(device)];
    auto copied = copy_properties(properties, CL_INVALID_VALUE);
    cl_command_queue_properties flags = 0;
    for (std::size_t i = 0; i + 1 < copied.size(); i += 2) {
      if (copied[i] == CL_QUEUE_PROPERTIES) {
        flags = copied[i + 1];
      } else {
        check_queue_hint(target, copied[i], copied[i + 1]);
      }
    }
    return hand_out(std::make_shared<Queue>(owner, device, flags, std::move(copied)));
  });
}

cl_command_queue CL_API_CALL clCreateCommandQueue(cl_context context, cl_device_id device,
                                                  cl_command_queue_properties properties,
                                                  cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    return hand_out(std::make_shared<Queue>(get<Context>(context), device, properties));
  });
}

cl_int CL_API_CALL clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name,
                                         size_t param_value_size, void* param_value,
                                         size_t* param_value_size_ret) {
  return status_for<Queue>(command_queue, [&](Queue& self) {
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_QUEUE_CONTEXT: return info.value<cl_context>(self.context->handle());
      case CL_QUEUE_DEVICE: return info.value<cl_device_id>(self.device.handle());
      case CL_QUEUE_REFERENCE_COUNT: return info.value<cl_uint>(self.references());
      case CL_QUEUE_PROPERTIES: return info.value<cl_command_queue_properties>(self.flags);
      case CL_QUEUE_PROPERTIES_ARRAY: return info.list(self.properties);
      case CL_QUEUE_DEVICE_DEFAULT: return info.value<cl_command_queue>(nullptr);
      case CL_QUEUE_SIZE: throw CallError{CL_INVALID_COMMAND_QUEUE};
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}

// The worker starts every command without being told.
cl_int CL_API_CALL clFlush(cl_command_queue command_queue) {
  return status_for<Queue>(command_queue, [](Queue& self) {
    require(!self.context->connection.has_failed(), CL_OUT_OF_RESOURCES);
    self.context->shared_memory().flush();
  });
}

cl_int CL_API_CALL clFinish(cl_command_queue command_queue) {
  return status_of([&] { get<Queue>(command_queue)->finish(); });
}

cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue command_queue,
                                               cl_uint num_events_in_wait_list,
                                               const cl_event* event_wait_list, cl_event* event) {
  return enqueue_nothing(command_queue, {CL_COMMAND_MARKER, num_events_in_wait_list, event_wait_list, event});
}

cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue command_queue,
                                                cl_uint num_events_in_wait_list,
                                                const cl_event* event_wait_list, cl_event* event) {
  return enqueue_nothing(command_queue,
                         {CL_COMMAND_BARRIER, num_events_in_wait_list, event_wait_list, event});
}

cl_int CL_API_CALL clEnqueueMarker(cl_command_queue command_queue, cl_event* event) {
  if (event == nullptr && find<Queue>(command_queue)) return CL_INVALID_VALUE;
  return clEnqueueMarkerWithWaitList(command_queue, 0, nullptr, event);
}

cl_int CL_API_CALL clEnqueueBarrier(cl_command_queue command_queue) {
  return clEnqueueBarrierWithWaitList(command_queue, 0, nullptr, nullptr);
}

cl_int CL_API_CALL clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events,
                                          const cl_event* event_list) {
  if ((num_events == 0 || event_list == nullptr) && find<Queue>(command_queue)) return CL_INVALID_VALUE;
  const cl_int status = clEnqueueBarrierWithWaitList(command_queue, num_events, event_list, nullptr);
  return status == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : status;
}
