#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "supervisor/job/run/speed_meter.hpp"

namespace stint {

// How a busy device should divide its remaining work with an idle one.
struct Share {
  enum class Kind { nothing, rest, everything };
  Kind kind = Kind::nothing;  // This is what the idle device takes.
  double kept = 1;            // The busy device keeps this fraction, so that both end together.
};

// The rates are in the units of `left` a second.
Share share_out(double left, double busy_rate, double idle_rate);

// What a ShardBalancer needs from a divided run. Work is counted in rows, steps or items.
class BalancedShards {
 public:
  virtual ~BalancedShards() = default;

  [[nodiscard]] virtual std::size_t shard_count() const = 0;
  [[nodiscard]] virtual bool is_finished(std::size_t shard) const = 0;
  [[nodiscard]] virtual double work_left(std::size_t shard) const = 0;
  // This leaves out the tile or step in progress, which cannot be divided.
  [[nodiscard]] virtual double work_not_begun(std::size_t shard) const = 0;
  [[nodiscard]] virtual bool can_split(std::size_t shard, double kept) const = 0;

  // These two are called only while no worker runs the shard. The first leaves it about the fraction `kept`
  // of the work that it has not begun, and returns the new shard that has the rest.
  virtual std::optional<std::size_t> split(std::size_t shard, double kept) = 0;
  // From now on, the shard's work is counted from its newest checkpoint.
  virtual void rewind(std::size_t shard) = 0;
};

// Decides which device runs which shard. An idle device takes a shard that nobody has. If there is none, it
// asks the device that would end last to stop and share its work, in proportion to their speeds.
//
// It has no thread, lock or file of its own. Devices are numbered by their place in `guessed_speeds`.
class ShardBalancer {
 public:
  using Now = std::function<Clock::time_point()>;

  // The guesses stand in until a device has been measured. Only their ratios matter, and the highest must
  // come first.
  ShardBalancer(BalancedShards& shards, const std::vector<double>& guessed_speeds, Now now = Clock::now);

  // Call this once, before any device starts.
  void assign_first_shards();
  // Returns the shard that the device should run. If there is none yet, the caller asks again soon.
  std::optional<std::size_t> find_work(std::size_t device);
  // Returns whether an idle device waits for this one to checkpoint and stop.
  [[nodiscard]] bool is_asked_to_share(std::size_t device) const {
    return devices_[device].request.has_value();
  }
  [[nodiscard]] bool has_moved(std::size_t device) const { return devices_[device].meter.has_moved(); }
  [[nodiscard]] bool has_devices() const;

  // The device's shard has less work left than before, or the same.
  void note_progress(std::size_t device);
  void note_finished(std::size_t device);
  // The device has stopped at a checkpoint. The idle device that asked gets its share, if that is still
  // worthwhile.
  void hand_over(std::size_t device);
  // The device is out for good, and its shard is free for another.
  void remove_device(std::size_t device);

 private:
  struct ShareRequest {
    std::size_t idle_device = 0;
    double busy_rate = 0;  // It is 0 if the busy device has stalled.
    double idle_rate = 0;
  };
  struct Device {
    double guessed_speed = 0;
    std::optional<std::size_t> shard;
    std::optional<ShareRequest> request;  // An idle device has made it of this one.
    SpeedMeter meter;
    bool stalled = false;  // It lost a shard by making no progress, and has finished none since.
    bool removed = false;
  };
  // A busy device gives up its whole shard, or else keeps this fraction of the work that it has not begun.
  struct Handover {
    bool whole = false;
    double kept = 0;
  };

  void assign(Device& device, std::optional<std::size_t> shard);
  [[nodiscard]] std::optional<std::size_t> largest_free_shard() const;
  void ask_for_share(std::size_t idle_device);
  [[nodiscard]] std::optional<ShareRequest> request_to(const Device& busy, std::size_t shard,
                                                       std::size_t idle_device) const;
  [[nodiscard]] std::optional<Handover> plan_handover(std::size_t shard, const ShareRequest& request) const;

  BalancedShards& shards_;
  Now now_;
  std::vector<Device> devices_;
  std::map<std::size_t, int> takeovers_;  // This counts how often each shard was taken from a stalled device.
};

}  // namespace stint
