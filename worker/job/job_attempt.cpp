#include "worker/job/job_attempt.hpp"

#include "shared/format/encoding.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "worker/memory/device_copy.hpp"

namespace stint {
namespace {

std::vector<std::string> read_only_faults(const Plan& plan) {
  std::vector<std::string> faults(plan.buffers.size());
  for (std::size_t i = 0; i < faults.size(); ++i) {
    if (plan.buffers[i].writable) continue;
    faults[i] = fmt::format(
        "{0}: a kernel changed the read-only buffer '{1}'.\n"
        "If it is meant to, add access = \"write\" to [buffers.{1}]. If not, look for a write past the end "
        "of another buffer.",
        plan.name, plan.buffers[i].name);
  }
  return faults;
}

}  // namespace

JobAttempt::JobAttempt(const EngineContext& context, order::Start start, ResidentBuffers& resident)
    : session_(context.session),
      job_(decode<JobOrder>(std::exchange(start.work, {}), "The supervisor's message")),
      engine_(context, std::move(start), read_only_faults(plan_)),
      planner_(schedule_, engine_.pacer(), job_.tuning,
               engine_.start().until ? engine_.start().until : job_.next_change,
               !session_.device.info.is_cpu()),
      buffers_(session_.device, engine_.queue(), session_.up, job_, resident),
      stages_(session_.device, session_.module, engine_.queue(), buffers_, job_, engine_.start().until),
      rows_(session_.device, engine_.queue(), session_.down, job_, engine_.start().from),
      tiles_(session_, engine_.queue(), engine_.integrity(), buffers_, rows_, job_),
      cursor_(job_cursor(engine_.start().from.cursor)),
      flag_set_(job_state(engine_.start().from).flag_set) {
  for (const auto& buffer : plan_.buffers) {
    const bool copied = job_.tuning.footprint.copies_snapshot && buffer.writable && !buffer.tiled;
    snapshot_copies_.push_back(copied ? touched_buffer(session_.device, engine_.queue(), buffer.bytes())
                                      : cl::Buffer());
  }
  if (plan_.steps.flag) flag_.emplace(session_.device.context, engine_.queue().queues.ordered(), 8);
  if (const auto most = most_elements_read(plan_); most > 0)
    elements_.emplace(session_.device, engine_.queue(), most);
  schedule_.hold(cursor_, job_state(engine_.start().from).elements);
}

void JobAttempt::restore(const SlotReader* slot) {
  const SlotLayout& layout = engine_.start().from.layout;
  buffers_.restore(slot, layout, engine_.integrity());
  if (slot != nullptr) settled_.restore(engine_.start().from, buffers_, engine_.integrity());
  if (cursor_.rows == 0) return;
  tiles_.load(cursor_);
  for (std::size_t i = 0; i < plan_.buffers.size(); ++i) {
    const Payload* payload = layout.find(plan_.buffers[i].name);
    if (payload == nullptr || !plan_.buffers[i].tiled) continue;
    tiles_.exchange(i, cursor_.rows, session_.up, [&](std::uint64_t offset, std::span<std::byte> piece) {
      slot->read(*payload, offset, piece);
    });
  }
}

bool JobAttempt::advance(bool finishing) {
  // Slices that all ended where elements are read would never offer a checkpoint the end of a step. One step
  // at a time also keeps the planner's second thread away from a schedule that changes.
  if (cursor_.fuel > 0) return take_turn(), true;
  const Slice& slice =
      planner_.next(cursor_, supply_, finishing || change_waits_ || plan_.steps.flag || elements_);
  if (slice.moves.empty() && slice.stopped_at != Action::read_elements) {
    if (slice.stopped_at == Action::finish) return false;
    engine_.wait_for_news("waiting for rows", 50ms);
  } else if (const auto long_move = first_long_move(slice); !long_move) {
    run_slice(slice);
  } else if (*long_move > 0) {
    run_slice(first_moves_of(slice, *long_move, cursor_, engine_.pacer()));
  } else {
    take_turn();
  }
  return true;
}

std::optional<std::size_t> JobAttempt::first_long_move(const Slice& slice) {
  const Suspender& suspender = engine_.suspender();
  for (std::size_t i = 0; suspender.is_alert() && i < slice.moves.size(); ++i) {
    const Move& move = slice.moves[i];
    // A launch that has begun from its other end must go on like that.
    if (move.action == Action::launch && (!job_.tuning.backwards || move.at.item == 0 || is_taking_turns_) &&
        suspender.wants(session_.module, plan_.stages[move.at.stage - 1].kernel, move.at))
      return i;
  }
  return std::nullopt;
}

void JobAttempt::take_turn() {
  const Move move = planner_.rest_of_launch(cursor_);
  const Variables now = variables(move.at);
  LongLaunchOrder order = stages_.order_turns(move, now);
  order.progress = schedule_.progress(cursor_);
  const auto after = engine_.suspender().take_turn(order);
  if (!after) return;
  is_taking_turns_ = after->item < move.end;
  cursor_ = is_taking_turns_ ? job_cursor(*after) : move.next;
}

bool JobAttempt::ends_early(bool finishing) const { return flag_set_ || (finishing && cursor_.stage == 0); }

// An attempt that repeats earlier work must reach the same cursor, so it leaves a new change waiting.
bool JobAttempt::ends_attempt() const {
  if (job_.next_change && !cursor_.before(*job_.next_change)) return true;
  return change_waits_ && !engine_.start().until && cursor_ == next_place_for_change(plan_, cursor_);
}

void JobAttempt::hear(const std::string& news) {
  const auto heard = decode<JobNews>(news, "The supervisor's message");
  supply_ = heard.supply;
  change_waits_ = heard.change_waits;
}

std::uint64_t JobAttempt::bytes_that_snapshots_wait_for() {
  return job_.tuning.footprint.copies_snapshot ? 0
                                               : slot_layout(plan_, 0).file_bytes() - settled_.saved_bytes();
}

SnapshotRequest JobAttempt::snapshot() {
  rows_.send_records();
  // A digest waits for the slices, and their time is no cost of the checkpoint's.
  if (settled_.has_any()) engine_.queue().wait_until_at_most(0);
  const auto began = Clock::now();
  JobState state{.flag_set = flag_set_};
  if (cursor_.item > 0 || cursor_.fuel > 0 || cursor_.repeat > 0) {
    const auto elements = schedule_.variables(cursor_).elements;
    state.elements.assign(elements.begin(), elements.end());
  }
  SnapshotRequest request{.snapshot = {.cursor = cursor_,
                                       .progress = schedule_.progress(cursor_),
                                       .layout = slot_layout(plan_, cursor_.rows)},
                          .from_copies = job_.tuning.footprint.copies_snapshot && cursor_.rows == 0,
                          .is_flushed_if_finished = flushes_last_checkpoint(plan_),
                          .source_state = [this, state]() mutable {
                            state.row_files = rows_.counts();
                            return encode(state);
                          }};
  for (std::size_t i = 0; i < plan_.buffers.size(); ++i) {
    if (request.snapshot.layout.find(plan_.buffers[i].name) == nullptr) continue;
    auto& memory = request.memory.emplace_back(SnapshotRequest::Memory{buffers_[i], snapshot_copies_[i]});
    memory.version = settled_.version_of(i, buffers_[i], cursor_, engine_.integrity());
    if (plan_.buffers[i].tiled)
      memory.download = [this, i](const auto& handle) {
        tiles_.exchange(i, cursor_.rows, session_.down, handle);
      };
  }
  request.preparation = since(began);
  return request;
}

Variables JobAttempt::variables(const JobCursor& cursor) const {
  Variables now = schedule_.variables(cursor);
  now.strides = buffers_.strides();
  return now;
}

void JobAttempt::run_slice(const Slice& slice) {
  SliceOutline outline = slice.outline;
  if (outline.extent.launches > 0) {
    outline.extent.kernel = plan_.stages[job_cursor(outline.extent.first).stage - 1].kernel;
    outline.extent.kernel_key = session_.module.key_of(outline.extent.kernel);
  }
  if (!engine_.begin_slice(outline)) return;
  SliceQueue& queue = engine_.queue();
  // An event costs as much as a short launch, so only each stage's first launch is timed.
  std::vector<bool> timed(plan_.stages.size());
  bool tests_flag = false;
  for (const Move& move : slice.moves) {
    if (move.action == Action::launch) {
      const Launch launch = move.launch();
      queue.begin_launch(launch, plan_.stages[move.at.stage - 1].kernel, !timed[move.at.stage - 1]);
      timed[move.at.stage - 1] = true;
      stages_.launch(move, variables(move.at), engine_.pacer().predict(launch));
      queue.end_launch();
    } else if (move.action == Action::begin_step) {
      buffers_.reset(variables(move.at));
    } else if (move.action == Action::end_step) {
      end_step(move);
      tests_flag = flag_.has_value();
    } else if (move.action == Action::load_tile) {
      tiles_.load(move.at);
      cursor_ = move.at;
      prefetch_next_tile();
    } else if (move.action == Action::store_tile) {
      tiles_.store(move.at);
    }
  }
  if (!slice.moves.empty()) cursor_ = slice.moves.back().next;
  if (slice.stopped_at == Action::read_elements) return end_slice_and_read_elements();
  engine_.end_slice(cursor_, schedule_.progress(cursor_));
  prefetch_next_tile();
  if (!tests_flag) return;
  // Nothing is queued past the test of `until` or `while`, since a step that should never run may crash or
  // hang.
  queue.wait_until_at_most(0);
  flag_set_ = flag_ends_job();
}

void JobAttempt::end_slice_and_read_elements() {
  elements_->enqueue(buffers_, schedule_.unread_elements(cursor_));
  const auto proof = engine_.integrity().ask_for_proof();
  engine_.end_slice(cursor_, schedule_.progress(cursor_), &proof);
  prefetch_next_tile();
  engine_.queue().wait_until_at_most(0);
  // After a reset that the driver hides, the values are anything. They could end the run as a mistake in the
  // job.
  IntegrityCheck::verify(proof);
  schedule_.hold(cursor_, elements_->collect());
}

void JobAttempt::end_step(const Move& move) {
  buffers_.swap();
  if (move.next.step % plan_.steps.record_every == 0) rows_.record(buffers_);
  if (const auto& flag = plan_.steps.flag) {
    const cl::Buffer& from = buffers_[*flag];
    engine_.queue().queues.ordered().enqueueReadBuffer(
        from, CL_FALSE, 0, traits(plan_.buffers[*flag].type).bytes, flag_->bytes().data());
  }
}

bool JobAttempt::flag_ends_job() const {
  const Number value = load_element(plan_.buffers[*plan_.steps.flag].type, flag_->bytes().data());
  return (as_double(value) == 0) == plan_.steps.ends_on_zero;
}

void JobAttempt::prefetch_next_tile() {
  if (cursor_.rows == 0 || tiles_.is_prefetching()) return;
  // This asks for no partial tile, because a stream may yet bring more rows for it.
  const Move next =
      planner_.first_move({.first_row = cursor_.first_row + cursor_.rows}, {supply_.rows, 0, supply_.ended});
  if (next.action == Action::load_tile) tiles_.prefetch(next.at);
}

}  // namespace stint
