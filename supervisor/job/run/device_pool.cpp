#include "supervisor/job/run/device_pool.hpp"

#include <algorithm>
#include <thread>

#include "shared/base/list_of.hpp"
#include "supervisor/job/folder/position.hpp"

namespace stint {
namespace {

// Until it has been measured, a GPU is taken to be far faster than a CPU.
double guessed_speed(const DeviceSupervisor* supervisor) { return supervisor->device().is_cpu() ? 1 : 200; }

std::vector<DeviceSupervisor*> fastest_first(std::span<const std::unique_ptr<DeviceSupervisor>> supervisors) {
  auto sorted = list_of(supervisors, [](const auto& owner) { return owner.get(); });
  std::ranges::stable_sort(sorted, std::greater(), guessed_speed);
  return sorted;
}

}  // namespace

DevicePool::DevicePool(LocalShards& shards, std::span<const std::unique_ptr<DeviceSupervisor>> supervisors,
                       Monitor& monitor, std::function<Request()> request)
    : monitor_(monitor),
      request_(std::move(request)),
      supervisors_(fastest_first(supervisors)),
      shards_(shards),
      balancer_(*this, list_of(supervisors_, guessed_speed)) {
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    rewind(i);
    progress_[i].finished = is_at_end(shards_[i].as_part(), progress_[i].cursor);
  }
}

bool DevicePool::run() {
  Lock lock(mutex_);
  balancer_.assign_first_shards();
  lock.unlock();
  {
    std::vector<std::jthread> threads;
    threads.reserve(supervisors_.size());
    for (std::size_t i = 0; i < supervisors_.size(); ++i) threads.emplace_back([this, i] { run_device(i); });
  }
  lock.lock();
  if (error_) std::rethrow_exception(error_);
  return std::ranges::all_of(progress_, &ShardProgress::finished);
}

void DevicePool::run_device(std::size_t device) {
  try {
    while (const auto shard = wait_for_shard(device)) {
      const bool finished = run_shard(device, *shard);
      const Lock lock(mutex_);
      rewind(*shard);
      progress_[*shard].finished = finished;
      if (finished) {
        shards_[*shard].start_sync();
        balancer_.note_finished(device);
      } else if (!is_over()) {
        balancer_.hand_over(device);
      }
      changed_.notify_all();
    }
  } catch (const std::exception& failure) {
    drop_device(device, failure);
  }
  supervisors_[device]->dismiss(true);
}

std::optional<std::size_t> DevicePool::wait_for_shard(std::size_t device) {
  Lock lock(mutex_);
  while (!is_over()) {
    if (const auto shard = balancer_.find_work(device)) return shard;
    // Nothing signals a stall or a request to stop, so the wait is short.
    changed_.wait_for(lock.held(), 20ms);
  }
  return std::nullopt;
}

bool DevicePool::run_shard(std::size_t device, std::size_t shard) {
  Lock lock(mutex_);
  OpenRun& part = shards_[shard];
  lock.unlock();
  const auto request = [&] {
    const Lock guard(mutex_);
    return is_over() || balancer_.is_asked_to_share(device) ? Request::stop : Request::none;
  };
  const auto moved = [&](const Cursor& cursor) { report_progress(device, shard, cursor); };
  return supervisors_[device]->drive(part, {request, moved}) == DeviceSupervisor::Outcome::finished;
}

void DevicePool::report_progress(std::size_t device, std::size_t shard, const Cursor& cursor) {
  const Lock lock(mutex_);
  note_position(shard, cursor);
  balancer_.note_progress(device);
  std::vector<std::pair<Shard, Position>> positions;
  positions.reserve(progress_.size());
  for (std::size_t i = 0; i < progress_.size(); ++i)
    positions.emplace_back(shards_.shard(i), progress_[i].position);
  monitor_.moved(combined(positions));
}

void DevicePool::drop_device(std::size_t device, const std::exception& failure) {
  supervisors_[device]->dismiss();
  const Lock lock(mutex_);
  const auto* error = dynamic_cast<const Error*>(&failure);
  const auto is = [&](ExitCode code) { return error != nullptr && error->code() == code; };
  // One device may be unable to build or hold the job. If the job is at fault, the others refuse it too.
  const bool device_at_fault = is(ExitCode::gave_up) || is(ExitCode::no_device) ||
                               (is(ExitCode::bad_input) && !balancer_.has_moved(device));
  balancer_.remove_device(device);
  if (device_at_fault && balancer_.has_devices()) {
    monitor_.failure(fmt::format("{} is out, and the other devices take over its shard. {}",
                                 supervisors_[device]->device().name, failure.what()));
  } else if (!error_) {
    error_ = std::current_exception();
  }
  changed_.notify_all();
}

void DevicePool::note_position(std::size_t shard, const Cursor& cursor) {
  progress_.resize(shards_.size());
  progress_[shard].cursor = cursor;
  progress_[shard].position = position_of(shards_[shard].plan(), shards_[shard].schedule(), cursor);
}

bool DevicePool::is_over() const {
  return error_ || request_() == Request::stop || std::ranges::all_of(progress_, &ShardProgress::finished);
}

double DevicePool::work_left(std::size_t shard) const {
  const auto length = static_cast<double>(shards_.shard(shard).end - shards_.shard(shard).begin);
  return length * (1 - progress_[shard].position.progress.value_or(0));
}

double DevicePool::work_not_begun(std::size_t shard) const {
  return static_cast<double>(shards_.untouched(shard, progress_[shard].cursor));
}

bool DevicePool::can_split(std::size_t shard, double kept) const {
  return shards_.cut(shard, progress_[shard].cursor, kept).has_value();
}

void DevicePool::rewind(std::size_t shard) {
  note_position(shard, shards_[shard].newest().snapshot().cursor);
}

}  // namespace stint
