#pragma once

#include <memory>

#include "shared/format/settings.hpp"
#include "shared/plan/job_tuning.hpp"
#include "shared/plan/schedule.hpp"
#include "supervisor/device/supervised_work.hpp"
#include "supervisor/job/folder/input_guard.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "supervisor/job/input/stream_feed.hpp"
#include "supervisor/job/steering/change_follower.hpp"
#include "supervisor/session/checkpoint_writer.hpp"

namespace stint {

// A job's run, or one of its local shards, that is open for a DeviceSupervisor to drive. It is the only
// writer of that part's checkpoints.
class OpenRun final : public SupervisedWork {
 public:
  // Starts from the newest sound checkpoint, and tells the user if a newer one is damaged. The settings and
  // the monitor must outlive this object.
  OpenRun(const Part& part, const Settings& settings, Monitor& monitor);

  [[nodiscard]] const RunLayout& layout() const { return part_.layout; }
  // This is the plan of the latest attempt, so a change replaces it.
  [[nodiscard]] const Plan& plan() const { return part_.plan; }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] const Stored& newest() const { return checkpoints_.newest(); }
  [[nodiscard]] Part as_part() const { return {layout(), plan(), newest()}; }

  // Shortens a local shard that has given the rest of its work away.
  void end_shard_at(std::uint64_t end) { part_.plan.shard->end = end; }
  // A change that was given after the run had failed is meant to cure that. It would wait for the end of the
  // step or tile that fails, so this goes back to before it, if that loses little.
  void go_back_for_change_since(double failure_time);
  void open_stream(bool replay);
  // This is null until open_stream() is called, and always for a job without a stream.
  [[nodiscard]] StreamFeed* stream() const { return stream_.get(); }

  // Returns the text that tells a worker to run this part with that tuning.
  [[nodiscard]] std::string job_order(const JobTuning& tuning) const;

  [[nodiscard]] const ProgramSource& program() const override { return plan().program; }
  Description describe_attempt(const DeviceInfo& device, std::optional<std::uint64_t> memory_limit,
                               const std::optional<Cursor>& until) override;
  [[nodiscard]] std::uint64_t least_memory(const DeviceInfo& device) const override;
  Slots& slots() override { return checkpoints_.slots(); }
  void commit(Snapshot snapshot, const std::string& device) override;
  void start_sync() override { checkpoints_.start_sync(); }
  [[nodiscard]] std::uint64_t digest_of_work(const Snapshot& snapshot) const override;
  bool inputs_were_touched() override { return inputs_.check(); }
  Steering attend(Request request) override;
  [[nodiscard]] std::string launch_text(const InFlight& place) const override;
  [[nodiscard]] std::string advice_on_long_items() const override;
  [[nodiscard]] std::string advice_on_memory() const override;

  // Returns once the newest checkpoint would survive a power cut.
  void sync() { checkpoints_.sync(); }
  // Waits only for a flush that is under way.
  void finish_sync() { checkpoints_.finish_sync(true); }

 private:
  CheckpointWriter::OtherFiles rows_and_stream();
  void follow_changes();

  ChangeFollower changes_;
  Part part_;
  std::uint64_t changes_in_plan_ = part_.stored.checkpoint.changes;
  const Settings& settings_;
  Monitor& monitor_;
  Mapping table_;
  Schedule schedule_;
  InputGuard inputs_;
  std::unique_ptr<StreamFeed> stream_;
  CheckpointWriter checkpoints_;  // It comes last, because its constructor uses the members above.
};

}  // namespace stint
