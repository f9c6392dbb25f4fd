#include "shared/journal/replies.hpp"

#include <algorithm>
#include <utility>

namespace stint::journal {
namespace {

constexpr std::uint64_t reply_control_bytes = page_bytes;
constexpr unsigned verdict_status_bits = 16;

struct ReplyHeader {
  std::uint32_t bytes;
  ReplyKind kind;
  CommandNumber command;
};

std::uint64_t reply_bytes(std::uint64_t bytes) {
  return sizeof(ReplyHeader) + round_up(bytes, sizeof(ReplyHeader));
}

std::span<std::byte> ring_from(const SharedFile& file, std::uint64_t position) {
  return file.bytes().subspan(reply_control_bytes + position % reply_ring_bytes);
}

// Returns the first reply from `position` on that is not padding, and moves the position past it.
std::optional<Reply> read_reply(const SharedFile& file, std::uint64_t& position, std::uint64_t published) {
  while (position < published) {
    const auto rest = ring_from(file, position);
    ReplyHeader header{};
    std::memcpy(&header, rest.data(), sizeof header);
    if (reply_bytes(header.bytes) > rest.size()) reject("a reply is too long");
    position += reply_bytes(header.bytes);
    if (header.kind != ReplyKind::padding)
      return Reply{header.kind, header.command, rest.subspan(sizeof header, header.bytes)};
  }
  return std::nullopt;
}

}  // namespace

ReplyControl& reply_control(const SharedFile& file) {
  if (file.bytes().size() != reply_control_bytes + reply_ring_bytes)
    reject("its replies have the wrong size");
  return *reinterpret_cast<ReplyControl*>(file.bytes().data());
}

ReplyReader::ReplyReader(const Path& file, CommandNumber first)
    : ReplyFile(file, reply_control_bytes + reply_ring_bytes) {
  file_.reserve(0, file_.bytes().size());
  control_.finished = first - 1;
  control_.followed = ReplyControl::no_follower;
  control_.mark = ReplyControl::this_mark;
}

Verdict ReplyReader::last_verdict() const {
  const std::uint64_t word = control_.verdict;
  return {word >> verdict_status_bits, static_cast<std::int16_t>(word)};
}

std::optional<Reply> ReplyReader::peek() {
  after_peeked_ = position_;
  auto reply = read_reply(file_, after_peeked_, control_.published);
  // To the program a preview is data like any other, which a later reply replaces.
  if (reply && reply->kind == ReplyKind::preview) reply->kind = ReplyKind::data;
  return reply;
}

void ReplyReader::advance() {
  position_ = after_peeked_;
  control_.taken = position_;
  room_bell_.ring();
}

ReplyFollower::ReplyFollower(const Path& file) : ReplyFile(file) { control_.followed = 0; }

std::optional<Reply> ReplyFollower::next() {
  const std::uint64_t published = control_.published;
  if (published - kept_from_ > reply_ring_bytes) reject("it counts replies that were never sent");
  auto reply = read_reply(file_, position_, published);
  while (reply && reply->kind == ReplyKind::preview) reply = read_reply(file_, position_, published);
  return reply;
}

void ReplyFollower::let_go() {
  if (std::exchange(kept_from_, position_) == position_) return;
  control_.followed = position_;
  room_bell_.ring();
}

void ReplyFollower::leave() {
  control_.followed = ReplyControl::no_follower;
  room_bell_.ring();
}

ReplyWriter::ReplyWriter(const Path& file)
    : ReplyFile(file),
      published_(control_.published),
      end_(published_),
      finished_(control_.finished),
      judged_(control_.verdict >> verdict_status_bits) {
  if (control_.mark != ReplyControl::this_mark || end_ % sizeof(ReplyHeader) != 0) {
    reject("its replies are not those of this version of Stint");
  }
  // Every worker leaves room for this, since the program may not be taking replies just now. Where there is
  // none, the last replies are themselves restarts, and say the same.
  if (used_bytes() < reply_ring_bytes) add(ReplyKind::restart, finished_, 0);
  publish(end_, finished_);
}

std::uint64_t ReplyWriter::used_bytes() const {
  return end_ - std::min<std::uint64_t>(control_.taken, control_.followed);
}

bool ReplyWriter::has_room(std::uint64_t bytes) const {
  // Padding can take as much again, and room must be left for a restart.
  const auto needed = 2 * (bytes + 8 * sizeof(ReplyHeader));
  const std::uint64_t used = used_bytes();
  if (used > reply_ring_bytes) reject("the program has taken replies that were never sent");
  return used + needed <= reply_ring_bytes;
}

std::span<std::byte> ReplyWriter::add(ReplyKind kind, CommandNumber command, std::uint64_t bytes) {
  if (const auto left = ring_from(file_, end_).size(); reply_bytes(bytes) > left) {
    add(ReplyKind::padding, 0, left - sizeof(ReplyHeader));
  }
  const auto place = ring_from(file_, end_);
  // A driver that meets new pages one by one is several times slower.
  if (end_ < reply_ring_bytes && bytes > 16 * page_bytes) file_.populate(reply_control_bytes + end_, bytes);
  const ReplyHeader header{static_cast<std::uint32_t>(bytes), kind, command};
  std::memcpy(place.data(), &header, sizeof header);
  end_ += reply_bytes(bytes);
  return place.subspan(sizeof header, bytes);
}

void ReplyWriter::publish(std::uint64_t end, CommandNumber finished) {
  published_ = std::max(published_, end);
  finished_ = std::max(finished_, finished);
  control_.published = published_;
  control_.finished = finished_;
  bell_.ring();
  if (published_ - std::min<std::uint64_t>(published_, control_.followed) >= piece_bytes)
    follower_bell_.ring();
}

void ReplyWriter::publish(Verdict verdict) {
  judged_ = verdict.command;
  control_.verdict = verdict.command << verdict_status_bits | static_cast<std::uint16_t>(verdict.status);
  bell_.ring();
}

void discard_replies(const Path& replies_file) {
  const SharedFile file(replies_file);
  auto& control = reply_control(file);
  control.taken = control.published.load();
  Bell(file, control.room_bell).ring();
}

void fail_context(const Path& replies_file) {
  const SharedFile file(replies_file);
  auto& control = reply_control(file);
  control.failed = 1;
  Bell(file, control.bell).ring();
}

}  // namespace stint::journal
