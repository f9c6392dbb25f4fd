#pragma once

#include <condition_variable>
#include <exception>
#include <vector>

#include "shared/base/mutex.hpp"
#include "supervisor/device/device_supervisor.hpp"
#include "supervisor/job/run/local_shards.hpp"
#include "supervisor/job/run/shard_balancer.hpp"

namespace stint {

// Runs one job on several devices, with a thread for each. A ShardBalancer decides what each device does.
class DevicePool final : private BalancedShards {
 public:
  // The first three arguments must outlive the pool. Every device's thread calls `request`.
  DevicePool(LocalShards& shards, std::span<const std::unique_ptr<DeviceSupervisor>> supervisors,
             Monitor& monitor, std::function<Request()> request);

  // Returns true once every shard is finished, and false after a request to stop. It throws when no device is
  // left, or when the job is at fault.
  bool run();

 private:
  struct ShardProgress {
    Cursor cursor;  // This is where the worker is, which may be past the newest checkpoint.
    Position position;
    bool finished = false;
  };

  // These run on a device's thread, and take the lock themselves.
  void run_device(std::size_t device);
  std::optional<std::size_t> wait_for_shard(std::size_t device);
  bool run_shard(std::size_t device, std::size_t shard);
  void report_progress(std::size_t device, std::size_t shard, const Cursor& cursor);
  void drop_device(std::size_t device, const std::exception& failure);

  void note_position(std::size_t shard, const Cursor& cursor) STINT_REQUIRES(mutex_);
  [[nodiscard]] bool is_over() const STINT_REQUIRES(mutex_);
  // Only the balancer calls these.
  [[nodiscard]] std::size_t shard_count() const override STINT_REQUIRES(mutex_) { return progress_.size(); }
  [[nodiscard]] bool is_finished(std::size_t shard) const override STINT_REQUIRES(mutex_) {
    return progress_[shard].finished;
  }
  [[nodiscard]] double work_left(std::size_t shard) const override STINT_REQUIRES(mutex_);
  [[nodiscard]] double work_not_begun(std::size_t shard) const override STINT_REQUIRES(mutex_);
  [[nodiscard]] bool can_split(std::size_t shard, double kept) const override STINT_REQUIRES(mutex_);
  std::optional<std::size_t> split(std::size_t shard, double kept) override STINT_REQUIRES(mutex_) {
    return shards_.split(shard, kept);
  }
  void rewind(std::size_t shard) override STINT_REQUIRES(mutex_);

  Monitor& monitor_;
  std::function<Request()> request_;
  std::vector<DeviceSupervisor*> supervisors_;  // The one that is likely to be fastest comes first.

  // A shard's OpenRun belongs to the thread that runs it.
  Mutex mutex_;
  std::condition_variable changed_;
  LocalShards& shards_ STINT_GUARDED_BY(mutex_);
  std::vector<ShardProgress> progress_ STINT_GUARDED_BY(mutex_);
  ShardBalancer balancer_ STINT_GUARDED_BY(mutex_);
  std::exception_ptr error_ STINT_GUARDED_BY(mutex_);
};

}  // namespace stint
