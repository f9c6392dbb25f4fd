#pragma once

#include <optional>

#include "shared/journal/bell.hpp"
#include "shared/journal/commands.hpp"

// What the workers of a context tell its program, in a mapped file: a control part, then a ring.
//
// A reply counts only once its command is finished. So a worker can die at any point: the next one sends
// `restart`, and then again the replies of every command that is not finished, and of no other.
namespace stint::journal {

constexpr std::uint64_t reply_ring_bytes = 16 * piece_bytes;

enum class ReplyKind : std::uint32_t {
  padding = 0,  // up to the end of the ring; a reader never returns it
  restart = 1,  // forget the replies to commands after this one
  data = 2,     // of a read
  answer = 3,   // a part of one
  timing = 4,
  printed = 5,  // a part of what kernels have printed up to this command
  preview = 6,  // what a read would give at a checkpoint within the launch before it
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
};
ReplyControl& reply_control(const SharedFile& file);

// The file, as each of its three sides has it mapped.
class ReplyFile {
 protected:
  explicit ReplyFile(const Path& file) : file_(file) {}
  ReplyFile(const Path& file, std::uint64_t new_bytes) : file_(file, new_bytes) {}

  SharedFile file_;
  ReplyControl& control_ = reply_control(file_);
  Bell bell_{file_, control_.bell};
  Bell room_bell_{file_, control_.room_bell};
  Bell follower_bell_{file_, control_.follower_bell};
};

// The client's side. One thread at a time may peek and advance, and any may call the rest.
class ReplyReader : ReplyFile {
 public:
  // Makes the file. A resumed context starts at a later command.
  explicit ReplyReader(const Path& file, CommandNumber first = 1);

  // All replies up to this command can be read by now.
  [[nodiscard]] CommandNumber finished() const { return control_.finished; }
  [[nodiscard]] Verdict last_verdict() const;
  [[nodiscard]] bool has_failed() const { return control_.failed != 0; }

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
  void let_go();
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
  [[nodiscard]] std::uint64_t unpublished_bytes() const { return end_ - published_; }

  // Adds a reply of at most a piece, for the caller to fill. There must be room.
  std::span<std::byte> add(ReplyKind kind, CommandNumber command, std::uint64_t bytes);
  // The end of the replies added so far, for publish().
  [[nodiscard]] std::uint64_t end() const { return end_; }
  // Shows the program the replies up to `end`, and that the commands up to `finished` are done.
  void publish(std::uint64_t end, CommandNumber finished);
  void publish(Verdict verdict);
  void ring() { bell_.ring(); }

 private:
  // Returns the bytes that some reader has yet to take.
  [[nodiscard]] std::uint64_t used_bytes() const;

  std::uint64_t published_;
  std::uint64_t end_;
  CommandNumber finished_;
  CommandNumber judged_;
};

// Makes every later call of the program on this context fail, and those that are waiting. Any process may
// call it.
void fail_context(const Path& replies_file);
// Takes the replies so far in the place of a process that has ended.
void discard_replies(const Path& replies_file);

}  // namespace stint::journal
