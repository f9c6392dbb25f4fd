#include "supervisor/exec/recorder.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "shared/journal/meeting_place.hpp"
#include "supervisor/exec/watch/signal_times.hpp"

namespace stint {
namespace {

using EntryKind = journal::HistoryEntry::Kind;

// Waking at every command would cost the program a system call each time. The worker wakes the recorder
// sooner when large replies are waiting.
constexpr Seconds between_recordings = 20ms;
constexpr std::uint64_t most_unwritten_bytes = 256 * kib;
constexpr std::uint64_t most_bytes_awaiting_room = 32 * mib;
constexpr std::size_t most_uploads_summed_at_once = 16;

// The history may cost a program this share of its time, and always this long.
constexpr double most_delay_share = 0.05;
constexpr Seconds harmless_delay = 100ms;
// A history of up to this size is kept at any cost, so that a busy moment does not end one.
constexpr std::uint64_t small_history_bytes = 256 * mib;

bool is_large_upload(const journal::Record* command) {
  return command != nullptr && command->type == journal::Write::type &&
         command->body.size() > journal::piece_bytes / 4;
}

bool is_owed_a_reply(const journal::Record& command) {
  return command.wishes.timing || command.wishes.verdict || journal::has_answer(command.type);
}

}  // namespace

Recorder::Recorder(Histories& histories, const Path& context_folder, const journal::HistoryStart& start,
                   const ExecCursor& from, const std::optional<journal::HistoryExtent>& kept,
                   Clock::duration longest_turn)
    : histories_(histories),
      folder_(context_folder),
      context_(start.context),
      longest_turn_(longest_turn),
      journal_(journal::journal_file(folder_), from.command),
      replies_(journal::replies_file(folder_)),
      done_(kept ? kept->done : 0),
      begun_(from.last_begun()),
      last_other_(begun_),
      written_(kept.value_or(journal::HistoryExtent())),
      sent_earlier_(begun_) {
  const Path file = journal::history_file(folder_);
  // What a history holds past its checkpoint must go even if nothing can be added, since the program may do
  // something else there this time.
  const auto before = is_file(file) ? File(file, File::Mode::read).size() : 0;
  if (kept) {
    writer_.emplace(file, kept->bytes);
  } else if (histories_.are_growing()) {
    writer_.emplace(file, start);
  } else {
    remove_file(file);
  }
  has_writer_ = writer_.has_value();
  histories_.shrink(kept ? before - kept->bytes : before);
  histories_.note_written(folder_);
  thread_ = std::thread([this] { follow(); });
}

void Recorder::attempt(const std::function<void()>& action) {
  try {
    if (writer_ && histories_.are_growing()) action();
  } catch (const std::exception& error) {
    histories_.stop_growing(error.what());
  }
  if (histories_.are_growing() || written().has_end) return;
  histories_.note_short(context_, "");
  writer_.reset();
  waiting_.clear();
  replies_.leave();
  is_stopping_ = true;
  const Lock lock(notes_mutex_);
  has_writer_ = false;
}

void Recorder::follow() {
  while (!is_stopping_) {
    const auto rings = replies_.bell().rings();
    bool is_behind = false;
    note_progress();
    {
      const Lock lock(mutex_);
      attempt([&]() STINT_REQUIRES(mutex_) { is_behind = !record_finished(Clock::now() + longest_turn_); });
    }
    if (!is_stopping_ && !is_behind) replies_.bell().wait(rings, between_recordings);
  }
}

bool Recorder::record_finished(Clock::time_point latest) {
  const auto finished = replies_.finished();
  for (auto position = replies_.position(); const auto reply = replies_.next();
       position = replies_.position()) {
    if (reply->kind != journal::ReplyKind::restart) {
      waiting_.push_back({*reply, position});
      continue;
    }
    while (!waiting_.empty() && waiting_.back().reply.command > reply->command) waiting_.pop_back();
  }
  while (journal_.next_number() <= finished && journal_.peek() != nullptr) {
    const auto before = added_bytes_;
    record_next(finished);
    if (added_bytes_ == before || Clock::now() < latest) continue;
    write();  // The last write may have come in the middle of several uploads.
    return false;
  }
  for (auto& [reply, position, copy] : waiting_) {
    if (!copy.empty()) continue;
    copy.assign(reply.bytes.begin(), reply.bytes.end());
    reply.bytes = copy;
  }
  replies_.let_go(replies_.position());
  write();
  return true;
}

void Recorder::record_next(journal::CommandNumber last) {
  if (const auto* command = journal_.peek(); !is_large_upload(command)) {
    record(*command, summer_.sum(command->type, command->wishes, command->body));
    return journal_.advance();
  }
  std::vector<journal::Record> uploads;
  for (; uploads.size() < most_uploads_summed_at_once && journal_.next_number() <= last &&
         is_large_upload(journal_.peek());
       journal_.advance())
    uploads.push_back(*journal_.peek());
  // The sum of an upload depends on no earlier command.
  std::array<journal::CommandSum, most_uploads_summed_at_once> sums;
  journal::share_out(uploads.size(), journal::helpers_for_copies() / 2, [&](std::size_t i) {
    sums[i] = journal::CommandSummer().sum(uploads[i].type, uploads[i].wishes, uploads[i].body);
  });
  for (std::size_t i = 0; i < uploads.size(); ++i) record(uploads[i], sums[i]);
}

void Recorder::record(const journal::Record& command, const journal::CommandSum& sum) {
  entry_.sum = sum;
  entry_.verdict =
      command.wishes.verdict ? static_cast<std::int16_t>(command.receipt->load()) : std::int16_t{0};
  entry_.replies.clear();
  auto after = waiting_.begin();
  for (; after != waiting_.end() && after->reply.command <= command.number; ++after)
    entry_.replies.push_back({after->reply.kind, after->reply.bytes});
  // The launch that a context is resumed in may have been done once already, after its checkpoint.
  if (command.number > done_) {
    writer_->add(entry_);
    done_ = begun_ = command.number;
  }
  waiting_.erase(waiting_.begin(), after);
  (command.type == journal::Release::type ? last_release_ : last_other_) = command.number;
  if (writer_->unwritten_bytes() <= (awaits_room_ ? most_bytes_awaiting_room : most_unwritten_bytes)) return;
  replies_.let_go(waiting_.empty() ? replies_.position() : waiting_.front().position);
  write();
  end_if_too_slow();
}

// A program that reads all of its memory once is held up only once, and keeps its history.
void Recorder::end_if_too_slow() {
  if (is_stopping_ || histories_.has_chosen_size() ||
      added_bytes_ <= small_history_bytes + journal_.context_bytes())
    return;
  const Seconds delay = replies_.delay();
  if (delay <= std::max(harmless_delay, most_delay_share * since(began_))) return;
  fail(ExitCode::storage,
       "The program reads faster than its history can be written, and has waited {} for that. To keep the "
       "history at "
       "that cost, give it a size with --history.",
       time_text(delay));
}

void Recorder::write() {
  const auto bytes = writer_->unwritten_bytes();
  if (bytes == 0) return;
  std::uint64_t counted = 0;
  try {
    histories_.grow(bytes);
    counted = bytes;
    writer_->write();
  } catch (const Error& error) {
    histories_.shrink(counted);
    if (!histories_.are_growing() || bytes > most_bytes_awaiting_room) throw;
    awaits_room_ = true;
    return histories_.note_short(context_, error.what());
  }
  added_bytes_ += bytes;
  histories_.note_written(folder_);
  if (std::exchange(awaits_room_, false)) histories_.note_whole(context_);
  // This comes last, so that whoever sees it and then flushes the histories flushes this one too.
  const Lock lock(notes_mutex_);
  written_ = {.done = done_, .has_begun_next = begun_ > done_, .has_end = has_end_};
}

journal::HistoryExtent Recorder::written() {
  const Lock lock(notes_mutex_);
  return written_;
}

void Recorder::catch_up(const ExecCursor& cursor) {
  for (bool is_behind = true; std::exchange(is_behind, false);) {
    const Lock lock(mutex_);
    journal_.let_go_of_deleted_blocks();
    attempt([&]() STINT_REQUIRES(mutex_) {
      is_behind = !record_finished(Clock::now() + longest_turn_) && journal_.next_number() < cursor.command;
      if (!is_behind && begun_ < cursor.last_begun()) record_begun(cursor.command);
    });
  }
}

void Recorder::record_begun(journal::CommandNumber command) {
  const auto* launch = journal_.peek();
  if (launch == nullptr || launch->number != command)
    journal::reject("it does not reach as far as a checkpoint");
  writer_->add({EntryKind::begun, summer_.sum(launch->type, launch->wishes, launch->body)});
  last_other_ = begun_ = command;
  write();
}

void Recorder::stop() {
  if (!thread_.joinable()) return;
  is_stopping_ = true;
  replies_.bell().ring();
  thread_.join();
  note_interruption();
  const Lock lock(mutex_);
  attempt([&]() STINT_REQUIRES(mutex_) { record_finished(); });
}

void Recorder::mark_end() {
  const Lock lock(mutex_);
  attempt([&]() STINT_REQUIRES(mutex_) {
    // A process may exit without waiting for its last commands, and will send them again.
    waiting_.clear();
    while (journal_.peek() != nullptr) {
      if (is_owed_a_reply(*journal_.peek())) entry_.kind = EntryKind::unanswered;
      record_next(journal_.next_number());
    }
    writer_->add({EntryKind::end});
    has_end_ = true;
    write();
  });
}

void Recorder::note_progress() {
  const Lock lock(notes_mutex_);
  if (is_interrupted_) return;
  const auto sent = last_sent();
  lately_sent_.emplace_back(Clock::now(), sent);
  for (; since(lately_sent_.front().first) > signal_delay; lately_sent_.pop_front()) {
    sent_earlier_ = std::max(sent_earlier_, lately_sent_.front().second);
    if (lately_sent_.size() == 1) break;
  }
}

void Recorder::note_interruption() {
  const Lock lock(notes_mutex_);
  is_interrupted_ = true;
}

void Recorder::note_signal(bool has_come) {
  const Lock lock(notes_mutex_);
  if (!is_interrupted_) before_signal_ = has_come ? sent_earlier_ : last_sent();
}

void Recorder::forget_signal() {
  const Lock lock(notes_mutex_);
  before_signal_.reset();
}

std::optional<journal::CommandNumber> Recorder::last_before_signal() {
  const Lock lock(notes_mutex_);
  return has_writer_ ? before_signal_ : std::nullopt;
}

std::optional<journal::CommandNumber> Recorder::last_before_interruption(bool ended_abruptly) {
  const Lock lock(mutex_);
  const Lock notes_lock(notes_mutex_);
  if (writer_ && before_signal_) return before_signal_;
  const bool is_closed = journal_.is_closed();
  const bool has_released = is_closed || last_release_ > sent_earlier_;
  if (!writer_ || (ended_abruptly && !has_released)) return std::nullopt;
  // A program may take longer than a signal's delay to release everything.
  return has_released ? std::min(sent_earlier_, last_other_) : sent_earlier_;
}

}  // namespace stint
