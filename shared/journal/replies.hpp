#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "shared/journal/bell.hpp"
#include "shared/journal/bulk/memory.hpp"
#include "shared/journal/commands.hpp"

// What the workers of a context tell its program, in a mapped file: a control part, then a ring. The data of
// large reads lies in bulk memory, where there is any.
//
// A reply counts only once its command is finished. So a worker can die at any point: the next one sends
// `restart`, and then again the replies of every command that is not finished, and of no other.
namespace stint::journal {

constexpr std::uint64_t reply_ring_bytes = 16 * piece_bytes;
// A read of more than this may go through bulk memory.
constexpr std::uint64_t largest_ring_read = piece_bytes / 4;
// Once more than this is due, the client takes replies although the program has not asked for them.
constexpr std::uint64_t most_unasked_reply_bytes = reply_ring_bytes / 4;

enum class ReplyKind : std::uint32_t {
  padding = 0,  // up to the end of the ring; a reader never returns it
  restart = 1,  // forget the replies to commands after this one
  data = 2,     // of a read
  answer = 3,   // a part of one
  timing = 4,
  printed = 5,    // a part of what kernels have printed up to this command
  preview = 6,    // what a read would give at a checkpoint within the launch before it
  bulk_data = 7,  // where in bulk memory the data of a read lies; a reader returns that data
};

// In nanoseconds. The start is on the host's steady clock, and the duration is time on the device.
struct Timing {
  std::uint64_t start = 0;
  std::uint64_t duration = 0;
  static auto fields(auto& s) { return std::tie(s.start, s.duration); }
};

inline std::uint64_t timing_now() {
  return static_cast<std::uint64_t>(std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
}

struct Reply {
  ReplyKind kind = ReplyKind::padding;
  CommandNumber command = 0;
  Bytes bytes;
};

struct Verdict {
  CommandNumber command = 0;
  std::int32_t status = 0;  // OpenCL's
};

// Positions count bytes from the first reply on, and never wrap.
struct ReplyControl {
  static constexpr std::uint64_t this_mark = 0x31504552544E5453;  // "STNTREP1"
  std::uint64_t mark;
  std::atomic<std::uint32_t> failed;
  alignas(64) std::atomic<std::uint64_t> published;
  std::atomic<CommandNumber> finished;
  std::atomic<std::uint64_t> verdict;  // one word, so that it is never half written
  Bell::Word bell;
  alignas(64) std::atomic<std::uint64_t> taken;
  Bell::Word room_bell;
  static constexpr std::uint64_t no_follower = ~std::uint64_t{0};
  alignas(64) std::atomic<std::uint64_t> followed;
  Bell::Word follower_bell;
  alignas(64) std::atomic<std::uint64_t> delay_ns;  // Workers have waited this long for the follower alone.
  BulkOffer bulk;
};
ReplyControl& reply_control(const SharedFile& file);

// The file, as each of its three sides has it mapped.
class ReplyFile {
 protected:
  explicit ReplyFile(const Path& file) : file_(file) {}
  ReplyFile(const Path& file, std::uint64_t new_bytes) : file_(file, new_bytes) {}

  // Returns the first reply from `position` on that is not padding, and moves the position past it.
  std::optional<Reply> read_reply(std::uint64_t& position, std::uint64_t published);
  // Each large read takes the room of one piece in bulk memory.
  std::span<std::byte> bulk_piece(std::uint64_t index);

  SharedFile file_;
  ReplyControl& control_ = reply_control(file_);
  Bell bell_{file_, control_.bell};
  Bell room_bell_{file_, control_.room_bell};
  Bell follower_bell_{file_, control_.follower_bell};
  BulkMemory bulk_{control_.bulk};
};

// The client's side. One thread at a time may peek, advance or expect a read, and any may call the rest.
class ReplyReader : ReplyFile {
 public:
  // Makes the file. A resumed context starts at a later command.
  explicit ReplyReader(const Path& file, CommandNumber first = 1);

  // All replies up to this command can be read by now.
  [[nodiscard]] CommandNumber finished() const { return control_.finished; }
  [[nodiscard]] Verdict last_verdict() const;
  [[nodiscard]] bool has_failed() const { return control_.failed != 0; }

  // Call this before a read is sent.
  void expect_read(std::uint64_t bytes) {
    if (bytes > largest_ring_read) bulk_.accept();
  }
  std::optional<Reply> peek();
  void advance();

  // Rings at any news, also at room in the journal.
  Bell& bell() { return bell_; }

 private:
  std::uint64_t position_ = 0;
  std::uint64_t after_peeked_ = 0;
};

// The recorder's side: a second reader, for whom the ring also keeps each reply. Make it before the first
// worker starts.
class ReplyFollower : ReplyFile {
 public:
  explicit ReplyFollower(const Path& file);
  ~ReplyFollower() { leave(); }

  [[nodiscard]] CommandNumber finished() const { return control_.finished; }
  // A reply's bytes last until let_go(). Previews are left out, since they are no part of a history.
  std::optional<Reply> next();
  // This is where the next reply starts, or some earlier place.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  // Gives up the replies before a position.
  void let_go(std::uint64_t position);
  // Returns how long the workers have had to wait for this reader.
  [[nodiscard]] Seconds delay() const { return std::chrono::nanoseconds(control_.delay_ns); }
  // From now on the ring keeps nothing for this reader.
  void leave();

  // Rings only when much is waiting.
  Bell& bell() { return follower_bell_; }

 private:
  std::uint64_t position_ = 0;
  std::uint64_t kept_from_ = 0;
};

// The worker's side. It writes only inside the ring, whatever the program does to the file.
class ReplyWriter : ReplyFile {
 public:
  explicit ReplyWriter(const Path& file);

  [[nodiscard]] CommandNumber finished() const { return finished_; }
  [[nodiscard]] CommandNumber judged() const { return judged_; }

  // Whether replies with this many bytes in all, and at most three, can be added now.
  [[nodiscard]] bool has_room(std::uint64_t bytes) const;
  // Rings when the program has taken replies.
  Bell& room_bell() { return room_bell_; }
  // Waits for that bell, and tells the follower how long it alone has held the worker up. A wait for bulk
  // memory that may yet grow is told only if the follower has not caught up by the time that it cannot.
  void wait_for_room(std::uint32_t seen_rings, Seconds timeout);
  [[nodiscard]] std::uint64_t unpublished_bytes() const { return end_ - published_; }

  // Adds a reply of at most a piece, for the caller to fill. There must be room.
  std::span<std::byte> add(ReplyKind kind, CommandNumber command, std::uint64_t bytes);
  // The same, for the data of a read.
  std::span<std::byte> add_data(CommandNumber command, std::uint64_t bytes);
  // Returns how much of such data can be on its way to the program.
  [[nodiscard]] std::uint64_t data_capacity() const;
  BulkMemory& bulk_memory() { return bulk_; }
  // The end of the replies added so far, for publish().
  [[nodiscard]] std::uint64_t end() const { return end_; }
  // Shows the program the replies up to `end`, and that the commands up to `finished` are done.
  void publish(std::uint64_t end, CommandNumber finished);
  void publish(Verdict verdict);
  void ring() { bell_.ring(); }

 private:
  struct LentPiece {
    std::uint64_t end = 0;  // It is free once both readers have passed this.
    std::uint32_t index = 0;
  };

  // Returns the position that both readers have reached.
  [[nodiscard]] std::uint64_t passed() const;
  [[nodiscard]] bool are_lent_after(std::uint64_t position, std::uint64_t pieces) const;
  [[nodiscard]] bool may_grow_now() const;
  [[nodiscard]] bool lacks_piece_behind(std::uint64_t passed) const;
  [[nodiscard]] bool has_room_behind(std::uint64_t passed, std::uint64_t bytes) const;
  std::optional<std::uint32_t> take_bulk_piece();

  std::uint64_t published_;
  std::uint64_t end_;
  CommandNumber finished_;
  CommandNumber judged_;

  const std::uint64_t inherited_ = published_;  // An earlier worker's replies up to here may hold any piece.
  std::deque<LentPiece> lent_;
  std::vector<std::uint32_t> free_pieces_;
  std::uint64_t used_blocks_ = 0;
  std::uint64_t bulk_reads_ = 0;
  bool can_grow_ = true;
  Seconds wait_for_piece_{};  // The follower has held up the next piece for this long.
  Seconds untold_delay_{};
};

// Makes every later call of the program on this context fail, and those that are waiting. Any process may
// call it.
void fail_context(const Path& replies_file);
// Takes the replies so far in the place of a process that has ended.
void discard_replies(const Path& replies_file);

}  // namespace stint::journal
