#include "shared/slicing/scheduler.hpp"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <optional>
#include <utility>

namespace stint {
namespace {

// A mark can only be put at a track's end, so one that is made on demand may cover more than is needed. But a
// mark costs as much as a short launch. So two kinds of command get one between them this many times after
// one was waited for, and then ever more rarely.
constexpr std::uint64_t hopeful_marks = 8;
constexpr std::uint64_t most_between_trial_marks = 4096;
constexpr std::size_t most_pairs_of_kinds = 1 << 12;

template <typename Places>
void raise_to(Places& places, const Places& others) {
  std::ranges::transform(places, others, places.begin(), std::ranges::max);
}

}  // namespace

Scheduler::Places Scheduler::needs_of(const Command& command) {
  if (command.all_until > floor_number_) {
    auto entry = std::ranges::upper_bound(entries_, floor_number_, {}, &Entry::number);
    for (; entry != entries_.end() && entry->number <= command.all_until; ++entry)
      floor_.at(entry->at.track) = entry->at.place;
    floor_number_ = std::min(command.all_until, command.number - 1);
  }
  Places needs = floor_;
  for (const auto number : command.after) {
    const auto entry = std::ranges::lower_bound(entries_, number, {}, &Entry::number);
    if (entry == entries_.end() || entry->number != number) continue;
    needs.at(entry->at.track) = std::max(needs.at(entry->at.track), entry->at.place);
  }
  for (const Use& use : command.uses) {
    const Users& users = users_[use.memory];
    raise_to(needs, use.writes ? users.all : users.writers);
  }
  if (command.share > 0) make_room(command.share, needs);
  return needs;
}

void Scheduler::make_room(double share, Places& needs) const {
  while (true) {
    double load = share;
    std::optional<unsigned> oldest;
    for (unsigned track = 0; track < tracks; ++track) {
      const Track& its = tracks_.at(track);
      if (its.last_launch <= std::max(needs.at(track), settled_)) continue;
      load += its.largest_share;
      if (!oldest || its.last_launch < tracks_.at(*oldest).last_launch) oldest = track;
    }
    if (load <= 1 || !oldest) return;
    needs.at(*oldest) = tracks_.at(*oldest).last_launch;
  }
}

bool Scheduler::covers_all(const Places& needs) const {
  return std::ranges::equal(
      tracks_, needs, [&](const Track& track, Place need) { return track.last <= std::max(need, settled_); });
}

// Behind a command that it must follow anyway, it waits for nothing in vain. Otherwise it takes the side
// track that will be idle first.
unsigned Scheduler::track_beside_others(const Places& needs) const {
  const auto reach = [&](unsigned track) { return std::max(tracks_.at(track).last, settled_); };
  unsigned chosen = main_track + 1;
  Place followed = settled_;
  for (unsigned track = gathered_ > settled_ ? main_track + 1 : main_track; track < tracks; ++track) {
    if (needs.at(track) == tracks_.at(track).last && needs.at(track) > followed) {
      followed = needs.at(chosen = track);
    } else if (followed == settled_ && track != main_track && reach(track) < reach(chosen)) {
      chosen = track;
    }
  }
  return chosen;
}

bool Scheduler::lacks_mark(unsigned track) const {
  const Track& its = tracks_.at(track);
  return its.last > settled_ && (its.marks.empty() || its.marks.back().place < its.last);
}

void Scheduler::add_mark(unsigned track, std::uint64_t between, Step& step) {
  Track& its = tracks_.at(track);
  its.marks.push_back({its.last, between});
  step.new_marks.push_back({track, its.last});
}

void Scheduler::mark_if_useful(std::uint64_t next_kind, Step& step) {
  if (!lacks_mark(step.track)) return;
  if (unawaited_.size() == most_pairs_of_kinds) unawaited_.clear();
  const std::uint64_t between = boost::hash_value(std::pair(tracks_.at(step.track).last_kind, next_kind));
  const auto times = unawaited_[between]++;
  if (times < hopeful_marks || std::has_single_bit(times) || times % most_between_trial_marks == 0)
    add_mark(step.track, between, step);
}

void Scheduler::add_waits(const Places& needs, Step& step) {
  Places& follows = tracks_.at(step.track).follows;
  for (unsigned other = 0; other < tracks; ++other) {
    if (other == step.track || needs.at(other) <= std::max(follows.at(other), settled_)) continue;
    const auto& marks = tracks_.at(other).marks;
    if (marks.empty() || marks.back().place < needs.at(other)) add_mark(other, 0, step);
    const KeptMark& mark = *std::ranges::lower_bound(marks, needs.at(other), {}, &KeptMark::place);
    if (const auto pair = unawaited_.find(mark.between); pair != unawaited_.end()) pair->second = 0;
    step.waits.push_back({other, follows.at(other) = mark.place});
  }
}

Scheduler::Step Scheduler::place(const Command& command) {
  const Places needs = needs_of(command);
  Step step;
  step.is_beside_others = !covers_all(needs);
  if (step.is_beside_others) step.track = track_beside_others(needs);
  mark_if_useful(command.kind, step);
  add_waits(needs, step);

  Track& track = tracks_.at(step.track);
  track.last = ++count_;
  track.last_kind = command.kind;
  if (command.share > 0) {
    track.largest_share = std::max(command.share, track.last_launch > settled_ ? track.largest_share : 0);
    track.last_launch = count_;
  }
  entries_.push_back({command.number, {step.track, count_}});
  for (const Use& use : command.uses) {
    Users& users = users_[use.memory];
    users.all.at(step.track) = count_;
    if (use.writes) users.writers.at(step.track) = count_;
  }
  if (step.track == main_track) gathered_ = 0;
  is_at_barrier_ = false;
  return step;
}

Scheduler::Step Scheduler::wait_for_side_tracks() {
  Step step;
  Places all{};
  std::ranges::transform(tracks_, all.begin(), &Track::last);
  add_waits(all, step);
  return step;
}

Scheduler::Step Scheduler::gather() {
  Step step = wait_for_side_tracks();
  if (step.waits.empty()) return step;
  // What follows the main track's last command goes on elsewhere.
  if (lacks_mark(main_track)) add_mark(main_track, 0, step);
  gathered_ = count_;
  return step;
}

Scheduler::Step Scheduler::barrier() {
  if (std::exchange(is_at_barrier_, true)) return {};
  Step step = wait_for_side_tracks();
  settle(count_);
  users_.clear();
  floor_ = {};
  floor_[main_track] = tracks_[main_track].last = ++count_;
  tracks_[main_track].last_kind = 0;
  return step;
}

void Scheduler::end(std::uint64_t number) {
  const auto later = std::ranges::upper_bound(entries_, number, {}, &Entry::number);
  if (later != entries_.begin()) settle(std::prev(later)->at.place);
}

void Scheduler::settle(Place place) {
  settled_ = place;
  while (!entries_.empty() && entries_.front().at.place <= place) entries_.pop_front();
  for (Track& track : tracks_) {
    while (!track.marks.empty() && track.marks.front().place <= place) track.marks.pop_front();
  }
}

unsigned Scheduler::busy_side_tracks() const {
  return static_cast<unsigned>(std::count_if(tracks_.begin() + 1, tracks_.end(),
                                             [&](const Track& track) { return track.last > settled_; }));
}

}  // namespace stint
