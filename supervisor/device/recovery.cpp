#include "supervisor/device/recovery.hpp"

#include <algorithm>
#include <cmath>

namespace stint {
namespace {

// A place of failure is crossed in about this many launches, and each launch in at most this many pieces.
constexpr std::uint64_t careful_launches = 512;
constexpr std::uint64_t most_careful_pieces = 256;
// Each failure makes checkpoints this many times as frequent, up to a limit. Each checkpoint halves that
// again.
constexpr double haste_per_failure = 8;
constexpr double most_haste = 4096;
// An error came late if the worker had been silent for this many slices and this margin.
constexpr double late_slices = 5;
constexpr Seconds late_margin = 50ms;
// An error may be a watchdog's doing if it came after half of its limit. An unknown one is taken to have
// this.
constexpr Seconds least_unknown_limit = 1s;
// Each hang outside a slice multiplies the deadlines by this.
constexpr double patience_per_hang = 4;

// Returns how much work a launch may have in a place that has failed.
std::uint64_t careful_work(const InFlight& place, bool overran) {
  const auto pieces = std::clamp<std::uint64_t>(careful_launches / place.launches, 1, most_careful_pieces);
  const auto work = std::max<std::uint64_t>(1, place.most_work / pieces);
  if (!overran) return work;
  // A launch with less than one work-group for each compute unit is rarely shorter, and it leaves the device
  // idle. If even that much took too long, single work-groups are run to find the slow one.
  return place.most_work > place.layer ? std::max(work, place.layer) : 1;
}

}  // namespace

RecoveryPolicy::Verdict RecoveryPolicy::failed(const WorkerFailure& failure) {
  using Kind = WorkerFailure::Kind;
  ++failures_;
  haste_ = std::min(haste_ * haste_per_failure, most_haste);
  const bool out_of_patience = failure.kind == Kind::hang && !failure.phase.under_watchdog;
  if (out_of_patience) ++hangs_;

  if (const auto& place = failure.phase.in_flight) {
    const bool again = suspect_ && place->from.before(suspect_->to) && suspect_->from.before(place->to);
    // A reset by a watchdog that Stint does not know of shows only as an error that came late.
    const bool overran = failure.kind == Kind::overrun || failure.kind == Kind::hang ||
                         failure.silence > late_slices * slice_ + late_margin;
    const bool same_group = again && suspect_->minimal && place->first == suspect_->first;
    // If a larger slice around this group overran earlier, this group was most likely the cause. Counting
    // that overrun lets Stint name the group before the reset limit makes the run wait.
    const int earlier = same_group                                                        ? at_one_group_
                        : again && overran && failure_window_ && failure_window_->overran ? 1
                                                                                          : 0;
    at_one_group_ = !place->minimal || out_of_patience ? 0 : earlier + 1;
    suspect_ = place;
    if (at_one_group_ == most_at_one_group) return Verdict::stuck_at_group;
    // One failure may be chance, and every new worker starts with tiny slices anyway. After an overrun or a
    // second failure, the place is run in a few hundred launches. A further failure then points to less work.
    const bool may_be_long = overran && (failure.kind != Kind::error ||
                                         failure.silence > watchdog_.value_or(least_unknown_limit) / 2);
    if (overran || again)
      failure_window_ = {place->from, place->to, careful_work(*place, overran), overran, may_be_long};
  }
  return failures_ >= most_failures || hangs_ >= most_hangs ? Verdict::no_progress : Verdict::retry;
}

void RecoveryPolicy::progressed(const Cursor& cursor) {
  failures_ = 0;
  hangs_ = 0;
  haste_ = std::max(1.0, haste_ / 2);
  if (suspect_ && !cursor.before(suspect_->to)) suspect_.reset();
  if (failure_window_ && !cursor.before(failure_window_->to)) failure_window_.reset();
}

void RecoveryPolicy::end_trial() {
  if (failure_window_) failure_window_->is_on_trial = false;
}

void RecoveryPolicy::adjust(Tuning& tuning) const {
  tuning.patience = patience();
  tuning.after_failure = failures_ > 0;
  tuning.failure_window = failure_window_;
}

double RecoveryPolicy::patience() const { return std::pow(patience_per_hang, hangs_); }

Seconds RecoveryPolicy::checkpoint_due(Seconds interval) const {
  if (haste_ == 1) return interval;
  // However long the interval is, the first checkpoint after a failure comes within a fraction of a second.
  return (failures_ > 0 ? std::min<Seconds>(interval, 1s) : interval) / haste_;
}

}  // namespace stint
