#include "worker/queue/kernel_ledger.hpp"

#include <algorithm>
#include <utility>

namespace stint {
namespace {

// The status is written about this often.
constexpr Seconds between_kernel_news = 200ms;

bool starts_launch(const Cursor& at) { return at.item == 0 && at.fuel == 0; }

}  // namespace

KernelLedger::Id KernelLedger::id_of(const std::string& name) {
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  entries_.push_back({{name}});
  began_ = Clock::now();
  return ids_[name] = entries_.size() - 1;
}

KernelRecord& KernelLedger::change(Id kernel) {
  if (!std::exchange(entries_[kernel].is_changed, true)) changed_.push_back(kernel);
  return entries_[kernel].news;
}

void KernelLedger::count_part(Id kernel, const Cursor& at, bool is_cut) {
  change(kernel).launches += starts_launch(at) ? 1 : 0;
  if (is_cut) treat(kernel, Treatment::cut, {});
}

void KernelLedger::treat(Id kernel, Treatment how, const std::string& reason) {
  if (how <= entries_[kernel].told) return;
  entries_[kernel].told = how;
  change(kernel).treat(how, reason);
  is_urgent_ = true;
}

void KernelLedger::add_time(Id kernel, const Cursor& at, Seconds time, Seconds longest) {
  KernelRecord& news = change(kernel);
  launch_time = starts_launch(at) ? time : launch_time + time;
  is_urgent_ |= entries_[kernel].last_time_s == 0 && time > 0s;
  entries_[kernel].last_time_s = launch_time.count();
  news.device_s += time.count();
  news.longest_launch_s = std::max({news.longest_launch_s, launch_time.count(), longest.count()});
  news.longest_slice_s = std::max(news.longest_slice_s, longest.count());
}

void KernelLedger::share_time(const std::vector<Untimed>& untimed, Seconds time) {
  constexpr double least_launch_s = 1e-6;
  // The time also holds the slice's transfers. Only a share of this much must have been a longer launch.
  constexpr double sure_launch_s = 0.05;
  const auto weight = [&](Id kernel) { return std::max(least_launch_s, entries_[kernel].last_time_s); };
  double all = 0;
  for (const auto& [kernel, launches] : untimed) all += static_cast<double>(launches) * weight(kernel);
  for (const auto& [kernel, launches] : untimed) {
    const double each_s = std::max(0.0, time.count()) * weight(kernel) / all;
    KernelRecord& news = change(kernel);
    news.device_s += static_cast<double>(launches) * each_s;
    const double longest_s = each_s >= sure_launch_s ? each_s : std::min(each_s, weight(kernel));
    news.longest_launch_s = std::max(news.longest_launch_s, longest_s);
    news.longest_slice_s = std::max(news.longest_slice_s, longest_s);
  }
}

bool KernelLedger::is_due() const {
  if (changed_.empty()) return false;
  const auto now = Clock::now();
  return is_urgent_ || now - taken_ >= std::min<Seconds>(between_kernel_news, (now - began_) / 16);
}

std::vector<KernelRecord> KernelLedger::take_news() {
  std::vector<KernelRecord> all;
  for (const Id kernel : std::exchange(changed_, {})) {
    Entry& entry = entries_[kernel];
    all.push_back(std::exchange(entry.news, {entry.news.name}));
    entry.is_changed = false;
  }
  is_urgent_ = false;
  taken_ = Clock::now();
  return all;
}

}  // namespace stint
