#include "supervisor/job/run/local_shards.hpp"

#include <algorithm>
#include <cmath>

#include "shared/base/list_of.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/store/sealed_file.hpp"
#include "supervisor/job/results/results.hpp"
#include "supervisor/job/run/run_folder.hpp"

namespace stint {

LocalShards::LocalShards(RunLayout run, const Plan& plan, const Settings& settings, Monitor& monitor)
    : run_(std::move(run)), plan_(plan), settings_(settings), monitor_(monitor), axis_(divisible(plan)) {
  if (path_exists(run_.checkpoints())) adopt_own_checkpoints();
  ledger_ = read_ledger(run_);
  for (const auto& shard : ledger_) open(shard);
  reserve_results(run_, plan_, true);
}

void LocalShards::adopt_own_checkpoints() {
  Shard all = plan_.shard.value_or(axis_.part(0, 1));
  all.index = all.count = 0;
  write_sealed(run_.ledger(), std::vector{all});
  const RunLayout first = local_part(run_, plan_, all).layout;
  make_folder(first.root);
  for (const auto& buffer : plan_.buffers) {
    const bool holds_rows =
        buffer.has_row_file() && row_file_of(run_, plan_, buffer).data == result_file(run_, buffer);
    // This file only reserves space, and is made again later.
    if (!holds_rows) remove_file(result_file(run_, buffer));
  }
  // The checkpoints move last. If a kill comes before that, the next supervisor repeats all of this.
  for (const auto& folder : {run_.pending(), run_.rows(), run_.checkpoints()}) {
    if (path_exists(folder)) rename_when_free(folder, first.root / folder.filename(), monitor_.patience());
    for (const auto& changed : {first.root, run_.shards(), run_.root}) flush_folder(changed);
  }
}

void LocalShards::open(const Shard& shard) {
  const Part part = local_part(run_, plan_, shard);
  parts_.push_back(std::make_unique<OpenRun>(part, settings_, monitor_));
  reserve_row_files(part.layout, part.plan);
  // The new folders must survive a power cut, because a flushed checkpoint will count rows in them.
  flush_folder(part.layout.root);
}

std::uint64_t LocalShards::untouched(std::size_t index, const Cursor& cursor) const {
  const Shard& shard = ledger_[index];
  return shard.end - std::min(shard.end, axis_.untouched_from(shard, cursor));
}

std::optional<std::uint64_t> LocalShards::cut(std::size_t index, const Cursor& cursor, double kept) const {
  const Shard& shard = ledger_[index];
  const auto free = untouched(index, cursor);
  const auto from = shard.end - free;
  const auto ideal = from + static_cast<std::uint64_t>(std::round(kept * static_cast<double>(free)));
  const auto nearest = (ideal + axis_.unit / 2) / axis_.unit * axis_.unit;
  const auto place = std::max(nearest, round_up(std::max(from, shard.begin + 1), axis_.unit));
  return place < shard.end ? std::optional(place) : std::nullopt;
}

std::optional<std::size_t> LocalShards::split(std::size_t index, double kept) {
  const auto place = cut(index, parts_[index]->newest().snapshot().cursor, kept);
  if (!place) return std::nullopt;

  const Shard rest{axis_.axis, ledger_.size(), 0, *place, ledger_[index].end};
  const Part part = local_part(run_, plan_, rest);
  remove_local_shard(part.layout);  // A split that was killed may have left this folder.
  Slots::create(slot_folder(part.layout, part.plan), false);
  for (const auto& changed : {part.layout.root, run_.shards()}) flush_folder(changed);
  auto ledger = ledger_;
  ledger[index].end = *place;
  ledger.push_back(rest);
  write_sealed(run_.ledger(), ledger);
  ledger_ = ledger;

  OpenRun& shortened = *parts_[index];
  shortened.end_shard_at(*place);
  for (const auto& buffer : plan_.buffers) {
    if (buffer.has_row_file())
      row_file_of(shortened.layout(), plan_, buffer).complete(*shortened.plan().final_rows(buffer));
  }
  open(rest);
  return rest.index;
}

void LocalShards::sync() {
  for (const auto& part : parts_) part->start_sync();
  for (const auto& part : parts_) part->sync();
}

bool LocalShards::publish() {
  sync();
  auto parts = list_of(parts_, &OpenRun::as_part);
  std::ranges::sort(parts, {}, [](const Part& part) { return part.plan.shard->begin; });
  return publish_results(run_, plan_, parts, monitor_.patience());
}

}  // namespace stint
