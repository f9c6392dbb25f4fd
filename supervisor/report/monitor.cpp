#include "supervisor/report/monitor.hpp"

#include "supervisor/report/json_output.hpp"
#include "supervisor/report/kernel_table.hpp"

namespace stint {

void Monitor::attach(const RunLayout& run, const std::string& name) {
  const Lock lock(mutex_);
  requests.attach(run);
  log_.emplace(run.events());
  status.attach(run.status(), name);
}

void Monitor::leave_terminal_to_program(Loudness loudness) {
  const Lock lock(mutex_);
  terminal_.share(loudness);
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

void Monitor::count_kernels(const std::vector<KernelRecord>& more, std::optional<Seconds> watchdog,
                            bool is_told) {
  const auto watchdog_s = watchdog ? std::optional(watchdog->count()) : std::nullopt;
  for (const auto& record : more) {
    const KernelRecord kernel = status.count_kernel(record, watchdog_s);
    if (!came_near_limit(record, watchdog_s)) continue;
    Lock lock(mutex_);
    const bool is_news = slow_kernels_.insert(kernel.name).second;
    lock.unlock();
    if (!is_news || is_told) continue;
    warning(fmt::format(
        "A slice of kernel '{}' took {}, and the watchdog's limit is {}. A longer one may reset the "
        "driver.{}",
        record.name, time_text(Seconds(record.longest_slice_s)), time_text(*watchdog),
        kernel.treatment == Treatment::unprotected ? "\nStint cannot cut it, because " + kernel.reason + '.'
                                                   : ""));
  }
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
  if (const Status now = status.current(); state != RunState::paused && had_kernel_trouble(now))
    terminal_.show_kernels(kernel_table(now));
  lock.unlock();
  emit({to_text(state), message});
  status.set(&Status::stopped_by_system, state == RunState::stopped && requests.is_stopped_by_system());
  status.set_state(state);
}

}  // namespace stint
