#pragma once

#include "shared/plan/stored/job_files.hpp"
#include "worker/engine/worker.hpp"
#include "worker/job/element_reader.hpp"
#include "worker/job/job_boundaries.hpp"
#include "worker/job/planner.hpp"
#include "worker/job/settled_buffers.hpp"
#include "worker/job/stage_runner.hpp"
#include "worker/job/tiles.hpp"

namespace stint {

// Makes a job a source of work for the engine. It turns the schedule's moves into commands on the device.
class JobAttempt final : public Attempt, private WorkSource {
 public:
  // `resident` outlives the attempt, so that the next one uploads no read-only buffer again.
  JobAttempt(const EngineContext& context, order::Start start, ResidentBuffers& resident);

  void run() override { engine_.run(*this); }

 private:
  void restore(const SlotReader* slot) override;
  bool advance(bool finishing) override;
  [[nodiscard]] bool ends_early(bool finishing) const override;
  [[nodiscard]] bool ends_attempt() const override;
  [[nodiscard]] Boundary boundary() const override { return boundaries_.at(cursor_); }
  SnapshotRequest snapshot() override;
  std::uint64_t bytes_that_snapshots_wait_for() override;
  void hear(const std::string& news) override;

  // Returns the number of the slice's first move whose work-items are to stop inside their loops.
  [[nodiscard]] std::optional<std::size_t> first_long_move(const Slice& slice);
  void take_turn();
  void run_slice(const Slice& slice);
  void end_step(const Move& move);
  void end_slice_and_read_elements();
  void prefetch_next_tile();
  [[nodiscard]] bool flag_ends_job() const;
  [[nodiscard]] Variables variables(const JobCursor& cursor) const;

  DeviceSession& session_;
  const JobOrder job_;
  const Plan& plan_ = job_.plan;
  const Mapping table_ = map_input(RunLayout{to_path(job_.folder)}, plan_.steps.table);
  Schedule schedule_{plan_, table_.bytes()};
  const JobBoundaries boundaries_{plan_};

  Engine engine_;
  Planner planner_;
  Buffers buffers_;
  StageRunner stages_;
  RowDownloader rows_;
  TilePipeline tiles_;
  SettledBuffers settled_{job_, session_.module};
  std::vector<cl::Buffer> snapshot_copies_;  // by buffer
  std::optional<PinnedMemory> flag_;         // The buffer of `until` or `while` is read into this.
  std::optional<ElementReader> elements_;    // Only a job that uses NAME[i] has this.

  JobCursor cursor_;
  bool flag_set_;
  RowSupply supply_;
  bool change_waits_ = false;
  bool is_taking_turns_ = false;
};

}  // namespace stint
