#pragma once

#include <optional>

#include "shared/journal/command_sum.hpp"
#include "shared/journal/exec_cursor.hpp"
#include "shared/journal/replies.hpp"
#include "shared/platform/files.hpp"

// What a context's program has asked and been told, from its first command on, in a file that only grows. A
// resume answers the program from it. docs/contributors/formats.md describes the file.
namespace stint::journal {

inline Path history_file(const Path& context_folder) { return context_folder / "history"; }

struct HistoryStart {
  static constexpr std::uint64_t this_mark = 0x31534948544E5453;  // "STNTHIS1"
  std::uint64_t mark = this_mark;
  std::uint32_t context = 0;
  std::uint64_t devices = 0;  // This is ContextRequest::identity.
  static auto fields(auto& s) { return std::tie(s.mark, s.context, s.devices); }
};

struct StoredReply {
  ReplyKind kind = ReplyKind::data;
  Bytes bytes;
  static auto fields(auto& s) { return std::tie(s.kind, s.bytes); }
};

struct HistoryEntry {
  enum class Kind : std::uint8_t {
    done = 1,        // The next command, with all of its replies.
    begun = 2,       // A checkpoint lies within the next command, which is a launch.
    end = 3,         // The program has no more use for the context.
    unanswered = 4,  // The next command had not finished when its process ended.
  };
  Kind kind = Kind::done;
  CommandSum sum;
  std::int16_t verdict = 0;
  std::vector<StoredReply> replies;
  static auto fields(auto& s) { return std::tie(s.kind, s.sum, s.verdict, s.replies); }

  [[nodiscard]] bool ends_a_command() const { return kind == Kind::done || kind == Kind::unanswered; }
  // These are empty for a command that has no such reply.
  [[nodiscard]] std::string_view data() const;
  [[nodiscard]] std::string answer() const;
};

// Returns whether the program gets more from a command of this type than that it has finished.
constexpr bool has_answer(std::uint16_t type) {
  return type == Read::type || type == BuildProgram::type || type == ExportProgram::type ||
         type == ListImageFormats::type || is_question(type);
}

// Adds entries in memory, and writes them when it is told to. It never flushes.
class HistoryWriter {
 public:
  // Makes a history that only its owner can read, in place of any that was there.
  HistoryWriter(const Path& file, const HistoryStart& start);
  // Goes on with a history, and drops all but its first `bytes`.
  HistoryWriter(const Path& file, std::uint64_t bytes);

  void add(const HistoryEntry& entry);
  [[nodiscard]] std::uint64_t unwritten_bytes() const { return used_; }
  // If this fails, the file is as it was, and the entries are still unwritten.
  void write();

 private:
  File file_;
  std::uint64_t written_;
  std::vector<std::byte> buffer_;
  std::size_t used_ = 0;
};

// Takes any file: what is damaged or cut short is a storage error. A program may have thousands of histories,
// so a reader keeps no file open, and its buffer grows only as it is used.
class HistoryReader {
 public:
  HistoryReader(Path file, std::uint32_t context);

  [[nodiscard]] std::uint64_t devices() const { return devices_; }
  // The number of the command that the next entry is about.
  [[nodiscard]] CommandNumber next_number() const { return next_; }
  // Where the next entry starts.
  [[nodiscard]] std::uint64_t position() const { return position_; }

  // Returns the next entry, or null at the end of the file. It lasts until the first peek() after advance().
  const HistoryEntry* peek();
  void advance();

 private:
  // Returns the body of the frame at the position.
  std::optional<Bytes> read_frame();
  // Returns this many bytes from the position, or fewer where the file ends.
  Bytes look_ahead(std::uint64_t bytes);
  [[noreturn]] void fail_at_position(std::string_view how) const;

  Path file_;
  std::uint64_t devices_ = 0;
  CommandNumber next_ = 1;
  std::uint64_t position_ = 0;
  std::uint64_t after_frame_ = 0;
  std::vector<std::byte> buffer_;
  std::uint64_t buffer_position_ = 0;
  HistoryEntry entry_;
  bool has_entry_ = false;
};

// Says how far a history is sound.
struct HistoryExtent {
  std::uint64_t devices = 0;
  std::uint64_t bytes = 0;
  CommandNumber done = 0;
  bool has_begun_next = false;
  bool has_end = false;
  std::string problem;  // If this is set, it names the damage that follows.

  // Returns whether the history has all that a program was told before a checkpoint at this cursor.
  [[nodiscard]] bool covers(const ExecCursor& cursor) const;
};

// Reads a history to its end, or until it covers `until`.
HistoryExtent measure_history(const Path& file, std::uint32_t context,
                              const std::optional<ExecCursor>& until = {});

}  // namespace stint::journal
