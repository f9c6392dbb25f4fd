#include "client/objects/event.hpp"

#include "client/objects/queue.hpp"
#include "client/objects/sharing/shared_memory.hpp"

namespace stint::client {

Event::Event(std::shared_ptr<Context> its_context, std::shared_ptr<Queue> its_queue, cl_command_type its_type,
             bool timed)
    : context(std::move(its_context)),
      queue(std::move(its_queue)),
      type(its_type),
      timing(timed ? std::make_shared<journal::Timing>() : nullptr),
      queued_(timed ? journal::timing_now() : 0) {}

cl_int Event::status() const {
  const CommandNumber last = last_;
  if (last != undecided && !covers_shared_memory_) {
    const cl_int asked = status_of([&] { last_ = context->shared_memory().before_waiting_for(last); });
    if (asked != CL_SUCCESS) return asked;
    covers_shared_memory_ = true;
  }
  const cl_int reached = status_at(context->connection.transport().receive());
  // Another thread may have decided the event meanwhile.
  return reached == CL_COMPLETE && last == undecided ? status() : reached;
}

cl_int Event::status_at(CommandNumber finished) const {
  const CommandNumber last = last_;
  if (has_failed()) return error_;
  if (last <= finished) return CL_COMPLETE;
  if (context->connection.has_failed()) return CL_OUT_OF_RESOURCES;
  if (last == undecided) return queue ? CL_QUEUED : CL_SUBMITTED;
  context->connection.transport().hurry(last);
  return CL_SUBMITTED;
}

cl_int Event::wait() const {
  cl_int reached = CL_QUEUED;
  context->connection.wait_until([&] { return (reached = status()) <= CL_COMPLETE; });
  return reached;
}

cl_ulong Event::time_of(cl_profiling_info moment) const {
  require(moment >= CL_PROFILING_COMMAND_QUEUED && moment <= CL_PROFILING_COMMAND_COMPLETE, CL_INVALID_VALUE);
  require(timing && status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE);
  if (moment == CL_PROFILING_COMMAND_QUEUED || moment == CL_PROFILING_COMMAND_SUBMIT) return queued_;
  const cl_ulong start = std::max<cl_ulong>(timing->start, queued_);
  return moment == CL_PROFILING_COMMAND_START ? start : start + timing->duration;
}

}  // namespace stint::client

using namespace stint::client;

cl_event CL_API_CALL clCreateUserEvent(cl_context context, cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    return hand_out(std::make_shared<Event>(get<Context>(context), nullptr, CL_COMMAND_USER, false));
  });
}

cl_int CL_API_CALL clSetUserEventStatus(cl_event event, cl_int execution_status) {
  return status_for<Event>(event, [&](Event& self) {
    require(self.type == CL_COMMAND_USER, CL_INVALID_EVENT);
    require(execution_status <= CL_COMPLETE, CL_INVALID_VALUE);
    decide_user_event(self, execution_status);
  });
}

cl_int CL_API_CALL clWaitForEvents(cl_uint num_events, const cl_event* event_list) {
  return status_of([&] {
    require(num_events > 0 && event_list != nullptr, CL_INVALID_VALUE);
    std::vector<std::shared_ptr<Event>> events;
    for (cl_event handle : std::span(event_list, num_events)) {
      events.push_back(get<Event>(handle));
      require(events.back()->context == events.front()->context, CL_INVALID_CONTEXT);
    }
    bool succeeded = true;
    for (const auto& event : events) succeeded &= event->wait() == CL_COMPLETE;
    require(succeeded, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  });
}

cl_int CL_API_CALL clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                                  void* param_value, size_t* param_value_size_ret) {
  return status_for<Event>(event, [&](Event& self) {
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_EVENT_COMMAND_QUEUE:
        return info.value<cl_command_queue>(self.queue ? self.queue->handle() : nullptr);
      case CL_EVENT_CONTEXT: return info.value<cl_context>(self.context->handle());
      case CL_EVENT_COMMAND_TYPE: return info.value<cl_command_type>(self.type);
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return info.value<cl_int>(self.status());
      case CL_EVENT_REFERENCE_COUNT: return info.value<cl_uint>(self.references());
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}

cl_int CL_API_CALL clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                                      void(CL_CALLBACK* pfn_notify)(cl_event, cl_int, void*),
                                      void* user_data) {
  return status_of([&] {
    const auto self = get<Event>(event);
    require(pfn_notify != nullptr && command_exec_callback_type >= CL_COMPLETE &&
                command_exec_callback_type <= CL_SUBMITTED,
            CL_INVALID_VALUE);
    self->context->add_callback({self, command_exec_callback_type, pfn_notify, user_data});
  });
}

cl_int CL_API_CALL clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                                           size_t param_value_size, void* param_value,
                                           size_t* param_value_size_ret) {
  return status_of([&] {
    Info{param_value_size, param_value, param_value_size_ret}.value<cl_ulong>(
        get<Event>(event)->time_of(param_name));
  });
}
