#include "client/core/replay.hpp"

#include <algorithm>
#include <thread>

#include "shared/journal/meeting_place.hpp"
#include "shared/platform/host_process.hpp"

namespace stint::client {
namespace {

using StoredState = journal::StoredContext::State;

constexpr std::uint64_t most_kept_bytes = 64 * mib;
constexpr std::size_t most_kept_commands = 10'000;
// A context that fits no history may be a new one, while the owner of that history is still on its way.
constexpr Seconds wait_for_owners = 3s;

bool is_result(const journal::StoredReply& reply) {
  return reply.kind == journal::ReplyKind::data || reply.kind == journal::ReplyKind::printed;
}

std::string_view data_in(const journal::HistoryEntry& entry) {
  const auto found = std::ranges::find(entry.replies, journal::ReplyKind::data, &journal::StoredReply::kind);
  return found == entry.replies.end() ? std::string_view() : journal::view_text(found->bytes);
}

void print_skipped(FollowedHistory& history) {
  if (!history.printed.empty()) write_standard_output(std::exchange(history.printed, {}));
}

}  // namespace

Replay::Replay(const Path& meeting_folder, std::uint64_t devices)
    : table_(meeting_folder), devices_(devices), may_be_new_(table_.notes().has_gone_on != 0) {
  for (auto& row : table_.rows()) {
    if (row.stored.state == StoredState::lost || row.taken != 0) continue;
    if (row.stored.devices == devices) {
      followed_.emplace_back(journal::context_folder(meeting_folder, row.stored.context), row);
    } else {
      mismatches_.push_back({&row});
    }
  }
}

std::optional<Replay::Handover> Replay::answer(const Command& command, const Give& give) {
  const auto sum = summer_.sum(command.type, command.wishes, journal::view_bytes(command.body));
  if (command.type == journal::Release::type) {
    for (auto& history : followed_) history.note_release(sum.whole);
    for (auto& history : passed_) history.note_release(sum.whole);
    wording_.note_release(sum.whole);
    if (has_kept_all_) keep(command);
    return std::nullopt;
  }
  if (command.type == journal::Stage::type) {
    keep(command);
    return std::nullopt;
  }
  compare(sum);
  auto handover = must_choose() ? choose() : std::nullopt;
  if (!handover && !followed_.empty()) {
    give_next(command, give);
    return std::nullopt;
  }
  if (!handover) handover = go_on_from_passed();
  if (!handover) handover = start_over();
  if (!handover) throw Difference{difference_text(sum, command)};
  table_.notes().has_gone_on = 1;
  return handover;
}

void Replay::keep(const Command& command) {
  kept_.push_back(command);
  kept_bytes_ += command.body.size();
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
    return !has_exact_match && table_.notes().allows_other_uploads != 0 && entry != nullptr &&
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
    if (passes_as_like) table_.notes().met_other_upload = 1;
    const bool fits = entry == nullptr ? history.row().stored.state != StoredState::ended
                                       : entry->sum == sum || passes_as_like;
    if (!fits) {
      mismatches_.push_back({&history.row(), history.next_number(),
                             entry != nullptr ? std::optional(entry->sum) : std::nullopt, is_like(history)});
      followed_.erase(place);
    } else if (history.is_at_end()) {
      // The parts of a build that have been staged belong to this command.
      history.first_kept = kept_.size();
      while (history.first_kept > 0 && kept_[history.first_kept - 1].type == journal::Stage::type)
        --history.first_kept;
      passed_.splice(passed_.end(), followed_, place);
    }
  }
}

// Work that is done again might give other results, so there is no way back once the program has had any.
bool Replay::must_choose() {
  if (followed_.empty()) return false;
  return kept_bytes_ > most_kept_bytes || kept_.size() > most_kept_commands ||
         !followed_.front().printed.empty() ||
         std::ranges::any_of(followed_.front().expected()->replies, is_result);
}

