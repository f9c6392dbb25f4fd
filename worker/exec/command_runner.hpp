#pragma once

#include "worker/engine/device_session.hpp"
#include "worker/exec/delivery/reply_queue.hpp"
#include "worker/exec/kernel_launch.hpp"
#include "worker/exec/memory/pinned_blocks.hpp"
#include "worker/exec/memory/transfer_meter.hpp"
#include "worker/memory/integrity_check.hpp"

namespace stint::exec {

// What a checkpoint must hold, besides the position within a launch and the contents of memory.
struct RunnerState {
  CommandNumber next = 1;
  ObjectsDescription objects;
  std::string staged;
  std::string printed;  // by the part of launch `next` that is done
  static auto fields(auto& s) {
    return std::tuple(keyed("next", s.next), keyed("objects", s.objects), keyed("staged", s.staged),
                      keyed("printed", s.printed));
  }
};

// Does a context's commands on the real driver, one step at a time, for a loop that decides how launches are
// cut, when the device is known to have lived, and when to take a checkpoint.
//
// Everything that the loop enqueues through it must act as if it ran in the order of the calls, on queues
// with profiling. A failure of the driver is a cl::Error, and a damaged journal is an Error. After either,
// only a new runner can go on. It takes over the process's standard output, for what kernels print.
class CommandRunner {
 public:
  enum class Next {
    nothing,  // deliver what is outstanding, and then wait()
    launch,   // launch(), then enqueue() for its pieces, then end_launch()
    other,    // perform()
    finish,   // complete all that is enqueued, and deliver(performed())
    deliver,  // deliver at least the oldest reply, since the next one has no room
  };

  // Makes the state's objects again. The caller then puts back the contents of their memory.
  CommandRunner(const Path& context_folder, DeviceSession& session, const std::vector<cl::Device>& devices,
                const cl::CommandQueue& queue, const RunnerState& state = {});

  Next peek();
  // After peek() found nothing: returns when it may find something, or when another answer below may have
  // changed.
  void wait(Seconds timeout);
  // The command that peek() found, where that was a launch or another.
  const journal::Record& record() { return *journal_.peek(); }

  // A build blocks for as long as it takes. The driver must not refuse the program's memory because of a
  // checkpoint's copies, so after a refusal this calls `await_copies` and asks once more.
  void perform(const cl::CommandQueue& queue, bool is_beside_others,
               const std::function<void()>& await_copies);

  // If the command is a read of a few words that the program waits for, a proof can fetch them. The loop may
  // then pass the proof's place for them to perform_fetched(), instead of calling perform().
  std::optional<IntegrityCheck::Words> awaited_words();
  void perform_fetched(std::span<const std::byte> words);

  KernelLaunch& launch() { return *launch_; }
  // Whether all that is enqueued must finish before the first box of a launch that is cut.
  [[nodiscard]] bool must_finish_before_cutting() const { return replies_.awaits_printing(); }
  // If the driver refuses the launch, further pieces are left out, and it must be ended at once.
  void enqueue(SliceQueue& queue, const LaunchPiece& piece);
  [[nodiscard]] bool is_refused() const { return refusal_.has_value(); }
  void end_launch();

  // The last command that is wholly enqueued, the last that the program has been told of, and the last that
  // it is waiting to hear of.
  [[nodiscard]] CommandNumber performed() const { return journal_.next_number() - 1; }
  [[nodiscard]] CommandNumber delivered() const { return replies_.delivered(); }
  [[nodiscard]] CommandNumber wanted() const { return journal_.wanted(); }
  // Returns how many commands the program has sent beyond the performed ones.
  [[nodiscard]] CommandNumber backlog() const { return journal_.published() - performed(); }
  // Call it only when the commands up to `last` are complete, and the device is known to have lived through
  // them. It may put the delivery off, and peek() then says to finish.
  [[nodiscard]] std::optional<Difference> deliver(CommandNumber last);

  // Whether the program waits for a checkpoint that frees room in the journal.
  [[nodiscard]] bool needs_checkpoint() const { return journal_.is_full(); }
  // Whether the program has released the context, and every command has been performed.
  bool is_finished() { return journal_.is_closed() && journal_.peek() == nullptr; }
  // Within a launch that may print, the device must be idle. The checkpoint may be committed only once
  // delivered() has reached the command before the state's `next`.
  RunnerState state();
  // Once no checkpoint before the one with this `next` will be used again.
  void trim(CommandNumber next);

  ObjectTable& objects() { return objects_; }
  ReplyQueue& replies() { return replies_; }

 private:
  struct Performer;

  Next wait_for_room();
  std::span<std::byte> pinned_place(std::uint64_t bytes);
  bool was_refused(const journal::Record& found);
  template <typename Action>
  cl::Event judge(const Action& action);
  void end_command();
  void build(const journal::BuildProgram& command);
  [[nodiscard]] Path recipe_file(CommandNumber command) const;

  Path folder_;
  journal::JournalReader journal_;
  ReplyQueue replies_;
  ObjectTable objects_;
  std::vector<GroupProbe> probes_;
  PinnedBlocks pinned_blocks_;
  TransferMeter uploads_;
  TransferMeter downloads_;
  PinnedMemory small_reads_;
  std::uint64_t small_read_bytes_ = 0;  // This much of it is in use until the next delivery.
  std::string staged_;
  std::deque<CommandNumber> recipe_files_;

  journal::Bell* awaited_bell_ = &journal_.bell();
  std::uint32_t seen_rings_ = 0;
  std::optional<KernelLaunch> launch_;
  bool is_mid_launch_ = false;
  std::optional<journal::Verdict> refusal_;  // counts only once the device is known to have lived
  CommandTimes times_;                       // of the command in progress
};

}  // namespace stint::exec
