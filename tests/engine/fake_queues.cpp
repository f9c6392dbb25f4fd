// The fake GPU's command queues and events.
#include <algorithm>
#include <chrono>

#include "shared/base/mutex.hpp"
#include "tests/engine/fake_objects.hpp"

namespace {

std::atomic<cl_ulong> device_clock = 0;
thread_local _cl_event* running_command = nullptr;

}  // namespace

void stint::engine_test::FakeGpu::prolong_command(cl_ulong ns) {
  running_command->duration_ns += ns;
  device_clock.fetch_add(ns, std::memory_order_relaxed);
}

cl_int _cl_event::wait() const {
  while (status > CL_COMPLETE) std::this_thread::sleep_for(std::chrono::microseconds(50));
  return status == CL_COMPLETE ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

cl_event _cl_command_queue::add(stint::engine_test::FakeGpu::Command kind, std::function<void()> work,
                                cl_uint wait_count, const cl_event* waits, cl_event* out,
                                cl_ulong further_ns) {
  const stint::Lock lock(mutex_);
  _cl_event& command = commands_.emplace_back();
  command.kind = kind;
  command.work = std::move(work);
  command.waits.assign(waits, waits + wait_count);
  command.duration_ns += further_ns;
  if (gpu.tells_when_queued) command.queued = device_clock.load(std::memory_order_relaxed);
  changed_.notify_one();
  if (out != nullptr) *out = &command;
  return &command;
}

cl_int _cl_command_queue::finish() {
  stint::Lock lock(mutex_);
  if (commands_.empty()) return CL_SUCCESS;
  const _cl_event& last = commands_.back();
  lock.unlock();
  return last.wait();
}

void _cl_command_queue::stop() {
  {
    const stint::Lock lock(mutex_);
    is_stopped_ = true;
    changed_.notify_one();
  }
  thread_.join();
}

// Returns null once the queue is stopped and has no such command.
_cl_event* _cl_command_queue::await_command(std::size_t number) {
  stint::Lock lock(mutex_);
  while (number == commands_.size() && !is_stopped_) changed_.wait(lock.held());
  return number < commands_.size() ? &commands_[number] : nullptr;
}

void _cl_command_queue::serve() {
  for (std::size_t done = 0; _cl_event* command = await_command(done); ++done) {
    for (cl_event earlier : command->waits) earlier->wait();
    running_command = command;
    command->start = device_clock.fetch_add(command->duration_ns, std::memory_order_relaxed);
    command->status = CL_RUNNING;
    if (!gpu.is_lost()) gpu.before_command(command->kind);
    if (!gpu.is_lost()) std::exchange(command->work, {})();
    command->status = gpu.is_lost() ? CL_OUT_OF_RESOURCES : CL_COMPLETE;
  }
}

namespace stint::engine_test {

// The parameters have plainer names here than in cl.h.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id, cl_command_queue_properties,
                                      cl_int* status) {
  auto& objects = gpu_of(context).objects();
  cl_command_queue queue = objects.add<_cl_command_queue>(gpu_of(context));
  const Lock lock(objects.mutex);
  objects.queues.push_back(queue);
  return made(queue, status);
}

cl_int clFinish(cl_command_queue queue) { return queue->finish(); }

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits,
                                   cl_event* event) {
  queue->add(
      FakeGpu::Command::other, [] {}, count, waits, event);
  return CL_SUCCESS;
}

// A queue runs in order, so a marker holds up later commands as a barrier does.
cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* waits,
                                    cl_event* event) {
  return clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

cl_int clFlush(cl_command_queue) { return CL_SUCCESS; }

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  cl_int status = CL_SUCCESS;
  for (cl_event event : std::span(events, count)) status = std::min(status, event->wait());
  return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info query, size_t room, void* to, size_t* size) {
  if (query != CL_EVENT_COMMAND_EXECUTION_STATUS) return CL_INVALID_VALUE;
  return Answer{room, to, size}.value(event->status.load());
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t room, void* to, size_t* size) {
  if (event->status != CL_COMPLETE) return CL_PROFILING_INFO_NOT_AVAILABLE;
  if (query == CL_PROFILING_COMMAND_QUEUED && event->queued)
    return Answer{room, to, size}.value(*event->queued);
  return Answer{room, to, size}.value(event->start +
                                      (query == CL_PROFILING_COMMAND_END ? event->duration_ns : 0));
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace stint::engine_test
