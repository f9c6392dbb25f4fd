#include "worker/exec/exec_attempt.hpp"

#include <algorithm>

#include "shared/format/encoding.hpp"
#include "shared/journal/meeting_place.hpp"
#include "worker/exec/command_needs.hpp"

namespace stint::exec {
namespace {

using Next = CommandRunner::Next;

// A slice stays open this long for a program that is between two calls. A launch and the read of its result
// then share one slice, and one proof.
constexpr Seconds between_calls = 100us;
// An event costs as much as a short launch. So a launch that takes less than the first of these is not always
// timed, but a kind of launch that goes on is timed again after the second. That is stretched where many
// kinds take turns.
constexpr Seconds brief_launch = 200us;
constexpr Seconds between_timings = 2ms;
// An idle worker looks at the supervisor's orders this often, and tells it this often that it is not hung.
constexpr Seconds idle_wait = 10ms;
constexpr Seconds between_idle_beats = 1s;
// A few more slices may be ended before the next wait for room, and each needs the place of a proof.
constexpr std::size_t most_slices_in_flight = IntegrityCheck::most_open_proofs - 8;
// Handing a launch to the feed pays only if this many commands wait behind it.
constexpr CommandNumber backlog_worth_a_feed = 8;
// The first launches of a slice go ahead of any question to the driver, so that the feed has work meanwhile.
constexpr CommandNumber launches_before_a_look = 3;

// What a command moves on the device, which the slice's deadline must cover. A pixel has at most 16 bytes.
std::uint64_t bytes_moved_by(const journal::Command& command, ObjectTable& objects) {
  if (const auto* made = std::get_if<journal::CreateBuffer>(&command)) return made->bytes;
  if (const auto* made = std::get_if<journal::CreateImage>(&command)) return 16 * volume(made->size);
  if (const auto* fill = std::get_if<journal::Fill>(&command))
    return objects.memory(fill->to.memory).unit_bytes * volume(fill->size);
  if (const auto* copy = std::get_if<journal::Copy>(&command))
    return objects.memory(copy->to.memory).unit_bytes * volume(copy->size);
  if (const auto* write = std::get_if<journal::Write>(&command)) return write->data.size();
  return 0;
}

bool is_long_read(const journal::Record& record) {
  const auto* read = std::get_if<journal::Read>(&record.command);
  return read != nullptr && volume(read->size) > journal::largest_ring_read;
}

// A driver may also compile in order to answer a question.
bool may_build(const journal::Record& record) {
  return record.type == journal::BuildProgram::type || journal::is_question(record.type);
}

}  // namespace

ExecAttempt::ExecAttempt(const EngineContext& context, order::Start start)
    : context_(context),
      order_(decode<ExecOrder>(std::exchange(start.work, {}), "The supervisor's message")),
      engine_(context, std::move(start)) {}

void ExecAttempt::run() {
  engine_.run(*this);
  if (!is_over_) return;
  // The worker may serve another context, and this one's files and memory must go.
  delivery_.reset();
  unsaved_.reset();
  races_.reset();
  runner_.reset();
}

void ExecAttempt::restore(const SlotReader* slot) {
  const journal::MeetingPlace place(to_path(order_.meeting_place));
  devices_ = requested_devices(place, place.request(order_.context).value());
  SliceQueue& queue = engine_.queue();
  const Snapshot& from = engine_.start().from;
  const SavedContext saved = read_saved_context(slot, from.layout);

  if (!saved.runner.objects.programs.empty()) queue.allow_for_build();
  runner_.emplace(place.context_folder(order_.context), context_.session, devices_, queue.queues.ordered(),
                  saved.runner);
  if (slot != nullptr)
    restore_memory(*slot, from.layout, saved, runner_->objects(), queue, context_.session.up);
  runner_->trim(saved.runner.next);
  unsaved_.emplace(runner_->objects(), saved,
                   devices_.size() > 1 ? 0 : most_copied_bytes(context_.session.device.info));
  planner_.emplace(engine_.pacer(), context_.session.device.info, order_, engine_.start().until,
                   saved.launch_kinds,
                   LaunchPlanner::Hooks{[this, &queue] {
                                          feed_.drain();
                                          queue.allow_for_build();
                                        },
                                        [this](const std::string& text) { notice(text); }});
  previews_.emplace(journal::journal_file(place.context_folder(order_.context)));
  races_.emplace(place.context_folder(order_.context), runner_->objects(), context_.session.down.queue(),
                 saved.runner.next, runner_->replies().writer().finished());
  item_ = exec_cursor(from.cursor).item;
  items_ = exec_cursor(from.cursor).items;
  fuel_ = from.cursor.fuel;
  delivery_.emplace(engine_, *runner_, *races_, feed_, context_.session.device.info.is_cpu(),
                    [this](const Difference& difference) { take_difference(difference); });
  queue.queues.before_own_command = [this] { feed_.drain(); };
}

ExecCursor ExecAttempt::cursor() const {
  return {runner_->performed() + 1, item_, item_ == 0 && fuel_ == 0 ? 0 : items_, fuel_};
}

bool ExecAttempt::has_reached_until() const {
  const auto& until = engine_.start().until;
  return until && !Cursor(cursor()).before(*until);
}

// Right after a failure each launch is a slice, so that the supervisor knows which one fails if any does
// again.
bool ExecAttempt::is_suspect() const { return engine_.start().tuning.after_failure && !has_checkpoint_; }

bool ExecAttempt::may_run_side_by_side() const {
  return devices_.size() == 1 && context_.session.device.info.is_thread_safe() && !is_suspect();
}

// An attempt that checks another one's work must not be given that one's results.
bool ExecAttempt::awaits_race_results() const { return races_->awaited() != 0 && !engine_.start().until; }

bool ExecAttempt::has_reached_race_results() const {
  return awaits_race_results() && runner_->performed() >= races_->awaited();
}

void ExecAttempt::put_back_race_results() {
  finish_enqueued();
  while (!engine_.begin_slice({})) continue;
  races_->put_back(engine_.queue());
  has_diverged_ = false;
  end_slice();
  engine_.queue().wait_until_at_most(0);
}

void ExecAttempt::note_command() {
  const journal::Record& record = runner_->record();
  races_->note(record.command, record.number, runner_->replies().is_repeat(record.number));
}

// After a read, a checkpoint saves the program from ever being told two different things.
Boundary ExecAttempt::boundary() const {
  return {cursor(),
          follows_read_ || wants_preview_ || unsaved_->has_uploaded_much() || runner_->needs_checkpoint()};
}

SnapshotRequest ExecAttempt::snapshot() {
  // A resume could not put right a checkpoint that disagrees with what the program has read.
  finish_enqueued();
  while (has_diverged_ || has_reached_race_results()) {
    wait_for_room(engine_.queue());
    advance(false);
  }
  // The next worker starts after these commands, so the program must have heard of them all.
  for (finish_enqueued(); runner_->delivered() < runner_->performed(); finish_enqueued()) {
    engine_.queue().heartbeat.announce("waiting for the program to take its data");
    if (runner_->peek() == Next::nothing) runner_->wait(idle_wait);
  }
  wants_preview_ = false;
  if (cursor().is_within_launch())
    previews_->download(cursor().command, runner_->objects(), engine_.queue(), context_.session.down);
  SavedContext saved{runner_->state(), planner_->kinds()};
  if (is_over_) saved.runner.objects = {};
  SnapshotRequest request =
      snapshot_of(saved, unsaved_->note_snapshot(saved), runner_->objects(), engine_, context_.session);
  if (devices_.size() > 1) request.from_copies = false;
  request.snapshot.cursor = cursor();
  request.snapshot.progress = context_.phases.progress;
  uncommitted_ = saved.runner.next;
  has_checkpoint_ = true;
  return request;
}

void ExecAttempt::committed() {
  if (const auto next = std::exchange(uncommitted_, {})) {
    runner_->trim(*next);
    races_->trim(*next);
  }
  previews_->publish(cursor().is_within_launch() ? cursor().command : 0, runner_->replies().writer());
}

bool ExecAttempt::is_at_transfer() {
  return runner_->peek() == Next::other && is_transfer(runner_->record());
}

// A transfer is enqueued at once, so that it starts as soon as the kernel before it ends.
void ExecAttempt::wait_for_room(SliceQueue& queue) {
  const auto room = queue.room();
  const Next next = runner_->peek();
  const bool needs_room = next == Next::launch || (next == Next::other && !is_at_transfer());
  while (queue.in_flight() >= most_slices_in_flight || (needs_room && queue.paced_slices() > room))
    delivery_->await_oldest();
  has_room_ = queue.paced_slices() <= room;
}

bool ExecAttempt::advance(bool /*finishing*/) {
  delivery_->tell();
  const Next next = runner_->peek();
  if (engine_.suspender().is_on_trial() &&
      ((next != Next::launch && next != Next::other) || has_reached_race_results()))
    Suspender::end_trial();
  if (has_reached_race_results()) {
    put_back_race_results();
    return true;
  }
  if (has_reached_until()) return false;
  if (next == Next::nothing) {
    is_over_ = runner_->is_finished();
    if (!is_over_) wait_for_program();
    return !is_over_;
  }
  if (next == Next::launch && has_room_) start_with_launch();
  if (next == Next::other && (has_room_ || is_at_transfer())) start_with_other();
  if (next == Next::finish) finish_enqueued();
  if (next == Next::deliver) engine_.queue().in_flight() > 1 ? delivery_->await_oldest() : finish_enqueued();
  wants_preview_ = cursor().is_within_launch() && previews_->are_due(cursor().command, runner_->objects());
  if (wants_preview_ || unsaved_->has_uploaded_much()) engine_.hurry_checkpoint();
  last_busy_ = Clock::now();
  return true;
}

void ExecAttempt::start_with_launch() {
  KernelLaunch& launch = runner_->launch();
  engine_.queue().use_device(context_.session.device, devices_.at(launch.device()));
  if (engine_.suspender().wants(launch.module(), launch.kernel().name, cursor()) && take_turn(launch)) return;
  const auto part = planner_->plan(launch, runner_->performed() + 1, item_);
  if (!part.is_whole && item_ == 0 && runner_->must_finish_before_cutting()) return finish_enqueued();

  SliceOutline outline;
  outline.add(part.launch, engine_.pacer());
  outline.extent.kernel = launch.kernel().name;
  outline.extent.kernel_key = launch.module().key_of(launch.kernel().name);
  outline.extent.from = cursor();
  const auto command = cursor().command;
  outline.extent.to =
      part.launch.end == launch.items() ? ExecCursor{command + 1} : ExecCursor{command, part.launch.end};
  if (!engine_.begin_slice(outline)) return;
  const bool is_brief = part.is_whole && !outline.careful && outline.forecast.likely < brief_launch;
  enqueue_part(part, !is_brief);
  if (!part.is_whole || outline.careful || is_suspect()) return end_slice();
  fill_slice(outline);
}

bool ExecAttempt::take_turn(KernelLaunch& launch) {
  // A turn waits for the device, so the program first hears of all that came before it.
  if (delivery_->proven() < runner_->performed() || runner_->must_finish_before_cutting()) finish_enqueued();
  const auto request = planner_->plan_turns(launch, cursor());
  if (!request) return false;
  const auto after = engine_.suspender().take_turn(
      {launch.module(), launch.kernel().name, *request, launch.argument_bytes(),
       [&](const auto& kernel) { launch.set_arguments(*kernel); },
       [&](const LaunchPiece& piece) { runner_->enqueue(engine_.queue(), piece); }, progress()});
  if (!after) return false;
  fuel_ = after->fuel;
  move_within_launch(after->item);
  return true;
}

// A build blocks this thread, so the program first hears of all that came before it. A program may have
// waited before a release, and work that is done again knows nothing of that wait.
bool ExecAttempt::needs_idle_device(const journal::Record& record) {
  const auto* release = std::get_if<journal::Release>(&record.command);
  return may_build(record) || (release != nullptr && runner_->objects().is_view(release->object) &&
                               context_.session.device.info.frees_views_early());
}

void ExecAttempt::start_with_other() {
  if (needs_idle_device(runner_->record())) finish_enqueued();
  SliceOutline outline;
  outline.has_only_transfers = true;
  if (engine_.begin_slice(outline)) fill_slice(outline);
}

void ExecAttempt::fill_slice(SliceOutline& outline) {
  const Pacer& pacer = engine_.pacer();
  SliceQueue& queue = engine_.queue();
  const auto began = Clock::now();

  std::uint64_t read_bytes = 0;
  // A slice ends after this much has been read, so that the program copies one part while the next comes
  // down.
  const auto most_read_bytes = runner_->replies().writer().data_capacity() / 4;
  bool has_waited = false;

  for (bool is_empty = outline.extent.launches == 0;; is_empty = false) {
    const Next next = runner_->peek();
    if (next == Next::finish || next == Next::deliver || has_reached_until() || has_reached_race_results())
      break;
    if (!is_empty && (read_bytes >= most_read_bytes || since(began) >= pacer.target() / 2)) break;
    if (next == Next::nothing) {
      if (std::exchange(has_waited, true) || !wait_within_slice()) break;
      continue;
    }
    has_waited = false;
    if (!is_empty && !keeps_filling_for_program()) break;
    if (!has_room_ && !is_at_transfer()) break;
    if (next == Next::other) {
      // Behind the read, the launch's proof would wait for the next kernel that fills the device.
      if (outline.extent.launches > 0 && runner_->record().predecessors && is_long_read(runner_->record()))
        break;
      outline.has_only_transfers &= is_at_transfer();
      if (!is_empty && needs_idle_device(runner_->record())) break;
      if (may_build(runner_->record())) queue.allow_for_build();
      if (const auto words = runner_->awaited_words()) {
        queue.amend(outline);
        return end_slice(words);
      }
      read_bytes += perform_other();
      continue;
    }
    KernelLaunch& launch = runner_->launch();
    if (is_suspect() || !queue.is_on(devices_.at(launch.device()))) break;
    if (engine_.suspender().wants(launch.module(), launch.kernel().name, cursor())) break;
    const auto part = planner_->plan(launch, runner_->performed() + 1, 0);
    if (!part.is_whole || pacer.is_careful(part.launch.at) || !outline.accepts(part.launch, pacer)) break;
    if (outline.extent.launches == 0) {
      outline.extent.from = cursor();
      outline.extent.kernel = launch.kernel().name;
      outline.extent.kernel_key = launch.module().key_of(launch.kernel().name);
    }
    outline.add(part.launch, pacer);
    outline.extent.to = ExecCursor{cursor().command + 1};
    if (outline.extent.launches == 1) queue.amend(outline);
    enqueue_part(part, false);
  }
  queue.amend(outline);
  end_slice();
}

// A program may wait for one command while it has later ones under way. It then hears as soon as it can, so
// that it sends more before the device runs dry. Returns false if the open slice must end for that.
bool ExecAttempt::keeps_filling_for_program() {
  constexpr int reads_remembered = 4;
  const auto wanted = runner_->wanted();
  if (wanted > runner_->delivered() && wanted <= runner_->performed()) {
    if (wanted == last_read_) reads_likely_awaited_ = reads_remembered;
    if (wanted > delivery_->covered()) return false;
    if (runner_->performed() - delivery_->covered() > launches_before_a_look) delivery_->look_and_tell();
  }
  // The worker can reach a read before the program has begun to wait for it.
  if (last_read_ != runner_->performed() || reads_likely_awaited_ == 0 ||
      runner_->record().type == journal::Read::type)
    return true;
  --reads_likely_awaited_;
  return false;
}

// Gives a program that is between two calls a moment. Returns false if the open slice should end instead.
bool ExecAttempt::wait_within_slice() {
  const auto wanted = runner_->wanted();
  if (wanted > delivery_->covered()) return false;
  const CommandQueues& queues = engine_.queue().queues;
  if (feed_.is_idle()) {
    queues.flush();
  } else {
    for (cl_command_queue busy : queues.busy_queues()) feed_.flush(busy);
  }
  if (wanted > runner_->delivered() && !delivery_->try_soon(wanted)) return false;
  runner_->wait(between_calls);
  return true;
}

double ExecAttempt::progress() const {
  return item_ == 0 ? 0 : static_cast<double>(item_) / static_cast<double>(items_);
}

void ExecAttempt::end_slice(const std::optional<IntegrityCheck::Words>& words) {
  if (words) note_command();
  const auto last = runner_->performed() + (words ? 1 : 0);
  // Saving waits for the device, which is free only if the program does so too, with nothing behind its read.
  const auto* awaited_read =
      words && runner_->backlog() == 1 ? &std::get<journal::Read>(runner_->record().command) : nullptr;
  bool saves_races = false;
  feed_.run([&] {
    if (last == delivery_->covered()) return engine_.end_slice(cursor(), progress());
    saves_races = races_->try_download(last, engine_.queue(), awaited_read);
    auto proof = engine_.integrity().ask_for_proof(words);
    if (saves_races) races_->note_fetched(proof.fetched);
    if (words) runner_->perform_fetched(proof.fetched);
    engine_.end_slice(cursor(), progress(), &proof);
    delivery_->cover_performed(std::move(proof));
  });
  follows_read_ |= words.has_value();
  if (saves_races) delivery_->await_all();
}

void ExecAttempt::enqueue_part(const LaunchPlanner::Part& part, bool must_be_timed) {
  SliceQueue& queue = engine_.queue();
  KernelLaunch& launch = runner_->launch();
  auto& last_timed = timed_at_[part.launch.kind];
  const bool is_timed =
      must_be_timed || queue.must_time_next_launch() ||
      since(last_timed) > between_timings * std::clamp<std::size_t>(timed_at_.size(), 1, 32);
  if (is_timed) last_timed = Clock::now();

  if (!part.why_uncut.empty())
    engine_.kernels().treat(engine_.kernels().id_of(launch.kernel().name), Treatment::unprotected,
                            part.why_uncut);
  const bool is_as_asked = part.is_whole && launch.can_run_as_asked();
  const auto needs = is_as_asked && runner_->record().predecessors && may_run_side_by_side()
                         ? needs_of(runner_->record(), launch,
                                    engine_.pacer().share_of_device(launch.range()), runner_->objects())
                         : std::nullopt;
  queue.begin_launch(part.launch, launch.kernel().name, is_timed, needs);
  if (is_as_asked) {
    if (const LaunchPiece whole = launch.as_asked(); !try_to_feed(part.launch, whole))
      feed_.run([&] { runner_->enqueue(queue, whole); });
  } else {
    feed_.drain();
    for (const LaunchPiece& piece : launch.pieces(part.launch, context_.session.device.info))
      runner_->enqueue(queue, piece);
  }
  queue.end_launch();
  move_within_launch(part.launch.end);
}

bool ExecAttempt::try_to_feed(const Launch& launch, const LaunchPiece& piece) {
  const DeviceInfo& device = context_.session.device.info;
  const SliceQueue& queue = engine_.queue();
  const journal::Wishes wishes = runner_->record().wishes;
  // The read that ends a round trip is no backlog.
  const bool pays =
      !feed_.is_idle() || (feed_.is_warm() && runner_->backlog() > 2) ||
      (runner_->backlog() >= backlog_worth_a_feed && engine_.pacer().predict(launch) < brief_launch);
  if (!pays || device.is_cpu() || !may_run_side_by_side() || wishes.timing || wishes.verdict ||
      !queue.may_be_bypassed(*piece.kernel, piece.box, piece.local))
    return false;
  runner_->launch().note_uses();
  runner_->launch().give_arguments(*piece.kernel,
                                   [this](auto... argument) { feed_.add_argument(argument...); });
  feed_.launch(queue.queues.queue()(), piece);
  return true;
}

void ExecAttempt::move_within_launch(std::uint64_t item) {
  follows_read_ = false;
  items_ = runner_->launch().items();
  item_ = runner_->is_refused() || item == items_ ? 0 : item;
  if (cursor().is_within_launch()) return;
  note_command();
  runner_->end_launch();
}

std::uint64_t ExecAttempt::perform_other() {
  const journal::Command& command = runner_->record().command;
  if (const auto* write = std::get_if<journal::Write>(&command)) unsaved_->note_upload(write->data.size());
  const auto* read = std::get_if<journal::Read>(&command);
  const auto read_bytes =
      read == nullptr ? 0 : runner_->objects().memory(read->from.memory).unit_bytes * volume(read->size);
  follows_read_ = read != nullptr;
  if (read != nullptr) last_read_ = runner_->record().number;
  const bool is_brief = is_transfer(runner_->record()) || std::holds_alternative<journal::Copy>(command) ||
                        std::holds_alternative<journal::Fill>(command);
  if (!is_brief) feed_.drain();
  engine_.queue().allow_for_bytes(read_bytes + bytes_moved_by(command, runner_->objects()));
  note_command();
  CommandQueues& queues = engine_.queue().queues;
  const auto needs = may_run_side_by_side() ? needs_of(runner_->record(), runner_->objects()) : std::nullopt;
  // A release that must wait has done so, and for any other the driver keeps the object while it is in use.
  const bool is_release = std::holds_alternative<journal::Release>(command);
  const auto& queue = needs ? queues.for_command(*needs) : is_release ? queues.queue() : queues.ordered();
  const auto await_copies = [this] {
    engine_.queue().wait_for(context_.session.down.tasks.last(), "writing a checkpoint");
  };
  const auto perform = [&] { runner_->perform(queue, queues.is_beside_others(), await_copies); };
  is_brief ? feed_.run(perform) : perform();
  return read_bytes;
}

void ExecAttempt::wait_for_program() {
  SliceQueue& queue = engine_.queue();
  if (runner_->wanted() > runner_->delivered() && runner_->delivered() < runner_->performed()) {
    const auto before = runner_->delivered();
    finish_wanted();
    last_busy_ = Clock::now();
    if (runner_->delivered() > before) return;
  } else if (!queue.retire_ended()) {
    return runner_->wait(std::clamp<Seconds>(since(last_busy_) / 16, between_calls, 1ms));
  } else if (runner_->delivered() < runner_->performed()) {
    finish_enqueued();
  }
  if (runner_->needs_checkpoint()) {
    if (!uncommitted_) engine_.hurry_checkpoint();
    return engine_.wait_for_news("waiting for room in the journal", uncommitted_ ? idle_wait : 0s);
  }
  // The last slice's deadline stands until the supervisor hears that there is none.
  if (since(last_busy_) >= idle_wait &&
      (announced_idle_ < last_busy_ || since(announced_idle_) > between_idle_beats)) {
    queue.heartbeat.announce("waiting for the program");
    announced_idle_ = Clock::now();
  }
  runner_->wait(idle_wait);
}

// Waits for the command that the program waits for. Later slices keep the device busy while the program goes
// on.
void ExecAttempt::finish_wanted() {
  const auto wanted = runner_->wanted();
  if (wanted >= delivery_->covered() || wanted <= delivery_->proven()) return finish_enqueued();
  delivery_->await(wanted);
}

// Waits for all that is enqueued, and tells the program.
void ExecAttempt::finish_enqueued() {
  if (delivery_->covered() < runner_->performed()) {
    while (!engine_.begin_slice({})) continue;
    end_slice();
  }
  delivery_->await_all();
}

void ExecAttempt::take_difference(const Difference& difference) {
  if (awaits_race_results()) {
    has_diverged_ = true;
    return;
  }
  const auto& name = difference.memory_name;
  const auto what = name.empty()
                        ? "a buffer"
                        : fmt::format("'{}', from kernel '{}',", name, name.substr(0, name.find('.')));
  if (order_.inexact) {
    return notice(
        fmt::format("When its work was done again, {} held other bytes than the program had read. Going on, "
                    "with --inexact.",
                    what));
  }
  refuse(
      "When its work was done again after a failure, {} held other bytes than the program had already read.\n"
      "The kernel's work-items may race, as atomic additions of floats do. If that is acceptable, add "
      "--inexact.",
      what);
}

void ExecAttempt::notice(const std::string& text) {
  if (notices_.insert(text).second) context_.channel.send(report::Notice{text});
}

}  // namespace stint::exec
