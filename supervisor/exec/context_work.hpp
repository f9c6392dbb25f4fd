#pragma once

#include <atomic>
#include <map>

#include "shared/journal/meeting_place.hpp"
#include "shared/journal/offered_memory.hpp"
#include "shared/journal/stored/exec_order.hpp"
#include "supervisor/device/supervised_work.hpp"
#include "supervisor/device/workers/spare_worker.hpp"
#include "supervisor/device/workers/worker_channel.hpp"
#include "supervisor/exec/exec_folder.hpp"
#include "supervisor/exec/recorder.hpp"
#include "supervisor/exec/run_program.hpp"
#include "supervisor/exec/stored_run.hpp"
#include "supervisor/session/checkpoint_writer.hpp"

namespace stint {

// Holds what all the contexts of a program share. Each of these must outlive them.
struct ContextSetting {
  const RunLayout& run;
  const ExecRequest& request;
  journal::MeetingPlace& place;
  Monitor& monitor;
  Histories& histories;
  const StoredRun* stored;  // This is null unless the run is a resumed one.
  StartWorker start_worker = start_worker_process;
  Seconds spare_after = SpareWorker::usual_delay;

  // Returns null for a context that the run has not had before.
  [[nodiscard]] const StoredRun::Context* stored_context(std::uint32_t number) const;
};

// Presents one OpenCL context of a program as work for a DeviceSupervisor. It is the only writer of that
// context's checkpoints and history.
class ContextWork final : public SupervisedWork {
 public:
  // Makes the context's files, or goes on with the stored ones. `device` is the one whose watchdog applies.
  ContextWork(const ContextSetting& setting, std::uint32_t context, const DeviceInfo& device,
              bool has_several_devices, std::uint64_t identity);

  [[nodiscard]] const ProgramSource& program() const override { return no_program_; }
  [[nodiscard]] bool spans_platform() const override { return has_several_devices_; }
  void note_failure(const WorkerFailure& failure) override;
  Description describe_attempt(const DeviceInfo& device, std::optional<std::uint64_t> memory_limit,
                               const std::optional<Cursor>& until) override;
  // The program decides how much memory it takes, so no attempt can do with less than another.
  [[nodiscard]] std::uint64_t least_memory(const DeviceInfo& /*device*/) const override { return 0; }

  Slots& slots() override { return checkpoints_.slots(); }
  std::future<void> prepare_commit(const Snapshot& snapshot) override;
  void commit(Snapshot snapshot, const std::string& device) override;
  void start_sync() override { checkpoints_.start_sync(); }
  // Returns once the newest checkpoint would survive a power cut.
  void sync() { checkpoints_.sync(); }
  [[nodiscard]] Recorder& recorder() { return recorder_; }
  // Any thread may call these two. A checkpoint that was asked for is also flushed.
  void ask_for_checkpoint() { owes_checkpoint_ = true; }
  [[nodiscard]] bool owes_checkpoint() const { return owes_checkpoint_; }
  // Drops the checkpoints that may hold what the program did on its way out. See Recorder.
  void go_back_before_interruption(bool ended_abruptly);
  // Marks the history as whole, and makes it as safe as the checkpoints. Returns what a resume needs, which
  // is more or less than the history if that has had no room.
  Keep end_history();
  [[nodiscard]] bool has_flushed() const { return has_flushed_; }
  [[nodiscard]] std::uint64_t digest_of_work(const Snapshot& snapshot) const override {
    return snapshot.digest;
  }
  // The journal holds a copy of every input.
  bool inputs_were_touched() override { return false; }
  Steering attend(Request request) override;

  [[nodiscard]] std::string launch_text(const InFlight& place) const override;
  [[nodiscard]] std::string advice_on_long_items() const override;
  [[nodiscard]] std::string advice_on_memory() const override;

 private:
  CheckpointWriter open_checkpoints(const ContextSetting& setting);
  void flush_way_to_slots();
  // Returns the newest checkpoint that the history covers, or the start.
  ExecCursor resumable();
  void hold_checkpoint_before_signal();

  ProgramSource no_program_;
  std::string program_name_;
  bool has_several_devices_;
  ExecOrder order_;
  std::string driver_;  // This is an encoded ContextDriver.
  Histories& histories_;
  Path folder_;
  bool has_flushed_ = false;
  std::optional<Stored> unflushed_fallback_;  // This is the last checkpoint that a short history covers.
  std::atomic<bool> owes_checkpoint_ = false;
  journal::OfferedMemory bulk_memory_;
  Recorder recorder_;
  CheckpointWriter checkpoints_;

  int hangs_before_whole_;
  std::map<std::uint64_t, int> hangs_when_cut_;  // The key is a command that no checkpoint has passed yet.
  std::uint64_t tried_whole_ = 0;
};

}  // namespace stint
