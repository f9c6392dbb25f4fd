#include "supervisor/session/session.hpp"

#include <atomic>
#include <utility>

#include "shared/base/error.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/registry/run_list.hpp"

namespace stint {

void Session::lock(const RunLayout& run) {
  if (!lock_) lock_ = lock_run(run);
}

bool Session::begin(const RunLayout& run, const std::string& name, const Settings& settings,
                    const std::function<void()>& prepare_folder,
                    const std::function<void()>& before_waiting) {
  catch_stop_signals();
  prepare_folder();
  monitor.status.set(&Status::is_inside_program, place_->is_inside_program());
  monitor.attach(run, name);
  if (is_listed) remember_run(run);
  if (!place_->ask_for(settings.chosen)) {
    monitor.set_queued(true);
    for (std::optional<std::string> told; const auto ahead = place_->try_to_take_turn();) {
      if (!told && before_waiting) before_waiting();
      if (std::exchange(told, ahead) != ahead)
        monitor.notice(fmt::format("Waiting in the queue, behind {}.", *ahead));
      nap(100ms);
      if (monitor.requests.is_stop_asked()) return false;
    }
    monitor.set_queued(false);
  }
  allows_sleep_ = settings.allow_sleep.value_or(false);
  if (!allows_sleep_) awake_ = keep_awake();
  return true;
}

void Session::pause(const RunLayout& run) {
  awake_.reset();
  monitor.halted(RunState::paused,
                 "Paused, and the device is free. Next: stint resume " + command_word(run.root));
}

void Session::go_on() {
  const bool is_stopping = monitor.requests.is_stop_asked();
  if (!is_stopping) monitor.emit({"resumed", "Going on."});
  monitor.status.set_state(RunState::running);
  if (!is_stopping && !allows_sleep_) awake_ = keep_awake();
}

bool work_between_pauses(const AskRequest& request, const std::function<bool()>& is_pause_asked,
                         const std::function<bool(const AskRequest&)>& work,
                         const std::function<void()>& rest) {
  do {
    // The work is stopped for good once it has begun to stop, even if the pause is taken back meanwhile.
    std::atomic<bool> is_pausing = false;
    const bool finished = work([&] {
      if (is_pause_asked()) is_pausing = true;
      const Request asked = request();
      return is_pausing ? Request::stop : asked;
    });
    if (finished || !is_pausing) return finished;
    rest();
  } while (request() != Request::stop);
  return false;
}

}  // namespace stint
