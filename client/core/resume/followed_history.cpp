#include "client/core/resume/followed_history.hpp"

#include <algorithm>
#include <utility>

namespace stint::client {

FollowedHistory::FollowedHistory(const Path& context_folder, journal::ResumeTable::Row& row)
    : row_(&row), reader_(journal::history_file(context_folder), row.stored.context) {}

const journal::HistoryEntry& FollowedHistory::entry() {
  const auto* found = reader_.peek();
  if (found == nullptr || found->kind == journal::HistoryEntry::Kind::end)
    fail(ExitCode::storage, "The history of context {} has been cut short.", row_->stored.context);
  return *found;
}

void FollowedHistory::count_release(journal::ObjectId object, int change) {
  releases_[object] += change;
  if (releases_[object] == 0) releases_.erase(object);
}

void FollowedHistory::pass_entry() {
  for (const auto& reply : entry().replies) {
    if (reply.kind == journal::ReplyKind::timing && entry().sum.type == journal::Marker::type)
      marker_times.push_back(journal::decode<journal::Timing>(journal::view_text(reply.bytes)));
    if (reply.kind != journal::ReplyKind::printed) continue;
    printed_ += journal::view_text(reply.bytes);
    printed_bytes_ += reply.bytes.size();
  }
  reader_.advance();
}

std::string_view FollowedHistory::printed_after(std::uint64_t shown) {
  const auto unshown = printed_bytes_ - std::min(shown, printed_bytes_);
  printed_.erase(0, printed_.size() - std::min<std::uint64_t>(unshown, printed_.size()));
  return printed_;
}

void FollowedHistory::skip_to(std::uint16_t type) {
  for (; !is_at_end(); pass_entry()) {
    const auto& next = entry();
    if (next.kind == journal::HistoryEntry::Kind::begun) continue;
    const auto stored = next.sum.type;
    const bool is_needless = stored == journal::Stage::type || stored == journal::Marker::type ||
                             (stored == journal::ExportProgram::type && type != stored);
    if (stored != journal::Release::type && !is_needless) return;
    if (stored == journal::Release::type) count_release(next.sum.whole, 1);
  }
  row_->caught_up = 1;
}

const journal::HistoryEntry* FollowedHistory::expected() {
  const bool has_one = !is_at_end() || row_->stored.state == journal::StoredContext::State::within_launch;
  return has_one ? &entry() : nullptr;
}

void FollowedHistory::advance() {
  const auto number = next_number();
  for (auto before = row_->matched.load(); before < number;) {
    if (row_->matched.compare_exchange_weak(before, number)) break;
  }
  marker_times.clear();
  pass_entry();
  // The program may yet ask for a binary, so that stays.
  skip_to(journal::ExportProgram::type);
}

bool FollowedHistory::try_take() {
  is_own_ = is_own_ || row_->taken.exchange(1) == 0;
  return is_own_;
}

void FollowedHistory::give_back() {
  if (std::exchange(is_own_, false)) row_->taken = 0;
}

}  // namespace stint::client
