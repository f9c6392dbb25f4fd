#pragma once

#include <exception>
#include <functional>
#include <future>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "shared/base/error.hpp"
#include "supervisor/device/workers/compile_watch.hpp"
#include "supervisor/device/workers/worker_channel.hpp"

namespace stint {

// This is thrown when a worker is of no more use and a new one may do better.
struct WorkerFailure : std::runtime_error {
  enum class Kind {
    error,
    overrun,
    hang,
    out_of_memory,
    doubted,  // The device did not fail, but the worker's results cannot be trusted.
    trial_over,
  };

  WorkerFailure(Kind how, const std::string& message, report::Phase during = {}, Seconds after = {})
      : std::runtime_error(message), kind(how), phase(std::move(during)), silence(after) {}

  Kind kind;
  report::Phase phase;  // The worker announced this phase last.
  Seconds silence;      // This much time has passed since that announcement.
  bool looks_like_reset = false;
  Seconds lost{};  // The device had worked this long since the last checkpoint.
};

// This is thrown for a mistake that a worker has found, such as a kernel that does not build.
struct WorkerError : Error {
  using Error::Error;
};

// Owns the channel to one worker, and holds the worker to the deadlines that it announces. One thread uses it
// at a time.
class WatchedWorker {
 public:
  // Every wait calls this many times a second. It may throw to end the wait.
  using Attend = std::function<void()>;

  explicit WatchedWorker(std::unique_ptr<WorkerChannel> channel);

  // Each wait throws WorkerFailure, or the WorkerError that the worker reports.
  const std::vector<DeviceInfo>& devices(const Attend& attend) { return listing(attend).devices; }
  const report::Devices& listing(const Attend& attend);
  void check_driver(std::size_t device, const Attend& attend);
  // The same order again finds the kernels built.
  std::vector<KernelInfo> build(const order::Build& order, double patience, const Attend& attend);
  void start_attempt(const order::Start& order);
  report::Saved await_checkpoint(const Attend& attend);
  // Takes the worker's reports and holds it to its deadlines, until the task has ended. A worker that fails
  // meanwhile is killed at once. This then returns early, and the next wait throws the failure. It
  // calls `hear` after each notice or long kernel, since those would be lost with a worker that fails.
  void watch_during(const std::future<void>& task, const Attend& hear);
  void send(Order order) { channel_->send(std::move(order)); }

  [[nodiscard]] int id() const { return channel_->id(); }
  [[nodiscard]] std::uint64_t attempts() const { return attempts_; }
  [[nodiscard]] const report::Phase& phase() const { return phase_; }
  [[nodiscard]] Seconds silence() const { return silence_; }
  // Returns whether the worker has started a slice in this attempt.
  [[nodiscard]] bool has_sliced() const { return has_sliced_; }
  // Returns true once in a worker's life, when a compile has taken long enough to tell the user.
  bool has_begun_a_long_compile();
  // Returns what the worker has done since the last call.
  Counters take_counters();
  std::vector<std::string> take_notices() { return std::exchange(notices_, {}); }
  std::vector<KernelRecord> take_kernel_news() { return std::exchange(kernel_news_, {}); }
  std::vector<LongKernel> take_long_kernels() { return std::exchange(long_kernels_, {}); }

  // Says how the worker ended, or nothing while it lives.
  std::optional<std::string> ending() { return channel_->ending(0s); }
  void kill() { channel_->kill(); }
  // Kills the worker. Returns false if it has not died after a while, in which case it may still write to the
  // slot that it was lent.
  bool end();

 private:
  template <typename Wanted>
  Wanted await(const Attend& attend);
  // Counts the wait as silence, and throws if the worker has gone or missed its deadline.
  std::optional<Report> next_report(Clock::time_point waiting_since, Seconds timeout);
  void take_in(Report report, const Attend& attend);
  void expect(report::Phase phase);
  [[noreturn]] void throw_failure(WorkerFailure::Kind kind, const std::string& message,
                                  bool looks_like_reset = false) const;

  std::unique_ptr<WorkerChannel> channel_;
  report::Phase phase_;
  Seconds silence_{};
  CompileWatch compile_;  // This watches the current phase only.
  std::exception_ptr earlier_failure_;
  bool told_of_compile_ = false;
  bool has_sliced_ = false;
  std::optional<report::Devices> listing_;
  std::optional<order::Build> built_;
  std::vector<KernelInfo> kernels_;
  std::uint64_t attempts_ = 0;
  std::vector<LongKernel> long_kernels_;
  Counters counters_;
  Counters taken_;
  double saved_kernel_s_ = 0;
  std::vector<KernelRecord> kernel_news_;
  std::vector<std::string> notices_;
};

// Lists the devices with a command's first worker. Any failure is an Error with exit code 3.
const std::vector<DeviceInfo>& list_devices_with(WatchedWorker& worker);
[[noreturn]] void fail_to_list_devices(const WorkerFailure& failure);

}  // namespace stint
