#include "supervisor/report/monitor.hpp"

#include "supervisor/report/json_output.hpp"

namespace stint {

void Monitor::attach(const RunLayout& run, const std::string& name) {
  const Lock lock(mutex_);
  requests.attach(run);
  log_.emplace(run.events());
  status.attach(run.status(), name);
}

void Monitor::leave_terminal_to_program(bool quiet) {
  const Lock lock(mutex_);
  terminal_.share(quiet);
}

void Monitor::set_queued(bool queued) {
  const Lock lock(mutex_);
  requests.set_queued(queued);
  terminal_.restart_clock();
  status.set_state(queued ? RunState::queued : RunState::running);
}

Patience Monitor::patience() {
  return {[this](const std::string& line) { notice(line); }, [this] { return requests.is_stop_asked(); }};
}

void Monitor::moved(const Position& position, bool rate_begins_anew) {
  const Lock lock(mutex_);
  if (const auto written = status.moved(position, rate_begins_anew)) terminal_.show_progress(*written);
}

void Monitor::emit(Event event, bool is_urgent) {
  const Lock lock(mutex_);
  event.time = wall_time();
  const auto line = to_json_line(event);
  if (log_) log_->append(line, event.is_routine());
  terminal_.show(event, line, is_urgent);
}

void Monitor::failure(const std::string& message) {
  emit({"failure", message}, true);
  status.set(&Status::last_failure, message);
  status.publish();
}

void Monitor::halted(RunState state, const std::string& message) {
  Lock lock(mutex_);
  terminal_.clear_progress();
  lock.unlock();
  emit({to_text(state), message});
  status.set(&Status::stopped_by_system, state == RunState::stopped && requests.is_stopped_by_system());
  status.set_state(state);
}

}  // namespace stint
