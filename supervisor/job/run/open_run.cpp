#include "supervisor/job/run/open_run.hpp"

#include <set>

#include "shared/format/encoding.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/change_log.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/job_order.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/platform/files.hpp"
#include "supervisor/job/binding/footprint.hpp"
#include "supervisor/job/folder/lost_checkpoint.hpp"
#include "supervisor/job/steering/change_text.hpp"

namespace stint {
namespace {

std::uint64_t first_row_of(const Checkpoint& checkpoint) {
  return job_cursor(checkpoint.snapshot.cursor).first_row;
}

Part at_newest_checkpoint(const Part& part, Monitor& monitor) {
  const Stored newest = CheckpointWriter::find_newest(slot_search(part.layout, part.plan), monitor);
  return {part.layout, plan_after(part.layout, part.plan, newest.checkpoint.changes), newest};
}

bool is_sound(const Stored& stored) {
  try {
    check_payloads(stored);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void flush_row_files(const std::vector<RowFile>& files) {
  std::set<Path> folders;
  for (const auto& file : files) {
    // The checkpoint counts no row of a missing file, or it would not have been loaded.
    if (!path_exists(file.data)) continue;
    file.flush();
    folders.insert({file.data.parent_path(), file.checksums.parent_path()});
  }
  for (const auto& folder : folders) flush_folder(folder);
}

}  // namespace

OpenRun::OpenRun(const Part& part, const Settings& settings, Monitor& monitor)
    : changes_(part.layout, part.plan),
      part_(at_newest_checkpoint(part, monitor)),
      settings_(settings),
      monitor_(monitor),
      table_(map_input(layout(), plan().steps.table)),
      schedule_(plan(), table_.bytes()),
      inputs_(layout(), plan()),
      checkpoints_(slot_folder(layout(), plan()), part_.stored, settings.sync_interval(), monitor,
                   rows_and_stream()) {}

void OpenRun::go_back_for_change_since(double failure_time) {
  constexpr double most_lost_s = 600;
  const JobCursor at = job_cursor(newest().snapshot().cursor);
  const auto count = count_changes(layout());
  if (count == 0 || at == next_place_for_change(plan(), at)) return;
  if (const Change last = read_change(layout(), changes_.first_plan(), count);
      last.place || last.time < failure_time)
    return;
  const JobCursor start = plan().tiles ? JobCursor{.first_row = at.first_row} : JobCursor{.step = at.step};
  const bool to_start = start == start_cursor(plan());
  const auto& kept = slots().fallback();
  const bool loses_little =
      to_start ||
      (kept && (job_cursor(kept->snapshot().cursor) == start ||
                newest().checkpoint.counters.elapsed_s - kept->checkpoint.counters.elapsed_s < most_lost_s));
  const char* unit = plan().tiles ? "tile" : "step";
  if (!loses_little || !(to_start || is_sound(*kept)) || !slots().fall_back(to_start)) {
    return monitor_.notice(
        fmt::format("The run failed within a {0}, and has no recent checkpoint from before it. Change {1} "
                    "takes effect only if that {0} now succeeds.",
                    unit, count));
  }
  monitor_.notice(fmt::format(
      "The run failed within a {0}. Going back to before that {0}, so that change {1} can take effect.", unit,
      count));
}

void OpenRun::open_stream(bool replay) {
  const Buffer* streamed = changes_.first_plan().stream();
  if (streamed == nullptr) return;
  stream_ = std::make_unique<StreamFeed>(StreamStore(layout(), *streamed, newest().checkpoint), replay,
                                         settings_.expect_rows);
}

std::string OpenRun::job_order(const JobTuning& tuning) const {
  return encode(JobOrder{to_text(absolute_path(layout().root)), plan(), tuning,
                         changes_.replaced_since(newest().checkpoint), changes_.next_place()});
}

void OpenRun::follow_changes() {
  const Snapshot& from = newest().snapshot();
  const bool is_over =
      job_state(from).flag_set || (job_cursor(from.cursor).stage == 0 && is_at_end(part_, from.cursor));
  for (const auto& change : changes_.start_from(newest().checkpoint, is_over))
    monitor_.notice(change_text(change));
  if (changes_in_plan_ == changes_.applied()) return;
  part_.plan = plan_after(layout(), changes_.first_plan(), changes_.applied());
  changes_in_plan_ = changes_.applied();
  inputs_.follow(plan());
}

SupervisedWork::Description OpenRun::describe_attempt(const DeviceInfo& device,
                                                      std::optional<std::uint64_t> memory_limit,
                                                      const std::optional<Cursor>& until) {
  const auto fit = [&](std::uint64_t rows) {
    return fit_to_device(plan(), schedule_, device, memory_limit, rows);
  };
  // An attempt that repeats earlier work must have the same changes as that had.
  if (!until) follow_changes();
  Footprint footprint = fit(1);
  if (const JobCursor from = job_cursor(newest().snapshot().cursor); from.rows > footprint.tile_rows) {
    try {
      footprint = fit(from.rows);
    } catch (const Error&) {
      sync();
      if (!slots().fall_back(from.first_row == start_cursor(plan()).first_row)) throw;
      follow_changes();
      footprint = fit(1);
      monitor_.notice(
          fmt::format("The tile in progress does not fit in the memory there is now. Going on from row {}.",
                      count_text(job_cursor(newest().snapshot().cursor).first_row)));
    }
  }
  if (until) footprint = fit(std::max(footprint.tile_rows, job_cursor(*until).rows));
  return {job_order({footprint}), footprint.bytes};
}

std::uint64_t OpenRun::least_memory(const DeviceInfo& device) const {
  return stint::least_memory(plan(), device);
}

std::uint64_t OpenRun::digest_of_work(const Snapshot& snapshot) const {
  Checksum sum(snapshot.digest);
  const JobState state = job_state(snapshot);
  sum.add(fmt::format("{} {}", job_cursor(snapshot.cursor).step, state.flag_set));
  for (const auto& element : state.elements) sum.add(fmt::format(" {}", element.bits));
  for (const auto& count : state.row_files) {
    row_file_of(layout(), plan(), *plan().find_buffer(count.name))
        .read(row_count(newest().snapshot(), count.name), count,
              [&](std::span<const std::byte> rows) { sum.add(rows); });
  }
  return sum.value();
}

SupervisedWork::Steering OpenRun::attend(Request request) {
  checkpoints_.sync_if_due();
  // The results must not be replaced by those of an earlier step.
  const auto lost =
      request == Request::finish ? lost_checkpoint(layout(), newest().checkpoint) : std::nullopt;
  if (lost && newest().snapshot().cursor.before(lost->snapshot.cursor)) request = Request::none;
  JobNews news{.change_waits = changes_.has_new_change()};
  if (!stream_) return {request, news.change_waits ? std::optional(order::News{encode(news)}) : std::nullopt};
  // A streamed job finishes by taking no more rows.
  if (request == Request::finish) stream_->end_early();
  news.supply = stream_->poll();
  monitor_.status.set(&Status::rows_received, news.supply.rows);
  return {stream_->fault() || request == Request::stop ? Request::stop : Request::none,
          order::News{encode(news), stream_->is_short_of_room()}};
}

std::string OpenRun::launch_text(const InFlight& place) const {
  const JobCursor at = job_cursor(place.first);
  const Stage& stage = plan().stages.at(at.stage - 1);
  return fmt::format("{}: kernel '{}' (stage {}), step {}{}", stage.origin, stage.kernel, at.stage, at.step,
                     at.rows == 0 ? "" : fmt::format(", tile from row {}", at.first_row));
}

std::string OpenRun::advice_on_long_items() const {
  return "Stint cannot stop inside its work-items. Remove the cause that it has named, if any, or have the "
         "kernel do its work in steps, with step.batch.";
}

std::string OpenRun::advice_on_memory() const {
  return "Close other programs that use it, or list large buffers under [tiles].";
}

void OpenRun::commit(Snapshot snapshot, const std::string& device) {
  const JobCursor at = job_cursor(snapshot.cursor);
  // The worker reports a job that `stop --finish` has ended as complete, so the true progress is worked out
  // here.
  if (snapshot.progress == 1.0 && !job_state(snapshot).flag_set)
    snapshot.progress = schedule_.progress(at).value_or(1);
  checkpoints_.commit({.device = device,
                       .snapshot = snapshot,
                       .stream_seed = stream_ ? stream_->seed_at(at.first_row) : 0,
                       .changes = changes_.applied()},
                      steps_done(plan(), at),
                      plan().shard ? std::optional(plan().shard->index) : std::nullopt);
}

CheckpointWriter::OtherFiles OpenRun::rows_and_stream() {
  const auto flush_task = [this](const Checkpoint& checkpoint) {
    std::vector<RowFile> files;
    for (const auto& buffer : plan().buffers) {
      if (buffer.has_row_file()) files.push_back(row_file_of(layout(), plan(), buffer));
      if (!buffer.streamed()) continue;
      const auto segments = stream_segments(layout(), buffer, first_row_of(checkpoint));
      files.insert(files.end(), segments.begin(), segments.end());
    }
    return [files] { flush_row_files(files); };
  };
  const auto release = [this](const Checkpoint& oldest_kept) {
    if (stream_) stream_->drop_before(first_row_of(oldest_kept));
  };
  return {flush_task, release, [this] { return stream_ && stream_->is_short_of_room(); }};
}

}  // namespace stint
