#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <thread>

#include "shared/base/mutex.hpp"
#include "shared/journal/history.hpp"
#include "shared/journal/journal.hpp"
#include "supervisor/exec/histories.hpp"

namespace stint {

// Writes one context's history. On a thread of its own, it reads the journal and the replies behind the
// worker and the program, so neither does any work for it, and a worker's death does not concern it. If it
// cannot write, it waits for room as long as memory allows, and the history then ends there. It also
// ends where it keeps holding the program up. Any thread may call it. Until stop(), only catch_up() waits for
// the disk.
class Recorder {
 public:
  // Make it before the context has a worker. The journal starts at `from`, and a resumed context's history
  // is cut to `kept`. Its thread lets catch_up() in after `longest_turn`, since a slow disk takes seconds
  // for all the replies that can be waiting.
  Recorder(Histories& histories, const Path& context_folder, const journal::HistoryStart& start,
           const ExecCursor& from, const std::optional<journal::HistoryExtent>& kept,
           Clock::duration longest_turn = 20ms);
  ~Recorder() { stop(); }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Returns once the history covers a checkpoint at this cursor, if it has room. The journal may be trimmed
  // only after that.
  void catch_up(const ExecCursor& cursor);
  // Returns what the file holds.
  [[nodiscard]] journal::HistoryExtent written();
  // Records what is left, and ends the thread. Call it once the context has no worker.
  void stop();
  // After stop(), this marks the history as that of a context which the program has finished with.
  void mark_end();

  // A program that gets a signal or fails may read and release things on its way out, which it will not do
  // when it is resumed. Call the first as soon as that may have begun. After stop(), the second returns the
  // last command that is surely no part of it. `ended_abruptly` says that the program did not exit in order.
  void note_interruption();
  [[nodiscard]] std::optional<journal::CommandNumber> last_before_interruption(bool ended_abruptly);
  // Where Stint knows of the signal, call this instead of note_interruption(): as soon as the program has had
  // it, or just before. The program may carry on, and the note is then taken back.
  void note_signal(bool has_come);
  void forget_signal();
  [[nodiscard]] std::optional<journal::CommandNumber> last_before_signal();
  // This reads one atomic word of the journal, and so needs no lock.
  [[nodiscard]] journal::CommandNumber last_sent() const STINT_THREAD_SAFETY(no_thread_safety_analysis) {
    return journal_.published();
  }

 private:
  struct WaitingReply {
    journal::Reply reply;
    std::uint64_t position = 0;
    std::vector<std::byte> copy;  // The reply's bytes lie here once the ring has been let go.
  };

  void follow();
  void attempt(const std::function<void()>& action) STINT_REQUIRES(mutex_);
  // Returns false if it has left some for later, which it does only after a write.
  bool record_finished(Clock::time_point latest = Clock::time_point::max()) STINT_REQUIRES(mutex_);
  // Records the next command, or several large uploads, up to `last` at most.
  void record_next(journal::CommandNumber last) STINT_REQUIRES(mutex_);
  void record(const journal::Record& command, const journal::CommandSum& sum) STINT_REQUIRES(mutex_);
  void record_begun(journal::CommandNumber command) STINT_REQUIRES(mutex_);
  void end_if_too_slow() STINT_REQUIRES(mutex_);
  void write() STINT_REQUIRES(mutex_);
  void note_progress();

  Histories& histories_;
  Path folder_;
  std::uint32_t context_;
  Clock::duration longest_turn_;
  // A busy recorder would take a plain mutex again and again, and hold up a commit, and in the end the
  // worker.
  FairMutex mutex_;
  journal::JournalReader journal_ STINT_GUARDED_BY(mutex_);
  journal::ReplyFollower replies_;  // Only its bell is used without the mutex.
  std::optional<journal::HistoryWriter> writer_
      STINT_GUARDED_BY(mutex_);  // It goes once histories stop growing.
  journal::CommandSummer summer_ STINT_GUARDED_BY(mutex_);
  journal::HistoryEntry entry_ STINT_GUARDED_BY(mutex_);
  std::deque<WaitingReply> waiting_ STINT_GUARDED_BY(mutex_);
  journal::CommandNumber done_ STINT_GUARDED_BY(mutex_);   // The history has the commands up to this one.
  journal::CommandNumber begun_ STINT_GUARDED_BY(mutex_);  // It knows of this one, which may be the next.
  bool has_end_ STINT_GUARDED_BY(mutex_) = false;
  std::uint64_t added_bytes_ STINT_GUARDED_BY(mutex_) = 0;
  const Clock::time_point began_ = Clock::now();
  bool awaits_room_ STINT_GUARDED_BY(mutex_) = false;
  journal::CommandNumber last_release_ STINT_GUARDED_BY(mutex_) = 0;
  journal::CommandNumber last_other_ STINT_GUARDED_BY(mutex_);

  Mutex notes_mutex_;  // It is taken after the other, and never held during a write.
  journal::HistoryExtent written_ STINT_GUARDED_BY(notes_mutex_);  // `done_` counts unwritten entries too.
  bool has_writer_ STINT_GUARDED_BY(notes_mutex_) = false;
  std::deque<std::pair<Clock::time_point, journal::CommandNumber>> lately_sent_
      STINT_GUARDED_BY(notes_mutex_);
  // It had been sent a signal's delay ago.
  journal::CommandNumber sent_earlier_ STINT_GUARDED_BY(notes_mutex_);
  std::optional<journal::CommandNumber> before_signal_ STINT_GUARDED_BY(notes_mutex_);
  bool is_interrupted_ STINT_GUARDED_BY(notes_mutex_) = false;

  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace stint
