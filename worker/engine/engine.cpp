#include "worker/engine/engine.hpp"

namespace stint {

Engine::Engine(const EngineContext& context, order::Start start, std::vector<std::string> read_only_faults)
    : context_(context),
      start_(std::move(start)),
      pacer_(start_.tuning, context.session.device.info),
      queue_(context.session.device, pacer_, start_.tuning, context.phases,
             {context.session.up, context.session.down}),
      integrity_(context.session.device, context.session.module, queue_, context.session.down,
                 std::move(read_only_faults)),
      snapshotter_(queue_, integrity_, context.session.down),
      suspender_(*this, context_, start_.tuning),
      must_secure_progress_(start_.tuning.after_failure) {}

void Engine::run(WorkSource& source) {
  source_ = &source;
  kernels().launch_time = Seconds(start_.from.launch_s);
  {
    std::optional<SlotReader> slot;
    if (!start_.slot.empty()) slot.emplace(to_path(start_.slot), start_.from);
    source.restore(slot ? &*slot : nullptr);
    if (slot) suspender_.restore(*slot, start_.from.layout);
    if (slot) snapshotter_.restore(*slot, start_.from.layout);
    const auto wait = [done = queue_.queues.mark()] { sleep_until_complete(done); };
    queue_.wait_for(context_.session.up.tasks.add(wait), "preparing the buffers");
  }
  timer_.emplace(source.boundary());

  while (true) {
    source.wait_for_room(queue_);
    queue_.heartbeat.watch_transfers();
    report_checkpoint();
    take_orders(0s);
    suspender_.look_at_slices(source.boundary().cursor);

    const bool finishing = halt_ && halt_->finish;
    if (source.ends_early(finishing)) return end_attempt(true);
    if (source.ends_attempt()) return end_attempt(false);
    if (halt_ && !finishing && timer_->may_halt(source.boundary(), Clock::now())) return end_attempt(false);
    if (is_checkpoint_due()) {
      if (lent_->halt) return end_attempt(false);
      checkpoint(false, false);
    }
    if (!source.advance(finishing)) return end_attempt(!start_.until);
  }
}

// A program's memory is not known when the slot is lent, so its cost is looked at only now.
bool Engine::is_checkpoint_due() {
  if (!lent_ || suspender_.is_on_trial() || !timer_->is_due(source_->boundary(), Clock::now())) return false;
  // Where work-items stop depends on timing, so work that is to be done twice must end where none is stopped.
  if (suspender_.has_stopped_items() && (lent_->halt || queue_.doubtful())) {
    suspender_.drain();
    return false;
  }
  if (const auto latest = std::exchange(lent_->latest, {})) {
    timer_->put_off_for(source_->bytes_that_snapshots_wait_for() + suspender_.saved_bytes(), *latest);
    context_.phases.checkpoint_interval = timer_->interval();
  }
  return timer_->is_due(source_->boundary(), Clock::now());
}

bool Engine::begin_slice(const SliceOutline& outline) {
  if (queue_.wait_for_room_beside(outline)) return false;
  timer_->sliced(source_->boundary(), Clock::now());
  slice_is_careful_ = outline.careful;
  queue_.open(outline);
  return true;
}

void Engine::end_slice(const Cursor& next, std::optional<double> progress,
                       const IntegrityCheck::Proof* proof) {
  queue_.close(proof != nullptr ? proof->read : integrity_.tick());
  context_.phases.cursor = next;
  context_.phases.progress = progress;
  if (slice_is_careful_) queue_.wait_until_at_most(0);
}

void Engine::wait_for_news(const std::string& doing, Seconds timeout) {
  snapshotter_.wait();
  report_checkpoint();
  queue_.heartbeat.announce(doing);
  take_orders(timeout);
}

void Engine::take_orders(Seconds timeout) {
  for (auto order = context_.channel.receive(timeout); order; order = context_.channel.receive(0s)) {
    if (const auto* lend = std::get_if<order::Lend>(&*order)) {
      source_->committed();  // The next slot is lent only after the last one is committed.
      lent_ = *lend;
      timer_->lent(lend->due, Clock::now());
    } else if (const auto* halt = std::get_if<order::Halt>(&*order)) {
      halt_ = *halt;
    } else if (const auto* news = std::get_if<order::News>(&*order)) {
      source_->hear(news->text);
      if (news->checkpoint_now) timer_->hurry();
    }
  }
}

void Engine::checkpoint(bool last, bool finished) {
  SnapshotRequest request = source_->snapshot();
  suspender_.add_to(request);
  request.snapshot.slow_ranges = pacer_.slow_ranges();
  if (const Cursor& at = request.snapshot.cursor; at.item > 0 || at.fuel > 0)
    request.snapshot.launch_s = kernels().launch_time.count();
  if (finished) request.snapshot.progress = 1;
  request.will_be_flushed = finished ? request.is_flushed_if_finished : last && halt_;
  if (std::exchange(must_secure_progress_, false) || last) request.from_copies = false;
  timer_->taken(source_->boundary());
  snapshotter_.take(to_path(std::exchange(lent_, {})->slot), std::move(request));
  report_checkpoint(last, finished);
}

void Engine::report_checkpoint(bool last, bool finished) {
  auto written = snapshotter_.collect();
  if (!written) return;
  // The supervisor may end this process at any time from now on, and the kernels' printf must not be lost.
  static_cast<void>(std::fflush(stdout));
  queue_.heartbeat.announce("writing a checkpoint");
  context_.channel.send(report::Saved{.snapshot = std::move(written->snapshot),
                                      .last = last,
                                      .finished = finished,
                                      .ended_itself = finished && source_->ends_early(false),
                                      .doubtful = queue_.doubtful(),
                                      .cost = written->cost,
                                      .counters = context_.phases.counters,
                                      .work_digest = written->work_digest});
}

void Engine::end_attempt(bool finished) {
  if (suspender_.is_on_trial()) Suspender::end_trial();
  queue_.wait_until_at_most(0);
  suspender_.look_at_slices(source_->boundary().cursor);
  report_checkpoint();
  // The last checkpoint makes an unfinished earlier one useless, so it takes over that one's slot.
  if (const auto slot = snapshotter_.abandon()) lent_ = {to_text(*slot)};
  queue_.wait_for(context_.session.up.tasks.last(), "finishing an upload");
  while (!lent_) {
    queue_.heartbeat.announce("waiting for a slot");
    take_orders(1s);
  }
  checkpoint(true, finished);
}

}  // namespace stint
