#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "supervisor/device/device_supervisor.hpp"
#include "supervisor/job/job_file/draft.hpp"
#include "supervisor/job/run/open_run.hpp"
#include "supervisor/session/session.hpp"

namespace stint {

// These flags hold for one `run` or `resume` only, and are not stored.
struct Invocation {
  bool json = false;
  std::optional<Seconds> stop_after;
  bool replay = false;
  bool queue = false;
  bool finish = false;  // `stop --finish` sets this for a run that is not running.
};

// One supervisor's work on a job's run, from choosing the devices to the closing message.
class RunSession : public Session {
 public:
  // Starts a worker at once, so that the driver loads while the caller reads the job.
  RunSession(Settings settings, const Invocation& invocation, FileLock held = nullptr);

  // Returns the first device's supervisor. The first call chooses the devices.
  DeviceSupervisor& lead();
  // Builds the draft's kernels on the first device, and returns the plan that binds their arguments.
  Plan bind(Draft& draft);
  // Throws a bad-input error unless the devices can run the plan.
  void require_fit(const Plan& plan, const Schedule& schedule);

  // Throws a bad-input error if there are several devices, which a run with changes cannot use.
  void require_one_device(const RunLayout& run);

  // Runs the job until it is done or stopped, and tells the user how it went. The run must be locked.
  // `reopen` is called once the newest checkpoint has been found sound.
  ExitCode run(const RunLayout& run, const Plan& plan, const std::function<void()>& reopen = {});
  // Prints the summary of a run that was done already.
  ExitCode report_done(const RunLayout& run, const Plan& plan);

 private:
  // Calls `work` again after each pause, and returns whether it has finished.
  bool work_through_pauses(const RunLayout& run, const std::function<bool(const AskRequest&)>& work,
                           const std::function<void()>& sync);
  bool run_whole(const RunLayout& run, const Plan& plan, const std::function<void()>& reopen);
  // Returns false if another program holds the results for too long.
  bool publish_whole(OpenRun& open, Plan whole);
  bool run_divided(const RunLayout& run, const Plan& plan);
  void announce(const Plan& plan, bool resumed);
  void dismiss_workers(bool in_a_hurry);

  Settings settings_;
  Invocation invocation_;
  std::unique_ptr<WatchedWorker> first_worker_;
  std::vector<std::unique_ptr<DeviceSupervisor>> supervisors_;
  std::optional<Error> stream_fault_;
};

}  // namespace stint
