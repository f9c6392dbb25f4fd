#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "supervisor/device/checkpoint_interval.hpp"
#include "supervisor/device/failure_policy.hpp"
#include "supervisor/device/recheck.hpp"
#include "supervisor/device/workers/spare_worker.hpp"

namespace stint {

// This is thrown to end a wait when the user has asked for a stop and the worker holds nothing worth saving.
struct Interrupted : std::exception {};

// Keeps one device at work. It starts workers, commits their checkpoints, and replaces them when they fail.
// One thread uses it at a time.
class DeviceSupervisor {
 public:
  struct Hooks {
    std::function<Request()> request;          // If this is set, it replaces RunEvents::request.
    std::function<void(const Cursor&)> moved;  // This is told the worker's cursor many times a second.
    // A spare worker starts once an attempt has lasted this long, so that short work never pays for one.
    Seconds spare_after = SpareWorker::usual_delay;
  };
  enum class Outcome { finished, stopped };

  // The events must outlive the supervisor. `first` is a worker that is running already, if there is one.
  DeviceSupervisor(DeviceKey key, DeviceInfo device, const Settings& settings, RunEvents& events,
                   StartWorker start_worker, std::unique_ptr<WatchedWorker> first = nullptr);

  [[nodiscard]] const DeviceInfo& device() const { return device_; }
  [[nodiscard]] const Watchdog& watchdog() const { return failures_.watchdog(); }

  // Checks Stint's own kernels on the device's driver, even if they have passed there before. The other
  // methods do that by themselves on a driver that Stint has not met. A failure is an Error with exit
  // code 70.
  void check_driver();
  // Builds the kernels. The worker that describes them goes on to run them.
  std::vector<KernelInfo> describe(const ProgramSource& program);
  // Runs the work until it is finished or asked to stop. Giving up is an Error with exit code 4. The caller
  // must flush the newest checkpoint afterwards.
  Outcome drive(SupervisedWork& work, const Hooks& hooks);
  // Ends the worker, and waits for that unless `in_a_hurry`.
  void dismiss(bool in_a_hurry = false);
  // After drive() has finished, this hands the worker over for other work.
  std::unique_ptr<WatchedWorker> release_worker();

  // The remaining methods are the parts of drive(), which `stint check` calls one by one. They let
  // WorkerFailure and Interrupted through.
  // next_attempt() returns the order for an attempt that starts at the newest checkpoint and ends by `until`.
  [[nodiscard]] order::Start next_attempt(SupervisedWork& work, const std::optional<Cursor>& until = {});
  void start_attempt(SupervisedWork& work, const order::Start& start);
  report::Saved next_checkpoint(SupervisedWork& work, const order::Lend& lend);

 private:
  report::Saved run_attempt(SupervisedWork& work);
  report::Saved confirm(SupervisedWork& work, const report::Saved& first);
  void commit(SupervisedWork& work, const report::Saved& saved);

  // In these methods, `work` is null while the program is first built.
  void connect(const ProgramSource& program, SupervisedWork* work);
  void connect_worker(const ProgramSource& program, SupervisedWork* work);
  // Returns the device's number in a worker that lists it.
  std::size_t await_device(SupervisedWork* work);
  void check_driver_of(std::size_t number, SupervisedWork* work);
  void recover(const WorkerFailure& failure, SupervisedWork* work);
  void retire_worker(SupervisedWork* work);
  void pause(Seconds time, SupervisedWork* work);
  void attend(SupervisedWork* work);
  void hear_worker();
  // `is_told` is as for RunEvents::count_kernels.
  void count_work(bool is_told = false);
  void wait_out_reset_limit(SupervisedWork* work);

  void steer(SupervisedWork& work, const SupervisedWork::Steering& steering);
  void distrust_worker_after_sleep();

  DeviceKey key_;
  DeviceInfo device_;
  Seconds slice_;
  std::vector<std::string> suspended_;
  std::vector<LongKernel> long_kernels_;
  std::vector<std::uint64_t> crashed_builds_;
  RunEvents& events_;
  StartWorker start_worker_;
  FailurePolicy failures_;
  RecheckPolicy recheck_;
  CheckpointInterval interval_;
  Seconds shown_interval_{};
  Hooks hooks_;
  std::set<std::string> notices_;  // Each worker repeats them, and the user is told once.

  std::unique_ptr<WatchedWorker> worker_;
  SpareWorker spare_;
  bool was_spare_ = false;                          // The worker loaded its driver before the last one ended.
  std::optional<std::vector<KernelInfo>> kernels_;  // This is set once the worker has built them.
  ProgramSource program_;                           // The kernels are from this.
  std::uint64_t memory_bytes_ = 0;  // The latest attempt takes this much of the device's memory.

  struct RunningAttempt {
    bool is_repeat = false;
    Request halted = Request::none;
    std::optional<std::string> news;  // The worker was last sent this news.
    Clock::time_point began = Clock::now();
    Clock::time_point limit_checked = began;
    bool has_asked_for_spare = false;
  };
  std::optional<RunningAttempt> attempt_;
};

}  // namespace stint
