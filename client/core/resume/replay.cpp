#include "client/core/resume/replay.hpp"

#include <algorithm>

#include "client/core/resume/redo.hpp"
#include "shared/journal/meeting_place.hpp"
#include "shared/platform/host_process.hpp"

namespace stint::client {
namespace {

using StoredState = journal::StoredContext::State;

// A context that has passed a checkpoint settles on one history once it has kept this much.
constexpr std::uint64_t most_undecided_bytes = 64 * mib;

bool is_result(const journal::StoredReply& reply) {
  return reply.kind == journal::ReplyKind::data || reply.kind == journal::ReplyKind::printed;
}

// Such a command had not finished when its process ended, so only a device can answer it.
bool lacks_answer(const journal::HistoryEntry& entry) {
  return entry.kind == journal::HistoryEntry::Kind::unanswered && journal::has_answer(entry.sum.type);
}

bool is_of_earlier_run(const FollowedHistory& history) { return history.row().stored.is_earlier; }

}  // namespace

Replay::Replay(const Path& meeting_folder, std::uint64_t devices)
    : table_(meeting_folder),
      devices_(devices),
      may_be_new_(table_.notes().has_gone_on != 0),
      kept_(std::make_unique<KeptCommands>(meeting_folder)) {
  for (auto& row : table_.rows()) {
    if (row.stored.state == StoredState::lost || row.taken != 0) continue;
    if (row.stored.devices == devices) {
      followed_.emplace_back(journal::context_folder(meeting_folder, row.stored.context), row);
    } else {
      mismatches_.push_back({&row});
    }
  }
}

std::optional<journal::Timing> Replay::next_marker_time() {
  auto& histories = followed_.empty() ? passed_ : followed_;
  if (histories.empty() || histories.front().marker_times.empty()) return std::nullopt;
  const auto time = histories.front().marker_times.front();
  histories.front().marker_times.pop_front();
  return time;
}

std::optional<Replay::Handover> Replay::answer(const Command& command, const Give& give) {
  const auto sum = summer_.sum(command.type, command.wishes, journal::view_bytes(command.body));
  if (command.type == journal::Release::type) {
    for (auto& history : followed_) history.note_release(sum.whole);
    for (auto& history : passed_) history.note_release(sum.whole);
    wording_.note_release(sum.whole);
  }
  if (command.type == journal::Release::type || command.type == journal::Stage::type) {
    kept_->add({command.type, command.wishes, journal::view_bytes(command.body)});
    if (command.type == journal::Stage::type) ++staged_parts_;
    return std::nullopt;
  }
  compare(sum);
  auto handover = must_choose() ? choose() : std::nullopt;
  if (!handover && !followed_.empty()) {
    give_next(command, give);
    return std::nullopt;
  }
  if (!handover) handover = leave_histories(sum, command);
  handover->kept = std::move(kept_);
  table_.notes().has_gone_on = 1;
  return handover;
}

// Leaves only the histories that can answer this command.
void Replay::compare(const journal::CommandSum& sum) {
  if (followed_.empty()) return;
  std::erase_if(followed_, std::mem_fn(&FollowedHistory::belongs_to_another));
  bool has_exact_match = false;
  for (auto& history : followed_) {
    history.skip_to(sum.type);
    has_exact_match = has_exact_match || (history.expected() != nullptr && history.expected()->sum == sum);
  }
  const auto is_like = [&](FollowedHistory& history) {
    const auto* entry = history.expected();
    return !has_exact_match && table_.notes().ignores_padding != 0 && entry != nullptr &&
           entry->sum.is_like(sum);
  };
  // A program may skip a context whose results it has saved. The next context differs from that history only
  // in its data, and must not get those results. It does its work anew instead.
  const auto is_surely_own = [&](const FollowedHistory& history) {
    return history.is_own() || (!may_be_new_ && history.row().stored.state != StoredState::ended);
  };

  // If it could as well be another context's, no history is taken for its own.
  const bool is_in_doubt = std::ranges::any_of(
      followed_, [&](FollowedHistory& history) { return is_like(history) && !is_surely_own(history); });

  mismatches_.clear();
  for (auto next = followed_.begin(); next != followed_.end();) {
    const auto place = next++;
    auto& history = *place;
    const auto* entry = history.expected();
    const bool passes_as_like = is_like(history) && !is_in_doubt;
    if (passes_as_like) table_.notes().met_other_padding = 1;
    const bool fits = entry == nullptr ? history.row().stored.state != StoredState::ended
                                       : (entry->sum == sum || passes_as_like) && !lacks_answer(*entry);
    if (!fits) {
      mismatches_.push_back({&history.row(), history.next_number(),
                             entry != nullptr ? std::optional(entry->sum) : std::nullopt, history.is_own()});
      history.give_back();
      followed_.erase(place);
    } else if (history.is_at_end()) {
      history.first_kept = kept_->end() - staged_parts_;
      passed_.splice(passed_.end(), followed_, place);
    }
  }
}

// Racing kernels give other results when they run again. So before the program gets any, the context settles
// on the histories that have just those.
bool Replay::must_choose() {
  if (followed_.empty()) return false;
  return (!passed_.empty() && kept_->bytes() > most_undecided_bytes) ||
         std::ranges::any_of(followed_.front().expected()->replies, is_result);
}

std::optional<Replay::Handover> Replay::choose() {
  // A program with one thread makes its contexts in the same order each time, so the lowest number wins. But
  // an earlier run and its successor may be one and the same context, and then the longer history wins.
  const bool numbers_decide = std::ranges::none_of(followed_, is_of_earlier_run);
  const auto comes_first = [&](const FollowedHistory& passed) {
    return !is_of_earlier_run(passed) && passed.row().stored.context < followed_.front().row().stored.context;
  };
  if (numbers_decide && std::ranges::any_of(passed_, comes_first)) {
    if (auto handover = go_on_from_passed()) return handover;
  }
  for (; !followed_.empty(); followed_.pop_front()) {
    const auto data = followed_.front().expected()->data();
    followed_.remove_if([&](FollowedHistory& other) {
      return &other != &followed_.front() &&
             ((numbers_decide && !passed_.empty()) || other.expected()->data() != data);
    });
    if (followed_.size() > 1 || followed_.front().try_take()) break;
  }
  if (numbers_decide && !followed_.empty()) passed_.clear();
  return std::nullopt;
}

void Replay::give_next(const Command& command, const Give& give) {
  const auto& entry = *followed_.front().expected();
  const auto body = journal::view_bytes(command.body);
  give(entry);
  wording_.note_answer(body, entry);
  staged_parts_ = 0;
  if (kept_->first() == 0 || !passed_.empty()) {
    kept_->add({command.type, command.wishes, body, entry.verdict, entry.data().size(), answer_sum(entry)});
    kept_->limit_to(table_.notes().most_kept_bytes);
    std::erase_if(passed_, [&](const auto& history) { return history.first_kept < kept_->first(); });
  } else {
    kept_->drop();
  }
  for (auto& history : followed_) history.advance();
  show_printed(followed_.front());
  for (auto& history : followed_) history.printed_after(printed_bytes_);
}

void Replay::show_printed(FollowedHistory& history) {
  const auto text = history.printed_after(printed_bytes_);
  write_standard_output(text);
  printed_bytes_ += text.size();
}

// No history can answer this command.
Replay::Handover Replay::leave_histories(const journal::CommandSum& sum, const Command& command) {
  auto handover = go_on_from_passed();
  // Other contexts may have followed some of these histories further.
  std::erase_if(mismatches_, [&](const Mismatch& each) {
    const auto& stored = each.row->stored;
    const bool is_finished_with = stored.is_earlier || stored.state == StoredState::ended;
    if (handover) return !each.was_own || stored.is_earlier;
    return !each.was_own && (each.row->matched >= each.command || (may_be_new_ && is_finished_with));
  });
  const auto cause = mismatches_.empty()
                         ? "has a context that began like another one, and was taken for it."
                         : "differs from its history " + difference_text(mismatches_.front(), sum, command);
  if (!handover && kept_->first() > 0) {
    throw Obstacle{cause +
                   "\nIts commands so far were too large to keep, so Stint cannot do them on the device. A "
                   "resume keeps more with a larger --history and more free disk space."};
  }
  for (const auto& mismatch : mismatches_) {
    auto& row = *mismatch.row;
    if (row.left_at >= mismatch.command) continue;
    row.difference.write(difference_text(mismatch, sum, command));
    row.was_left_by_owner = mismatch.was_own ? 1 : 0;
    row.left_at = mismatch.command;
  }
  if (!handover) handover = start_over();
  handover->cause = cause;
  return std::move(*handover);
}

// The latest checkpoint that was passed leaves the least to do again.
std::optional<Replay::Handover> Replay::go_on_from_passed() {
  for (; !passed_.empty(); passed_.pop_back()) {
    auto& history = passed_.back();
    if (!history.try_take()) continue;
    show_printed(history);
    history.row().has_gone_on = 1;
    return Handover{.context = history.row().stored.context,
                    .first = history.row().stored.next,
                    .first_kept = history.first_kept,
                    .printed_bytes = printed_bytes_ - history.printed_bytes(),
                    .releases = history.releases(),
                    .cause = "goes on from a checkpoint that it had passed."};
  }
  return std::nullopt;
}

Replay::Handover Replay::start_over() {
  Handover handover{.printed_bytes = printed_bytes_};
  for (auto& row : table_.rows()) {
    if (!handover.context && row.stored.state == StoredState::lost && row.taken.exchange(1) == 0)
      handover.context = row.stored.context;
  }
  return handover;
}

std::string Replay::difference_text(const Mismatch& mismatch, const journal::CommandSum& sum,
                                    const Command& command) const {
  const auto& stored = mismatch.row->stored;
  const auto what = stored.devices != devices_
                        ? "it uses other devices.\nThe likely cause is a device that is missing or new, a "
                          "changed choice of device, or another driver."
                        : wording_.describe(sum, journal::view_bytes(command.body), mismatch.expected);
  return fmt::format("at command {}{}: {}", mismatch.command,
                     table_.rows().size() > 1 ? fmt::format(" of context {}", stored.context) : "", what);
}

void Replay::close() {
  for (auto& history : followed_) {
    history.skip_to(journal::Release::type);
    if (history.is_at_end() && history.try_take()) return show_printed(history);
  }
}

}  // namespace stint::client
