#include "supervisor/device/workers/watched_worker.hpp"

#include <algorithm>

namespace stint {
namespace {

constexpr Seconds tick = 20ms;

// A failure that no new worker can cure is thrown as an error.
WorkerFailure::Kind kind_of_failure(const report::Failed& failed) {
  switch (failed.kind) {
    case report::Failed::Kind::device: return WorkerFailure::Kind::error;
    case report::Failed::Kind::overrun: return WorkerFailure::Kind::overrun;
    case report::Failed::Kind::out_of_memory: return WorkerFailure::Kind::out_of_memory;
    case report::Failed::Kind::trial_over: return WorkerFailure::Kind::trial_over;
    case report::Failed::Kind::fatal: break;
  }
  throw WorkerError(failed.code, failed.message);
}

}  // namespace

WatchedWorker::WatchedWorker(std::unique_ptr<WorkerChannel> channel) : channel_(std::move(channel)) {
  expect({.doing = "listing the devices", .deadline = start_deadline});
}

void WatchedWorker::expect(report::Phase phase) {
  phase_ = std::move(phase);
  silence_ = {};
  compile_ = {};
}

void WatchedWorker::throw_failure(WorkerFailure::Kind kind, const std::string& message,
                                  bool looks_like_reset) const {
  WorkerFailure failure(kind, message, phase_, silence_);
  failure.looks_like_reset = looks_like_reset;
  failure.lost = Seconds(counters_.kernel_s - saved_kernel_s_) +
                 (phase_.in_flight && (looks_like_reset || !phase_.compiling) ? silence_ : 0s);
  throw WorkerFailure(std::move(failure));
}

bool WatchedWorker::has_begun_a_long_compile() {
  constexpr Seconds worth_telling = 7s;
  return compile_.excused() >= worth_telling && !std::exchange(told_of_compile_, true);
}

std::optional<Report> WatchedWorker::next_report(Clock::time_point waiting_since, Seconds timeout) {
  using Kind = WorkerFailure::Kind;
  std::optional<Report> report;
  try {
    report = channel_->receive(timeout);
  } catch (const Error& garbled) {
    // A kernel on a CPU can write anywhere in the worker, so a garbled report counts as the worker's failure.
    throw_failure(Kind::error, garbled.what());
  }
  // If a wait took far longer than asked, this process was asleep or stopped. That time is not held against
  // the worker.
  silence_ += std::min(since(waiting_since), 3 * tick);
  if (report) return report;
  if (channel_->hung_up())
    throw_failure(Kind::error, "the worker " + channel_->ending(1s).value_or("closed its pipe"));
  if (phase_.compiling) compile_.look(silence_, phase_.deadline, [this] { return channel_->cpu_time(); });
  if (silence_ >= phase_.deadline + compile_.excused())
    throw_failure(Kind::hang, "the worker did not answer for " + time_text(silence_));
  return std::nullopt;
}

void WatchedWorker::take_in(Report report, const Attend& attend) {
  if (auto* phase = std::get_if<report::Phase>(&report)) {
    expect(std::move(*phase));
    counters_ = phase_.counters;
    has_sliced_ |= phase_.in_flight.has_value();
  } else if (const auto* notice = std::get_if<report::Notice>(&report)) {
    notices_.push_back(notice->text);
    attend();
  } else if (const auto* found = std::get_if<report::FoundLong>(&report)) {
    long_kernels_.push_back(found->kernel);
    attend();
  } else if (const auto* news = std::get_if<report::KernelNews>(&report)) {
    kernel_news_.insert(kernel_news_.end(), news->kernels.begin(), news->kernels.end());
  } else if (const auto* failed = std::get_if<report::Failed>(&report)) {
    throw_failure(kind_of_failure(*failed), failed->message, failed->looks_like_reset);
  }
}

template <typename Wanted>
Wanted WatchedWorker::await(const Attend& attend) {
  if (earlier_failure_) std::rethrow_exception(earlier_failure_);
  Clock::time_point attended;
  while (true) {
    if (since(attended) >= tick / 2) {
      attend();
      attended = Clock::now();
    }
    auto report = next_report(
        Clock::now(), std::clamp<Seconds>(phase_.deadline + compile_.excused() - silence_, 1ms, tick));
    if (!report) continue;
    if (auto* wanted = std::get_if<Wanted>(&*report)) return std::move(*wanted);
    take_in(std::move(*report), attend);
  }
}

const report::Devices& WatchedWorker::listing(const Attend& attend) {
  if (!listing_) listing_ = await<report::Devices>(attend);
  return *listing_;
}

void WatchedWorker::check_driver(std::size_t device, const Attend& attend) {
  send(order::CheckDriver{device});
  expect({.doing = "opening the device", .deadline = build_deadline});
  await<report::DriverChecked>(attend);
}

std::vector<KernelInfo> WatchedWorker::build(const order::Build& order, double patience,
                                             const Attend& attend) {
  if (built_ && built_->device == order.device && built_->program == order.program &&
      built_->spans_platform == order.spans_platform)
    return kernels_;
  built_.reset();
  send(order);
  expect({.doing = "building the kernels", .deadline = build_deadline * patience, .compiling = true});
  kernels_ = await<report::Kernels>(attend).kernels;
  built_ = order;
  return kernels_;
}

void WatchedWorker::start_attempt(const order::Start& order) {
  send(order);
  expect({.doing = "starting", .deadline = quiet_deadline * order.tuning.patience});
  phase_.cursor = order.from.cursor;
  has_sliced_ = false;
  ++attempts_;
}

report::Saved WatchedWorker::await_checkpoint(const Attend& attend) {
  auto saved = await<report::Saved>(attend);
  counters_ = saved.counters;
  saved_kernel_s_ = counters_.kernel_s;
  return saved;
}

void WatchedWorker::watch_during(const std::future<void>& task, const Attend& hear) {
  try {
    for (auto began = Clock::now(); task.wait_for(tick) != std::future_status::ready; began = Clock::now()) {
      while (auto report = next_report(began, 0s)) {
        take_in(std::move(*report), hear);
        began = Clock::now();
      }
    }
  } catch (const std::exception&) {
    channel_->kill();
    earlier_failure_ = std::current_exception();
  }
}

Counters WatchedWorker::take_counters() {
  const Counters before = std::exchange(taken_, counters_);
  return {.slices = counters_.slices - before.slices,
          .uploaded_bytes = counters_.uploaded_bytes - before.uploaded_bytes,
          .longest_slice_ms = counters_.longest_slice_ms,
          .kernel_s = counters_.kernel_s - before.kernel_s,
          .upload_s = counters_.upload_s - before.upload_s,
          .download_s = counters_.download_s - before.download_s};
}

bool WatchedWorker::end() {
  channel_->kill();
  return channel_->ending(2s).has_value();
}

const std::vector<DeviceInfo>& list_devices_with(WatchedWorker& worker) {
  try {
    return worker.devices([] {});
  } catch (const WorkerFailure& failure) {
    fail_to_list_devices(failure);
  }
}

void fail_to_list_devices(const WorkerFailure& failure) {
  fail(ExitCode::no_device,
       "Cannot list the OpenCL devices: {}.\n"
       "Install or repair your GPU's driver from NVIDIA, AMD or Intel; it brings the OpenCL runtime "
       "(OpenCL.dll). On Debian, install ocl-icd-libopencl1, and pocl-opencl-icd without a GPU.",
       failure.what());
}

}  // namespace stint
