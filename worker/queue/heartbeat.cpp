#include "worker/queue/heartbeat.hpp"

#include <algorithm>

namespace stint {
namespace {

// Slices that follow each other faster than this share one heartbeat.
constexpr Seconds beat = 15ms;

}  // namespace

void Heartbeat::slices(Seconds at_least) {
  const QueuedSlice& oldest = in_flight_.empty() ? open_ : in_flight_.front();
  Seconds likely = oldest.forecast.likely;
  Seconds allowance = oldest.allowance;
  for (const QueuedSlice& later : in_flight_) {
    if (&later == &oldest || !later.may_pass_others) continue;
    likely += later.forecast.likely;
    allowance += later.allowance;
  }
  announced_compiling_ = may_be_compiling();
  if (announced_compiling_) at_least = std::max(at_least, quiet_deadline * tuning_.patience);
  const Seconds usual = tuning_.watchdog ? *tuning_.watchdog * kill_share
                                         : std::max(quiet_deadline, 20 * likely) * tuning_.patience;
  const Seconds deadline = std::max(usual, at_least) + allowance;
  const bool compiling = at_least > 0s;
  const bool is_news = compiling != announced_any_compile_ || deadline > announced_deadline_ + 1ms ||
                       deadline < announced_deadline_ / 2;
  if (!is_news && since(announced_) < beat) return;

  count_transfers();
  phases_.announce(
      {.doing = at_least >= build_deadline && !extent() ? "building the kernels" : "running a slice",
       .deadline = deadline + beat,
       .under_watchdog = tuning_.watchdog && at_least <= usual,
       .in_flight = extent(),
       .compiling = compiling});
  announced_any_compile_ = compiling;
  announced_to_ = newest_place();
  announced_ = Clock::now();
  announced_deadline_ = deadline;
}

std::optional<InFlight> Heartbeat::extent() const {
  std::optional<InFlight> all;
  const auto include = [&](const InFlight& more) {
    if (more.launches == 0) return;
    if (!all) return void(all = more);
    all->to = more.to;
    all->launches += more.launches;
    all->most_work = std::max(all->most_work, more.most_work);
    all->minimal = false;
  };
  for (const auto& slice : in_flight_) include(slice.extent);
  include(open_.extent);
  return all;
}

void Heartbeat::announce(const std::string& doing) {
  count_transfers();
  phases_.tell_of_kernels(true);
  phases_.announce({.doing = doing, .deadline = quiet_deadline * tuning_.patience + open_.allowance});
  insist();
}

Cursor Heartbeat::newest_place() const {
  if (open_.extent.launches > 0) return open_.extent.to;
  const auto has_launch = [](const QueuedSlice& slice) { return slice.extent.launches > 0; };
  const auto newest = std::find_if(in_flight_.rbegin(), in_flight_.rend(), has_launch);
  return newest == in_flight_.rend() ? announced_to_ : newest->extent.to;
}

void Heartbeat::follow_slices() {
  if (may_be_compiling() != announced_compiling_ ||
      (announced_to_ != newest_place() && since(announced_) >= beat))
    slices();
}

void Heartbeat::before_blocking() {
  if (tuning_.watchdog && announced_to_ != newest_place()) insist();
  slices();
}

void Heartbeat::count_transfers() {
  auto& counters = phases_.counters;
  counters.uploaded_bytes = transfers_.up.moved_bytes;
  counters.upload_s = 1e-9 * static_cast<double>(transfers_.up.busy_ns);
  counters.download_s = 1e-9 * static_cast<double>(transfers_.down.busy_ns);
}

void Heartbeat::watch_transfers() {
  bool busy = false;
  for (const TransferActivity* transfer : {&transfers_.up, &transfers_.down}) {
    const Task& last = transfer->tasks.last();
    if (!is_ready(last)) {
      busy = true;
    } else if (last.valid()) {
      last.get();
    }
  }
  // A long gap between two checks does not show a stall. The transfer may have waited for a long slice, or
  // this process may have been stopped.
  const Seconds gap = std::min<Seconds>(since(std::exchange(watched_, Clock::now())), 1s);
  const std::uint64_t bytes = moved_bytes();
  const bool moved = std::exchange(seen_bytes_, bytes) != bytes;
  stalled_ = busy && !moved ? stalled_ + gap : 0s;
  if (stalled_ > quiet_deadline * tuning_.patience) {
    throw DeviceFailure(fmt::format("a transfer stood still for {}", time_text(stalled_)));
  }
}

}  // namespace stint
