#include "supervisor/exec/context_work.hpp"

#include "shared/base/checksum.hpp"
#include "shared/format/encoding.hpp"
#include "shared/journal/exec_cursor.hpp"
#include "shared/journal/stored/context_driver.hpp"
#include "shared/platform/machine/usable_memory.hpp"
#include "supervisor/device/device_choice.hpp"
#include "supervisor/device/workers/watched_worker.hpp"
#include "supervisor/exec/exec_folder.hpp"
#include "supervisor/exec/folder/program_folder.hpp"
#include "supervisor/exec/watch/signal_times.hpp"

namespace stint {
namespace {

Recorder open_recorder(const ContextSetting& setting, std::uint32_t context, std::uint64_t identity) {
  const Path folder = setting.place.context_folder(context);
  const journal::HistoryStart start{.context = context, .devices = identity};
  const auto* stored = setting.stored_context(context);
  if (stored != nullptr && stored->checkpoint)
    return {setting.histories, folder, start, exec_cursor(stored->checkpoint->snapshot().cursor),
            stored->history};
  // A context that starts over must not leave an old checkpoint beside its new history, even in a power cut.
  if (stored != nullptr) {
    remove_checkpoints(folder);
    flush_folder(folder);
  }
  return {setting.histories, folder, start, {}, std::nullopt};
}

// A driver that was updated in its place must not cost the run. Any other one never gets here, since
// ShownDrivers makes its device another one.
ContextDriver driver_to_go_on_with(const ContextSetting& setting, std::uint32_t context,
                                   const DeviceInfo& device) {
  ContextDriver now{fmt::format("{} {}", device.platform, device.driver)};
  const auto* stored = setting.stored_context(context);
  if (stored == nullptr || !stored->checkpoint || stored->checkpoint->snapshot().source_state.empty())
    return now;
  const auto before =
      decode<ContextDriver>(stored->checkpoint->snapshot().source_state, to_text(stored->checkpoint->slot));
  if (before.driver.empty() || before.driver == now.driver) return now;
  const auto change = fmt::format("{} has worked on the driver \"{}\" so far, and now finds \"{}\".",
                                  program_name(setting.request.program), before.driver, now.driver);
  setting.monitor.warning(change + " Going on with that one.");
  return now;
}

}  // namespace

const StoredRun::Context* ContextSetting::stored_context(std::uint32_t number) const {
  return stored != nullptr && stored->contexts().contains(number) ? &stored->contexts().at(number) : nullptr;
}

CheckpointWriter ContextWork::open_checkpoints(const ContextSetting& setting) {
  SlotFolder slots{context_checkpoints(folder_), context_fingerprint(setting.request.program, order_.context),
                   ExecCursor{1}};
  slots.kept_age = 2 * signal_delay;
  // If the history stops growing, a resume needs the last checkpoint that it covers.
  slots.is_fallback = [this](const Cursor& cursor) {
    return recorder_.written().covers(exec_cursor(cursor));
  };
  slots.least_version = program_run_version;
  const auto* stored = setting.stored_context(order_.context);
  auto newest = stored != nullptr ? stored->checkpoint : std::nullopt;
  if (!newest) {
    Slots::create(slots, false, Durability::unflushed);
    std::vector<Fault> faults;
    auto found = survey_slots(slots.path, slots.fingerprint, faults);
    if (found.empty()) fail(ExitCode::storage, "The files in {} have gone.", to_text(slots.path));
    newest = std::move(found.front());
  }
  const auto flush_task = [this](const Checkpoint&) {
    has_flushed_ = true;
    return [this, covered = std::exchange(unflushed_fallback_, {})] {
      flush_way_to_slots();
      if (covered) flush_checkpoint(*covered);
    };
  };
  return {std::move(slots),
          std::move(*newest),
          setting.request.settings.sync_interval(),
          setting.monitor,
          {.flush_task = flush_task}};
}

void ContextWork::flush_way_to_slots() {
  flush_folder(folder_);
  histories_.flush();
}

void ContextWork::go_back_before_interruption(bool ended_abruptly) {
  const auto last = recorder_.last_before_interruption(ended_abruptly);
  const auto is_before = [&](const Cursor& cursor) { return exec_cursor(cursor).last_begun() <= *last; };
  if (!last || is_before(slots().newest().snapshot().cursor)) return;
  flush_way_to_slots();
  slots().go_back(is_before);
  histories_.note_resumable(order_.context, context_position(resumable()));
}

void ContextWork::hold_checkpoint_before_signal() {
  const auto last = recorder_.last_before_signal();
  if (!last) return slots().let_go();
  slots().hold([&](const Cursor& cursor) { return exec_cursor(cursor).last_begun() <= *last; });
}

ExecCursor ContextWork::resumable() {
  const auto history = recorder_.written();
  for (const auto& stored : {std::optional(slots().newest()), slots().fallback()}) {
    if (stored && history.covers(exec_cursor(stored->snapshot().cursor)))
      return exec_cursor(stored->snapshot().cursor);
  }
  return {};
}

Keep ContextWork::end_history() {
  recorder_.mark_end();
  if (has_flushed_) histories_.flush();
  const auto history = recorder_.written();
  const ExecCursor reached = history.has_end ? ExecCursor{history.done + 1} : resumable();
  histories_.note_resumable(order_.context, context_position(reached));
  if (history.has_end) return Keep::history;
  if (reached.last_begun() == 0) return Keep::nothing;
  sync();
  return Keep::history_and_checkpoints;
}

ContextWork::ContextWork(const ContextSetting& setting, std::uint32_t context, const DeviceInfo& device,
                         bool has_several_devices, std::uint64_t identity)
    : program_name_(program_name(setting.request.program)),
      has_several_devices_(has_several_devices),
      order_{to_text(absolute_path(setting.run.contexts())), context, setting.request.program.whole_kernels,
             setting.request.program.inexact},
      driver_(encode(driver_to_go_on_with(setting, context, device))),
      histories_(setting.histories),
      folder_(setting.place.context_folder(context)),
      bulk_memory_(folder_, usable_memory_bytes()),
      recorder_(open_recorder(setting, context, identity)),
      checkpoints_(open_checkpoints(setting)),
      // Under a watchdog, one hang is more likely a reset, and a whole launch may well cause another.
      hangs_before_whole_(watchdog_of(device, setting.request.settings).limit ? 2 : 1) {}

// Work-groups that wait for each other never finish when their launch is cut.
void ContextWork::note_failure(const WorkerFailure& failure) {
  const auto& place = failure.phase.in_flight;
  // A trial has come before the attempt that was to run a launch whole.
  if (failure.kind == WorkerFailure::Kind::trial_over) order_.try_whole = tried_whole_;
  if (failure.kind != WorkerFailure::Kind::hang || !place || place->to.fuel > 0) return;
  const ExecCursor at = exec_cursor(place->first);
  const bool was_cut = at.item > 0 || place->first_end < at.items;
  if (was_cut && ++hangs_when_cut_[at.command] == hangs_before_whole_) order_.try_whole = at.command;
}

SupervisedWork::Description ContextWork::describe_attempt(const DeviceInfo& /*device*/,
                                                          std::optional<std::uint64_t> /*memory_limit*/,
                                                          const std::optional<Cursor>& /*until*/) {
  Description description{.text = encode(order_), .source = Source::exec};
  tried_whole_ = std::exchange(order_.try_whole, 0);
  return description;
}

std::future<void> ContextWork::prepare_commit(const Snapshot& snapshot) {
  return std::async(std::launch::async,
                    [this, at = exec_cursor(snapshot.cursor)] { recorder_.catch_up(at); });
}

void ContextWork::commit(Snapshot snapshot, const std::string& device) {
  const ExecCursor at = exec_cursor(snapshot.cursor);
  hangs_when_cut_.erase(hangs_when_cut_.begin(), hangs_when_cut_.lower_bound(at.command));
  snapshot.progress = context_position(snapshot.cursor).progress;
  snapshot.source_state = driver_;
  hold_checkpoint_before_signal();
  if (const auto& covered = slots().fallback(); covered && !recorder_.written().covers(at))
    unflushed_fallback_ = covered;
  checkpoints_.commit({.device = device, .snapshot = std::move(snapshot)}, at.command - 1, order_.context);
  histories_.note_resumable(order_.context, context_position(resumable()));
  if (owes_checkpoint_.exchange(false)) start_sync();
}

SupervisedWork::Steering ContextWork::attend(Request request) {
  checkpoints_.sync_if_due();
  if (!owes_checkpoint_) return {request};
  // Windows gives a closing program only a few seconds, so what there is is flushed first.
  start_sync();
  if (exec_cursor(slots().newest().snapshot().cursor).command <= recorder_.last_sent())
    return {request, order::News{.checkpoint_now = true}};
  owes_checkpoint_ = false;
  return {request};
}

std::string ContextWork::launch_text(const InFlight& place) const {
  return fmt::format("{}: kernel '{}', command {}", program_name_, place.kernel,
                     exec_cursor(place.first).command);
}

std::string ContextWork::advice_on_long_items() const {
  return "Stint cannot stop inside its work-items. Remove the cause that it has named, if any, or have the "
         "program spread that work over several launches.\n"
         "If the kernel's work-groups wait for each other, name it with --whole.";
}

std::string ContextWork::advice_on_memory() const {
  return "Close other programs that use it, or have this program use smaller buffers.";
}

}  // namespace stint
