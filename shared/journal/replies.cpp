#include "shared/journal/replies.hpp"

#include <algorithm>
#include <utility>

namespace stint::journal {
namespace {

constexpr std::uint64_t reply_control_bytes = page_bytes;
static_assert(sizeof(ReplyControl) <= reply_control_bytes);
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

// This is the body of a `bulk_data` reply.
struct BulkData {
  std::uint32_t piece = 0;
  std::uint32_t bytes = 0;
  static auto fields(auto& s) { return std::tie(s.piece, s.bytes); }
};

constexpr std::uint64_t pieces_in_block = block_bytes / piece_bytes;
// Commands are enqueued in their order, so a read that finds no room holds up the other queues too. The rest
// of bulk memory lets the follower fall behind.
constexpr std::uint64_t most_untaken_pieces = 144;
// New memory costs more than the read that first fills it, so it pays only if it is used again. Beyond the
// first pieces, one is therefore added for this many reads.
constexpr std::uint64_t first_pieces = 16;
constexpr std::uint64_t reads_per_piece = 4;
// On a slow disk, a new block costs less than a wait for the follower that lasts longer than this.
constexpr Seconds wait_worth_a_block = 2ms;
static_assert(first_pieces * largest_ring_read >= most_unasked_reply_bytes,
              "The worker must never wait for the client to be asked for its replies.");

}  // namespace

std::span<std::byte> ReplyFile::bulk_piece(std::uint64_t index) {
  return bulk_.block(index / pieces_in_block).subspan(index % pieces_in_block * piece_bytes, piece_bytes);
}

std::optional<Reply> ReplyFile::read_reply(std::uint64_t& position, std::uint64_t published) {
  while (position < published) {
    const auto rest = ring_from(file_, position);
    ReplyHeader header{};
    std::memcpy(&header, rest.data(), sizeof header);
    if (reply_bytes(header.bytes) > rest.size()) reject("a reply is too long");
    position += reply_bytes(header.bytes);
    if (header.kind == ReplyKind::padding) continue;
    const Bytes body = rest.subspan(sizeof header, header.bytes);
    if (header.kind != ReplyKind::bulk_data) return Reply{header.kind, header.command, body};
    const auto data = decode<BulkData>(view_text(body));
    if (data.bytes > piece_bytes) reject("a reply is too long");
    return Reply{ReplyKind::data, header.command, bulk_piece(data.piece).first(data.bytes)};
  }
  return std::nullopt;
}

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
  auto reply = read_reply(after_peeked_, control_.published);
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
  auto reply = read_reply(position_, published);
  while (reply && reply->kind == ReplyKind::preview) reply = read_reply(position_, published);
  return reply;
}

void ReplyFollower::let_go(std::uint64_t position) {
  if (position <= kept_from_) return;
  control_.followed = kept_from_ = position;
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
  if (end_ - passed() < reply_ring_bytes) add(ReplyKind::restart, finished_, 0);
  publish(end_, finished_);
}

std::uint64_t ReplyWriter::passed() const {
  return std::min<std::uint64_t>(control_.taken, control_.followed);
}

bool ReplyWriter::are_lent_after(std::uint64_t position, std::uint64_t pieces) const {
  return pieces > 0 && lent_.size() >= pieces && lent_[lent_.size() - pieces].end > position;
}

bool ReplyWriter::may_grow_now() const {
  return can_grow_ &&
         (used_blocks_ * pieces_in_block < std::max(first_pieces, bulk_reads_ / reads_per_piece) ||
          wait_for_piece_ >= wait_worth_a_block);
}

bool ReplyWriter::lacks_piece_behind(std::uint64_t passed) const {
  return !may_grow_now() && are_lent_after(passed, used_blocks_ * pieces_in_block);
}

bool ReplyWriter::has_room_behind(std::uint64_t passed, std::uint64_t bytes) const {
  // Padding can take as much again, and room must be left for a restart.
  const auto needed = 2 * (bytes + 8 * sizeof(ReplyHeader));
  const std::uint64_t used = end_ - passed;
  if (used > reply_ring_bytes) reject("the program has taken replies that were never sent");
  return used + needed <= reply_ring_bytes && !are_lent_after(control_.taken, most_untaken_pieces) &&
         !lacks_piece_behind(passed);
}

bool ReplyWriter::has_room(std::uint64_t bytes) const { return has_room_behind(passed(), bytes); }

void ReplyWriter::wait_for_room(std::uint32_t seen_rings, Seconds timeout) {
  const bool awaits_follower = !has_room(piece_bytes) && has_room_behind(control_.taken, piece_bytes);
  const bool may_outgrow_wait = can_grow_ && lacks_piece_behind(passed());
  const auto began = Clock::now();
  room_bell_.wait(seen_rings, may_outgrow_wait ? std::min(timeout, wait_worth_a_block) : timeout);
  if (!awaits_follower) return;
  // A wait that lasts far longer shows only that this process was stopped.
  const Seconds waited = std::min(since(began), 2 * timeout);
  if (may_outgrow_wait) {
    untold_delay_ += waited;
    wait_for_piece_ += waited;
    return;
  }
  const Seconds earlier = can_grow_ ? 0s : std::exchange(untold_delay_, {});
  const auto delay = std::chrono::duration_cast<std::chrono::nanoseconds>(earlier + waited);
  control_.delay_ns += static_cast<std::uint64_t>(delay.count());
}

std::optional<std::uint32_t> ReplyWriter::take_bulk_piece() {
  const auto read = passed();
  if (read < inherited_ || bulk_.blocks() == 0) return std::nullopt;
  for (; !lent_.empty() && lent_.front().end <= read; lent_.pop_front())
    free_pieces_.push_back(lent_.front().index);
  if (lent_.empty()) untold_delay_ = {};
  if (free_pieces_.empty() && may_grow_now()) {
    const bool has_grown = bulk_.try_populate(used_blocks_);
    for (std::uint64_t i = 0; has_grown && i < pieces_in_block; ++i)
      free_pieces_.push_back(static_cast<std::uint32_t>(used_blocks_ * pieces_in_block + i));
    can_grow_ = has_grown && ++used_blocks_ < bulk_.blocks();
  }
  if (free_pieces_.empty()) return std::nullopt;
  const auto index = free_pieces_.back();
  free_pieces_.pop_back();
  wait_for_piece_ = {};
  return index;
}

std::span<std::byte> ReplyWriter::add_data(CommandNumber command, std::uint64_t bytes) {
  const auto piece = bytes > largest_ring_read ? take_bulk_piece() : std::nullopt;
  if (!piece) return add(ReplyKind::data, command, bytes);
  const BulkData data{*piece, static_cast<std::uint32_t>(bytes)};
  Encoder(add(ReplyKind::bulk_data, command, encoded_size(data)).data()).put(data);
  lent_.push_back({end_, *piece});
  ++bulk_reads_;
  return bulk_piece(*piece).first(bytes);
}

std::uint64_t ReplyWriter::data_capacity() const {
  return used_blocks_ == 0 ? reply_ring_bytes : 2 * reply_ring_bytes;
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
  const std::uint64_t followed = control_.followed;
  if (published_ - std::min(published_, followed) >= piece_bytes ||
      (!lent_.empty() && lent_.back().end > followed))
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
