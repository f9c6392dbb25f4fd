#include "supervisor/job/run/shard_balancer.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace stint {
namespace {

// A checkpoint and a new start take about this long.
constexpr Seconds handover_cost = 100ms;
// A device must be this many times as fast as another to be given that one's whole shard.
constexpr double much_faster = 1.5;
// A device that makes no progress for this long loses its shard to an idle one.
constexpr Seconds stall_limit = 2s;
// A device that stalled may do so again, so it gets a share only from one that has this much left to do.
constexpr Seconds worth_another_try = 10s;

}  // namespace

Share share_out(double left, double busy_rate, double idle_rate) {
  if (idle_rate <= 0) return {};
  const double together = left / (busy_rate + idle_rate);
  if (busy_rate > 0 && left / busy_rate - together < handover_cost.count()) return {};
  // The slower device gives up everything if its help would save less time than another handover costs.
  if (left / idle_rate - together < handover_cost.count() && idle_rate > much_faster * busy_rate)
    return {Share::Kind::everything, 0};
  return {Share::Kind::rest, busy_rate / (busy_rate + idle_rate)};
}

ShardBalancer::ShardBalancer(BalancedShards& shards, const std::vector<double>& guessed_speeds, Now now)
    : shards_(shards), now_(std::move(now)) {
  for (const double speed : guessed_speeds) devices_.push_back({speed});
}

// A device that finds no free shard splits that of the device before it. The earlier device keeps only its
// own share, because the rest is split again for the devices that follow.
void ShardBalancer::assign_first_shards() {
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    assign(devices_[i], largest_free_shard());
    if (devices_[i].shard || i == 0) continue;
    Device& before = devices_[i - 1];
    if (!before.shard) continue;
    double speeds = 0;
    for (const auto& device : std::span(devices_).subspan(i - 1)) speeds += device.guessed_speed;
    assign(devices_[i], shards_.split(*before.shard, before.guessed_speed / speeds));
    assign(before, before.shard);
  }
}

std::optional<std::size_t> ShardBalancer::find_work(std::size_t device) {
  Device& idle = devices_[device];
  const bool has_asked = std::ranges::any_of(
      devices_, [&](const Device& other) { return other.request && other.request->idle_device == device; });
  if (idle.shard || has_asked) return idle.shard;
  assign(idle, largest_free_shard());
  if (!idle.shard) ask_for_share(device);
  return idle.shard;
}

bool ShardBalancer::has_devices() const { return !std::ranges::all_of(devices_, &Device::removed); }

void ShardBalancer::note_progress(std::size_t device) {
  Device& busy = devices_[device];
  if (busy.shard) busy.meter.sample(shards_.work_left(*busy.shard), now_());
}

void ShardBalancer::note_finished(std::size_t device) {
  Device& done = devices_[device];
  done.meter.finish(now_());
  done.stalled = false;
  done.shard.reset();
  done.request.reset();
}

void ShardBalancer::hand_over(std::size_t device) {
  Device& busy = devices_[device];
  const auto request = std::exchange(busy.request, std::nullopt);
  if (!request || !busy.shard) return;
  const auto shard = *busy.shard;
  const auto handover = plan_handover(shard, *request);
  if (handover && handover->whole) {
    busy.stalled = request->busy_rate == 0;
    if (busy.stalled) ++takeovers_[shard];
    assign(devices_[request->idle_device], std::exchange(busy.shard, std::nullopt));
  } else if (handover) {
    assign(devices_[request->idle_device], shards_.split(shard, handover->kept));
  }
  assign(busy, busy.shard);
}

void ShardBalancer::remove_device(std::size_t device) { devices_[device] = {.removed = true}; }

void ShardBalancer::assign(Device& device, std::optional<std::size_t> shard) {
  device.shard = shard;
  if (!shard) return;
  shards_.rewind(*shard);
  device.meter.begin(shards_.work_left(*shard), now_());
}

std::optional<std::size_t> ShardBalancer::largest_free_shard() const {
  std::optional<std::size_t> largest;
  for (std::size_t i = 0; i < shards_.shard_count(); ++i) {
    const bool taken = std::ranges::any_of(devices_, [&](const Device& device) { return device.shard == i; });
    if (taken || shards_.is_finished(i)) continue;
    if (!largest || shards_.work_left(i) > shards_.work_left(*largest)) largest = i;
  }
  return largest;
}

// Asks the device that would end last, among those that have something to give.
void ShardBalancer::ask_for_share(std::size_t idle_device) {
  Device* slowest = nullptr;
  std::optional<ShareRequest> best;
  double longest = -1;
  for (Device& busy : devices_) {
    if (!busy.shard || busy.request) continue;
    const auto shard = *busy.shard;
    const auto request = request_to(busy, shard, idle_device);
    if (!request || !plan_handover(shard, *request)) continue;
    const double needs = request->busy_rate > 0 ? shards_.work_left(shard) / request->busy_rate : HUGE_VAL;
    if (needs <= longest || (devices_[idle_device].stalled && needs < worth_another_try.count())) continue;
    slowest = &busy;
    best = request;
    longest = needs;
  }
  if (slowest != nullptr) slowest->request = best;
}

// Returns nothing while it is too early to tell how fast the busy device is.
std::optional<ShardBalancer::ShareRequest> ShardBalancer::request_to(const Device& busy, std::size_t shard,
                                                                     std::size_t idle_device) const {
  const Device& idle = devices_[idle_device];
  const int takeovers = takeovers_.contains(shard) ? takeovers_.at(shard) : 0;
  // The limit doubles with each takeover. Otherwise two devices with long builds or slices would take one
  // shard from each other for ever.
  Seconds limit = stall_limit * std::pow(2.0, takeovers);
  // An idle device does not wait for another to start for longer than it would need for the whole shard.
  if (takeovers == 0 && !busy.meter.has_moved() && idle.meter.rate() > 0)
    limit = std::min(limit, Seconds(shards_.work_left(shard) / idle.meter.rate()));
  if (now_() - busy.meter.last_moved() > limit) return ShareRequest{idle_device};

  const double rate = busy.meter.rate();
  if (rate == 0) return std::nullopt;
  const double guess = rate * idle.guessed_speed / busy.guessed_speed;
  return ShareRequest{idle_device, rate, idle.meter.rate() > 0 ? idle.meter.rate() : guess};
}

std::optional<ShardBalancer::Handover> ShardBalancer::plan_handover(std::size_t shard,
                                                                    const ShareRequest& request) const {
  if (request.busy_rate == 0) return Handover{.whole = true};
  const double left = shards_.work_left(shard);
  const Share share = share_out(left, request.busy_rate, request.idle_rate);
  if (share.kind == Share::Kind::nothing) return std::nullopt;
  const double not_begun = shards_.work_not_begun(shard);
  if (share.kind == Share::Kind::rest && not_begun > 0) {
    // The tile or step in progress stays with the busy device, and counts toward its share.
    const double kept = std::max(0.0, 1 - (1 - share.kept) * left / not_begun);
    if (shards_.can_split(shard, kept)) return Handover{.kept = kept};
  }
  // Work that cannot be split, such as one long tile, moves whole if the idle device is much faster.
  return request.idle_rate > much_faster * request.busy_rate ? std::optional(Handover{.whole = true})
                                                             : std::nullopt;
}

}  // namespace stint
