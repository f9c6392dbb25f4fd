#include "tests/driver/events.hpp"

#include <cstring>
#include <span>
#include <thread>

#include "shared/base/mutex.hpp"
#include "tests/driver/counted.hpp"
#include "tests/driver/faults.hpp"

namespace stint::driver {
namespace {

struct StandIns {
  Mutex mutex;
  Counted<cl_event, cl_event> launches STINT_GUARDED_BY(mutex);
};

// The watchdog cannot end the real launch, so a wait under it must notice the reset by itself.
cl_int wait_for_events(cl_uint count, const cl_event* events) {
  if (settings().watchdog > Milliseconds::zero() && events != nullptr) {
    for (cl_event event : std::span(events, count)) {
      cl_command_queue queue = nullptr;
      real.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, nullptr);
      if (queue != nullptr) real.clFlush(queue);
      while (!death() && status_of(event) > CL_COMPLETE) std::this_thread::sleep_for(Milliseconds(0.2));
    }
  }
  if (const cl_int verdict = verdict_on_wait(); verdict != CL_SUCCESS) return verdict;
  const cl_int result = real.clWaitForEvents(count, events);
  return result == CL_SUCCESS ? verdict_on_wait() : result;
}

cl_int finish(cl_command_queue queue) {
  cl_event marker = nullptr;
  cl_int result = real.clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker);
  if (result != CL_SUCCESS) return result;
  result = wait_for_events(1, &marker);
  real.clReleaseEvent(marker);
  if (result != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return result;
  return death() ? settings().reset_finish : CL_SUCCESS;
}

cl_int flush(cl_command_queue queue) {
  const cl_int verdict = verdict_on_call();
  return verdict == CL_SUCCESS ? real.clFlush(queue) : verdict;
}

cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void* answer, size_t* size) {
  const cl_int result = real.clGetEventInfo(event, name, room, answer, size);
  if (result != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || answer == nullptr) return result;
  const auto kind = death();
  if (kind == Kind::status || kind == Kind::stall) {
    const cl_int status = kind == Kind::status ? settings().reset_status : CL_SUBMITTED;
    std::memcpy(answer, &status, sizeof status);
  }
  return verdict_on_call();
}

cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void* answer, size_t* size) {
  const auto kind = death();
  if (kind == Kind::error) return verdict_on_call();
  if (kind == Kind::status || kind == Kind::stall) return CL_PROFILING_INFO_NOT_AVAILABLE;
  if (name != CL_PROFILING_COMMAND_END) {
    const Lock lock(the<StandIns>().mutex);
    if (const cl_event* launch = the<StandIns>().launches.find(event)) event = *launch;
  }
  return real.clGetEventProfilingInfo(event, name, room, answer, size);
}

cl_int retain_event(cl_event event) {
  const Lock lock(the<StandIns>().mutex);
  the<StandIns>().launches.retain(event);
  return real.clRetainEvent(event);
}

cl_int release_event(cl_event event) {
  const Lock lock(the<StandIns>().mutex);
  if (const auto launch = the<StandIns>().launches.release(event)) real.clReleaseEvent(*launch);
  return real.clReleaseEvent(event);
}

cl_int enqueue_marker(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  return drop({queue, wait_count, waits, event});
}

cl_int enqueue_barrier(cl_command_queue queue, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  const cl_int verdict = verdict_on_call();
  return verdict == CL_SUCCESS ? real.clEnqueueBarrierWithWaitList(queue, wait_count, waits, event) : verdict;
}

}  // namespace

cl_int drop(const Command& command, cl_bool blocking) {
  if (const cl_int verdict = blocking ? verdict_on_wait() : verdict_on_call(); verdict != CL_SUCCESS) {
    return verdict;
  }
  const cl_int result =
      real.clEnqueueMarkerWithWaitList(command.queue, command.wait_count, command.waits, command.event);
  return result == CL_SUCCESS && blocking ? real.clFinish(command.queue) : result;
}

void stand_in(cl_event marker, cl_event launch) {
  real.clRetainEvent(launch);
  const Lock lock(the<StandIns>().mutex);
  the<StandIns>().launches.add(marker, launch);
}

cl_int status_of(cl_event event) {
  cl_int status = CL_COMPLETE;
  const cl_int result =
      real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return result == CL_SUCCESS ? status : result;
}

void intercept_events(cl_icd_dispatch& table) {
  table.clWaitForEvents = wait_for_events;
  table.clFinish = finish;
  table.clFlush = flush;
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clRetainEvent = retain_event;
  table.clReleaseEvent = release_event;
  table.clEnqueueMarkerWithWaitList = enqueue_marker;
  table.clEnqueueBarrierWithWaitList = enqueue_barrier;
}

}  // namespace stint::driver
