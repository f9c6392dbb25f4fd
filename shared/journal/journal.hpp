#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "shared/base/mutex.hpp"
#include "shared/journal/bell.hpp"
#include "shared/journal/bulk/memory.hpp"
#include "shared/journal/commands.hpp"
#include "shared/journal/predecessors.hpp"

// A context's commands since its last checkpoint: a control file, and blocks of records. The first few blocks
// are files beside it, and the others lie in bulk memory as far as there is any. The writer always takes the
// lowest free block, and makes a new one only if none is free. So a journal that is trimmed often stays
// small, and on a few warm pages. Further files that have lain free for a while are deleted.
namespace stint::journal {

static_assert(block_bytes > 4 * piece_bytes);
// With fewer, a checkpoint could not always free one.
constexpr std::uint64_t least_blocks = 3;
constexpr std::uint64_t most_blocks = 4096;

// A block's first file has the block's index as its number, and each later one `most_blocks` more.
Path block_file(const Path& journal_file, std::uint64_t number);

// What the two sides write often lies on separate cache lines.
struct JournalControl {
  static constexpr std::uint64_t this_mark = 0x324E524A544E5453;  // "STNTJRN2"
  std::uint64_t mark;
  std::atomic<std::uint32_t> closed;
  std::atomic<CommandNumber> full_until;  // the writer needs a trim past this command
  std::atomic<CommandNumber> first_kept;
  alignas(64) std::atomic<CommandNumber> published;
  std::atomic<CommandNumber> wanted;
  Bell::Word bell;
  alignas(64) std::array<std::atomic<CommandNumber>, most_blocks> first_in_block;
  std::array<std::atomic<std::uint8_t>, most_blocks> is_in_bulk_memory;
  std::array<std::atomic<std::uint32_t>, most_blocks> deleted_files;  // of each block
  std::atomic<std::uint64_t> context_bytes;  // The context's buffers and images have held this much at most.
  BulkOffer bulk;
};

JournalControl& journal_control(const SharedFile& file);

// The client's side. One thread at a time may append, and any may call want() or
// delete_idle_blocks().
class JournalWriter {
 public:
  // Makes the file. The capacity is rounded to whole blocks, within their limits. Unless it is the least, the
  // journal also holds as much again as the context's memory. A resumed context starts at a later command.
  JournalWriter(const Path& file, std::uint64_t capacity, CommandNumber first = 1);

  [[nodiscard]] CommandNumber last() const { return last_; }

  // Returns the place into which the caller encodes the next command, which the worker sees at publish().
  // Where the journal is full, this asks for a checkpoint and returns nothing. It is also full where the
  // system has no room for another block, but with fewer than the least blocks that is a storage error.
  std::optional<std::span<std::byte>> try_begin(std::uint16_t type, Wishes wishes, std::uint64_t bytes,
                                                const std::optional<Predecessors>& predecessors = {});
  CommandNumber publish();

  // Tells the worker that the program is waiting to hear of this command.
  void want(CommandNumber command);
  // Call this often, also while the program waits. A large upload would otherwise stay on the disk for good.
  void delete_idle_blocks(Clock::time_point now) {
    if (now >= next_look_.load(std::memory_order_relaxed)) look_for_idle_blocks(now);
  }
  // No more commands will come.
  void close();

 private:
  struct UsedBlock {
    std::uint64_t index;
    CommandNumber first;
  };

  struct Block {
    std::unique_ptr<SharedFile> file;  // It has none in bulk memory, or once that has been deleted.
    std::span<std::byte> bytes;
    std::optional<Clock::time_point> free_since;
  };

  [[nodiscard]] bool may_add_block() const STINT_REQUIRES(mutex_);
  bool try_to_make_block(std::uint64_t index) STINT_REQUIRES(mutex_);
  void free_trimmed_blocks(Clock::time_point now) STINT_REQUIRES(mutex_);
  bool try_next_block();
  void look_for_idle_blocks(Clock::time_point now);

  SharedFile file_;
  JournalControl& control_;
  Bell bell_{file_, control_.bell};
  std::uint64_t most_blocks_;
  BulkMemory bulk_{control_.bulk};
  Mutex mutex_;
  std::deque<UsedBlock> used_ STINT_GUARDED_BY(mutex_);
  std::vector<Block> blocks_ STINT_GUARDED_BY(mutex_);
  std::vector<Path> undeleted_ STINT_GUARDED_BY(mutex_);  // Windows keeps these until the readers let go.
  // This doubles whenever deleted files turn out to be needed again.
  Seconds idle_time_ STINT_GUARDED_BY(mutex_) = 2s;
  bool has_just_deleted_ STINT_GUARDED_BY(mutex_) = false;
  std::atomic<Clock::time_point> next_look_{};
  std::span<std::byte> rest_;       // of the block in use
  SharedFile* new_file_ = nullptr;  // That block has this file, if it is in use for the first time.
  std::uint64_t untouched_ = 0;     // This much at its end has never been written.
  std::atomic<CommandNumber> last_;
};

// A word in each record that belongs to the worker, and outlives it. It says what the program was told.
using Receipt = std::atomic<std::uint64_t>;

struct Record {
  CommandNumber number = 0;
  Wishes wishes;
  std::optional<Predecessors> predecessors;
  Command command;  // its byte spans last until the journal is trimmed past it
  std::uint16_t type = 0;
  Bytes body;
  Receipt* receipt = nullptr;
};

// The side of the worker and of the recorder. The program can write anything to the file at any time, so
// nothing in it is trusted: what makes no sense is a storage error.
class JournalReader {
 public:
  JournalReader(const Path& file, CommandNumber first);

  [[nodiscard]] CommandNumber next_number() const { return next_; }
  // The next command, or null where there is none yet. It stays the same until advance().
  const Record* peek();
  void advance();

  // Waits for a command or for any change below. Note rings() before looking at those.
  Bell& bell() { return bell_; }
  [[nodiscard]] CommandNumber published() const { return control_.published; }
  [[nodiscard]] CommandNumber wanted() const { return control_.wanted; }
  [[nodiscard]] bool is_closed() const { return control_.closed != 0; }
  // Whether the program waits for room, and every command has been read: a checkpoint now frees the most.
  [[nodiscard]] bool is_full() const;
  // Gives up all commands before this one, which must have been reached.
  void trim(CommandNumber first_kept) { control_.first_kept = first_kept; }

  // Call this after each checkpoint. A deleted file takes room on the disk for as long as it is mapped.
  void let_go_of_deleted_blocks();

  // The worker says how much the context's buffers and images hold, and the largest figure counts.
  void note_context_bytes(std::uint64_t bytes) { control_.context_bytes = std::max(bytes, context_bytes()); }
  [[nodiscard]] std::uint64_t context_bytes() const { return control_.context_bytes; }
  BulkMemory& bulk_memory() { return bulk_; }

 private:
  void enter_block_of(CommandNumber command);
  void seek();
  void read_header();

  SharedFile file_;
  JournalControl& control_;
  Bell bell_{file_, control_.bell};
  BulkMemory bulk_{control_.bulk};
  std::map<std::uint64_t, SharedFile> blocks_;  // The key is a file's number.
  CommandNumber next_;
  CommandNumber published_ = 0;
  CommandNumber number_here_ = 0;  // of the record that starts `rest_`, or 0 before the first seek
  std::uint64_t file_here_ = 0;
  std::span<std::byte> rest_;
  Record record_;
  bool has_record_ = false;
};

}  // namespace stint::journal
