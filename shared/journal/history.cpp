#include "shared/journal/history.hpp"

#include <algorithm>
#include <utility>

#include "shared/base/checksum.hpp"
#include "shared/journal/meeting_place.hpp"

namespace stint::journal {
namespace {

// The start and each entry follow one of these.
struct Frame {
  static constexpr std::size_t bytes = 12;
  std::uint32_t body_bytes = 0;
  std::uint64_t check = 0;
  static auto fields(auto& s) { return std::tie(s.body_bytes, s.check); }
};

// The position is part of it, so that a frame in the wrong place is damage too.
std::uint64_t frame_check(Bytes body, std::uint64_t position) { return checksum(body) + position; }

template <typename T>
void put_frame(std::span<std::byte> to, std::uint64_t position, const T& value) {
  const auto body = to.subspan(Frame::bytes);
  Encoder(body.data()).put(value);
  Encoder(to.data()).put(Frame{static_cast<std::uint32_t>(body.size()), frame_check(body, position)});
}

File new_history(const Path& file, const HistoryStart& start) {
  std::vector<std::byte> frame(Frame::bytes + encoded_size(start));
  put_frame(frame, 0, start);
  write_private_file(file, view_text(frame));
  return {file, File::Mode::update};
}

}  // namespace

std::string_view HistoryEntry::data() const {
  const auto found = std::ranges::find(replies, ReplyKind::data, &StoredReply::kind);
  return found == replies.end() ? std::string_view() : view_text(found->bytes);
}

std::string HistoryEntry::answer() const {
  std::string whole;
  for (const auto& reply : replies) {
    if (reply.kind == ReplyKind::answer) whole += view_text(reply.bytes);
  }
  return whole;
}

HistoryWriter::HistoryWriter(const Path& file, const HistoryStart& start)
    : file_(new_history(file, start)), written_(file_.size()) {}

HistoryWriter::HistoryWriter(const Path& file, std::uint64_t bytes)
    : file_(file, File::Mode::update), written_(bytes) {
  file_.truncate(bytes);
}

void HistoryWriter::add(const HistoryEntry& entry) {
  const auto bytes = Frame::bytes + encoded_size(entry);
  if (bytes > 2 * gib) fail(ExitCode::storage, "One reply of {} is too large to keep.", size_text(bytes));
  if (buffer_.size() < used_ + bytes) buffer_.resize(used_ + bytes);
  put_frame(std::span(buffer_).subspan(used_, bytes), written_ + used_, entry);
  used_ += bytes;
}

void HistoryWriter::write() {
  try {
    file_.write(written_, std::span(buffer_).first(used_));
  } catch (const Error&) {
    file_.truncate(written_);
    throw;
  }
  written_ += std::exchange(used_, 0);
}

HistoryReader::HistoryReader(Path file, std::uint32_t context) : file_(std::move(file)) {
  const auto body = read_frame();
  if (!body || body->size() != encoded_size(HistoryStart{})) fail_at_position("it has no start");
  const auto start = decode<HistoryStart>(view_text(*body));
  if (start.mark != HistoryStart::this_mark) fail_at_position("it is not a history of this version of Stint");
  if (start.context != context) fail_at_position("it belongs to another context");
  devices_ = start.devices;
  position_ = after_frame_;
}

void HistoryReader::fail_at_position(std::string_view how) const {
  fail(ExitCode::storage, "{} is damaged from byte {}: {}.", to_text(file_), position_, how);
}

Bytes HistoryReader::look_ahead(std::uint64_t bytes) {
  if (position_ + bytes > buffer_position_ + buffer_.size()) {
    const File file(file_, File::Mode::read);
    const auto left = std::max(file.size(), position_) - position_;
    buffer_.resize(std::min(left, bytes + std::clamp(position_, page_bytes, 256 * kib)));
    buffer_position_ = position_;
    if (!file.read(position_, buffer_)) buffer_.clear();
  }
  const auto rest = Bytes(buffer_).subspan(position_ - buffer_position_);
  return rest.first(std::min<std::uint64_t>(bytes, rest.size()));
}

std::optional<Bytes> HistoryReader::read_frame() {
  const auto head = look_ahead(Frame::bytes);
  if (head.empty()) return std::nullopt;
  if (head.size() < Frame::bytes) fail_at_position("it is cut short");
  const auto frame = decode<Frame>(view_text(head));
  const auto all = look_ahead(Frame::bytes + frame.body_bytes);
  if (all.size() < Frame::bytes + frame.body_bytes) fail_at_position("it is cut short");
  const auto body = all.subspan(Frame::bytes);
  if (frame_check(body, position_) != frame.check) fail_at_position("an entry fails its checksum");
  after_frame_ = position_ + all.size();
  return body;
}

const HistoryEntry* HistoryReader::peek() {
  if (has_entry_) return &entry_;
  const auto body = read_frame();
  if (!body) return nullptr;
  try {
    decode_into(*body, entry_);
  } catch (const Error&) {
    fail_at_position("an entry has the wrong length");
  }
  if (entry_.kind < HistoryEntry::Kind::done || entry_.kind > HistoryEntry::Kind::unanswered)
    fail_at_position("an entry is of no known kind");
  has_entry_ = true;
  return &entry_;
}

void HistoryReader::advance() {
  if (entry_.ends_a_command()) ++next_;
  position_ = after_frame_;
  has_entry_ = false;
}

bool HistoryExtent::covers(const ExecCursor& cursor) const {
  return done >= cursor.command ||
         (done + 1 == cursor.command && (!cursor.is_within_launch() || has_begun_next));
}

HistoryExtent measure_history(const Path& file, std::uint32_t context,
                              const std::optional<ExecCursor>& until) {
  HistoryExtent extent;
  try {
    for (HistoryReader reader(file, context);; reader.advance()) {
      extent.devices = reader.devices();
      extent.bytes = reader.position();
      const bool is_enough = extent.has_end || (until && extent.covers(*until));
      const auto* entry = is_enough ? nullptr : reader.peek();
      if (entry == nullptr) break;
      if (entry->ends_a_command()) ++extent.done;
      extent.has_begun_next = entry->kind == HistoryEntry::Kind::begun;
      extent.has_end = entry->kind == HistoryEntry::Kind::end;
    }
  } catch (const Error& error) {
    extent.problem = error.what();
  }
  return extent;
}

}  // namespace stint::journal
