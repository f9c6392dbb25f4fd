#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "shared/format/settings.hpp"
#include "supervisor/registry/queue_place.hpp"
#include "supervisor/report/monitor.hpp"

namespace stint {

// One supervisor's hold on a run of either kind: its lock, its turn at the devices, its pauses, and keeping
// the computer awake. It must outlive the run's workers.
class Session {
  FileLock lock_;  // This goes last, since `stint stop` takes that as the end of the run.

 public:
  // `held` is the run's lock, if the caller has it already.
  Session(bool json, std::optional<Seconds> stop_after, FileLock held = nullptr)
      : lock_(std::move(held)), monitor(json, stop_after) {}

  Monitor monitor;
  bool is_listed = true;  // `list`, `clean` and `resume --all` will know of the run.

  // Call these two before begin(). Join as early as possible, since the turns come in that order.
  void join_queue(const RunLayout& run, bool wait) { place_.emplace(run, wait); }
  void lock(const RunLayout& run);
  // From here on, a stop signal is only a request. This calls `prepare_folder`, shows the run as `name`, and
  // waits for its turn. It returns false if the user asks to stop first. `before_waiting` is called once,
  // unless the turn comes at once.
  bool begin(const RunLayout& run, const std::string& name, const Settings& settings,
             const std::function<void()>& prepare_folder, const std::function<void()>& before_waiting = {});
  // Call the first once every worker has ended, and the second when the pause is no longer asked for.
  void pause(const RunLayout& run);
  void go_on();

 private:
  std::optional<QueuePlace> place_;
  bool allows_sleep_ = false;
  std::shared_ptr<void> awake_;
};

using AskRequest = std::function<Request()>;

// Calls `work` until it has finished or is asked to stop, and returns whether it has finished. A pause
// reaches it as a stop. `rest` then ends the workers, flushes their checkpoints, and returns when the pause
// is over.
bool work_between_pauses(const AskRequest& request, const std::function<bool()>& is_pause_asked,
                         const std::function<bool(const AskRequest&)>& work,
                         const std::function<void()>& rest);

}  // namespace stint
