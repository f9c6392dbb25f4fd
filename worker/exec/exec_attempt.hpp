#pragma once

#include <map>
#include <set>

#include "shared/journal/exec_cursor.hpp"
#include "worker/engine/worker.hpp"
#include "worker/exec/catalogue_writer.hpp"
#include "worker/exec/command_runner.hpp"
#include "worker/exec/delivery/delivery.hpp"
#include "worker/exec/launch_planner.hpp"
#include "worker/exec/memory/previews.hpp"
#include "worker/exec/memory/race_results.hpp"
#include "worker/exec/memory/unsaved_work.hpp"
#include "worker/queue/launch_feed.hpp"

namespace stint::exec {

// One context of a program as a source of work. It gathers the journal's commands into slices.
class ExecAttempt final : public Attempt, private WorkSource {
 public:
  ExecAttempt(const EngineContext& context, order::Start start);

  void run() override;

 private:
  void restore(const SlotReader* slot) override;
  void wait_for_room(SliceQueue& queue) override;
  bool advance(bool finishing) override;
  [[nodiscard]] Boundary boundary() const override;
  SnapshotRequest snapshot() override;
  std::uint64_t bytes_that_snapshots_wait_for() override { return unsaved_->bytes_that_snapshots_wait_for(); }
  void committed() override;
  // The only news is that the supervisor wants a checkpoint, so this place counts as one after a read.
  void hear(const std::string& /*news*/) override { follows_read_ = true; }

  [[nodiscard]] ExecCursor cursor() const;
  [[nodiscard]] double progress() const;
  [[nodiscard]] bool has_reached_until() const;
  [[nodiscard]] bool is_suspect() const;
  [[nodiscard]] bool may_run_side_by_side() const;
  [[nodiscard]] bool is_at_transfer();
  [[nodiscard]] bool needs_idle_device(const journal::Record& record);
  [[nodiscard]] bool awaits_race_results() const;
  [[nodiscard]] bool has_reached_race_results() const;

  void put_back_race_results();
  void note_command();
  void start_with_launch();
  // Returns false if the launch does not stop inside its work-items.
  bool take_turn(KernelLaunch& launch);
  void start_with_other();
  // Adds further commands to the open slice for as long as they fit, and ends it.
  void fill_slice(SliceOutline& outline);
  [[nodiscard]] bool keeps_filling_for_program();
  [[nodiscard]] bool wait_within_slice();
  // With `words`, the next command is a read of those, and the slice's proof does it.
  void end_slice(const std::optional<IntegrityCheck::Words>& words = {});
  void enqueue_part(const LaunchPlanner::Part& part, bool must_be_timed);
  bool try_to_feed(const Launch& launch, const LaunchPiece& piece);
  void move_within_launch(std::uint64_t item);
  // Returns how many bytes it reads for the program.
  std::uint64_t perform_other();

  void wait_for_program();
  void finish_wanted();
  void finish_enqueued();
  void take_difference(const Difference& difference);
  void notice(const std::string& text);

  EngineContext context_;
  const ExecOrder order_;
  Engine engine_;
  std::vector<cl::Device> devices_;
  std::optional<CommandRunner> runner_;
  std::optional<LaunchPlanner> planner_;
  std::optional<Previews> previews_;
  std::optional<RaceResults> races_;
  std::optional<UnsavedWork> unsaved_;
  std::optional<Delivery> delivery_;
  LaunchFeed feed_;  // It is idle between slices.

  bool has_room_ = false;    // The next slice may hold more than transfers.
  std::uint64_t item_ = 0;   // of the launch in progress
  std::uint64_t items_ = 0;  // that it has in all
  std::uint64_t fuel_ = 0;   // See Cursor.
  bool follows_read_ = false;
  CommandNumber last_read_ = 0;
  int reads_likely_awaited_ = 0;  // The program has lately waited for a read with other commands behind it.
  bool wants_preview_ = false;
  bool has_diverged_ = false;  // A read has differed, and the results of the races are not back yet.
  bool is_over_ = false;
  std::map<std::uint64_t, Clock::time_point> timed_at_;  // The key is a kind of launch.

  std::optional<CommandNumber> uncommitted_;  // The first command after a checkpoint that is on its way.
  bool has_checkpoint_ = false;
  Clock::time_point last_busy_ = Clock::now();
  Clock::time_point announced_idle_;
  std::set<std::string> notices_;
};

}  // namespace stint::exec