std::optional<Replay::Handover> Replay::choose() {
  // A program with one thread makes its contexts in the same order each time, so the lowest number wins.
  const auto comes_first = [&](const FollowedHistory& passed) {
    return passed.row().stored.context < followed_.front().row().stored.context;
  };
  if (std::ranges::any_of(passed_, comes_first)) {
    if (auto handover = go_on_from_passed()) return handover;
  }
  for (; !followed_.empty(); followed_.pop_front()) {
    const auto data = data_in(*followed_.front().expected());
    followed_.remove_if([&](FollowedHistory& other) {
      return &other != &followed_.front() && (!passed_.empty() || data_in(*other.expected()) != data);
    });
    if (followed_.size() == 1 && !followed_.front().try_take()) continue;
    passed_.clear();
    has_kept_all_ = false;
    break;
  }
  return std::nullopt;
}

void Replay::give_next(const Command& command, const Give& give) {
  auto& first = followed_.front();
  print_skipped(first);
  const auto& entry = *first.expected();
  give(entry);
  wording_.note_answer(journal::view_bytes(command.body), entry);
  for (auto& history : followed_) {
    history.printed.clear();
    history.advance();
  }
  if (first.is_own()) print_skipped(first);

  if (has_kept_all_ || !passed_.empty()) {
    keep(command);
  } else {
    kept_.clear();
    kept_bytes_ = 0;
  }
}

// The latest checkpoint that was passed leaves the least to do again.
std::optional<Replay::Handover> Replay::go_on_from_passed() {
  for (; !passed_.empty(); passed_.pop_back()) {
    auto& history = passed_.back();
    if (!history.try_take()) continue;
    print_skipped(history);
    history.row().has_gone_on = 1;
    Handover handover{history.row().stored.context, history.row().stored.next, {}, history.releases()};
    for (auto& kept : std::span(kept_).subspan(history.first_kept)) {
      if (kept.type != journal::Release::type) handover.commands.push_back(std::move(kept));
    }
    return handover;
  }
  return std::nullopt;
}

std::optional<Replay::Handover> Replay::start_over() {
  if (!has_kept_all_) return std::nullopt;
  Handover handover;
  for (auto& row : table_.rows()) {
    if (!handover.context && row.stored.state == StoredState::lost && row.taken.exchange(1) == 0)
      handover.context = row.stored.context;
  }
  // A history that another context has followed further was never this one's.
  const auto is_explained = [](const Mismatch& mismatch) {
    return mismatch.is_excused || mismatch.row->taken != 0 || mismatch.row->matched >= mismatch.command;
  };
  const auto began = Clock::now();
  while (!handover.context && !may_be_new_ && !std::ranges::all_of(mismatches_, is_explained)) {
    if (since(began) > wait_for_owners) return std::nullopt;
    std::this_thread::sleep_for(10ms);
  }
  // The program will never catch up with a history whose work it does anew.
  for (const auto& mismatch : mismatches_) {
    if (mismatch.is_excused) mismatch.row->is_given_up = 1;
  }
  handover.commands = std::move(kept_);
  return handover;
}

std::string Replay::difference_text(const journal::CommandSum& sum, const Command& command) const {
  if (mismatches_.empty())
    return "in one of its contexts: several began with the same commands, and were taken for each other.\n"
           "The likely cause is threads or processes that start in another order. Trying again may help.";
  // The history that nobody else has a claim to is the likeliest to be this context's.
  const auto unexplained = std::ranges::find_if(
      mismatches_, [](const Mismatch& each) { return each.row->matched < each.command; });
  const auto& [row, number, expected, is_excused] =
      unexplained != mismatches_.end() ? *unexplained : mismatches_.front();
  const auto what = row->stored.devices != devices_
                        ? "it uses other devices.\nThe likely cause is a device that is missing or new, or a "
                          "changed choice of device."
                        : wording_.describe(sum, journal::view_bytes(command.body), expected);
  return fmt::format("at command {}{}: {}", number,
                     table_.rows().size() > 1 ? fmt::format(" of context {}", row->stored.context) : "",
                     what);
}

void Replay::close() {
  for (auto& history : followed_) {
    history.skip_to(journal::Release::type);
    if (history.is_at_end() && history.try_take()) return print_skipped(history);
  }
}

}  // namespace stint::client
