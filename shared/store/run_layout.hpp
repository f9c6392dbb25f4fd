#pragma once

#include <cstdint>
#include <string>

#include "shared/platform/files.hpp"

namespace stint {

// Where everything lies in a run's folder.
struct RunLayout {
  Path root;

  [[nodiscard]] Path plan() const { return root / "plan.stint"; }
  [[nodiscard]] Path program() const { return root / "exec.stint"; }
  [[nodiscard]] Path settings() const { return root / "settings.stint"; }
  [[nodiscard]] Path status() const { return root / "status.stint"; }
  [[nodiscard]] Path manifest() const { return root / "results.stint"; }
  [[nodiscard]] Path events() const { return root / "events.jsonl"; }
  [[nodiscard]] Path lock() const { return root / "stint.lock"; }
  [[nodiscard]] Path ledger() const { return root / "shards.stint"; }
  [[nodiscard]] Path stop_request() const { return root / "stop.stint"; }
  [[nodiscard]] Path finish_request() const { return root / "finish.stint"; }
  [[nodiscard]] Path pause_request() const { return root / "pause.stint"; }

  [[nodiscard]] Path job() const { return root / "job"; }
  [[nodiscard]] Path inputs() const { return root / "inputs"; }
  [[nodiscard]] Path checkpoints() const { return root / "checkpoints"; }

  [[nodiscard]] Path rows() const { return root / "rows"; }
  [[nodiscard]] Path stream() const { return root / "stream"; }
  [[nodiscard]] Path stream_header() const { return stream() / "header.stint"; }
  [[nodiscard]] Path shards() const { return root / "shards"; }
  [[nodiscard]] Path contexts() const { return root / "contexts"; }
  [[nodiscard]] Path changes() const { return root / "changes"; }
  [[nodiscard]] Path changes_lock() const { return root / "changes.lock"; }
  [[nodiscard]] Path change(std::uint64_t number) const { return change_files(number) += ".stint"; }
  [[nodiscard]] Path change_files(std::uint64_t number) const { return changes() / std::to_string(number); }
  // The results' space is reserved in pending/, which becomes results/ by one rename: a run is done exactly
  // when results/ is there and pending/ is not. A finished run that goes on has both.
  [[nodiscard]] Path pending() const { return root / "pending"; }
  [[nodiscard]] Path results() const { return root / "results"; }
  // pending/ while a finished run fills it, and earlier results while the new ones take their place.
  [[nodiscard]] Path pending_draft() const { return root / "pending.new"; }
  [[nodiscard]] Path old_results() const { return root / "results.old"; }
  [[nodiscard]] bool is_done() const { return is_folder(results()) && !path_exists(pending()); }
  // Made by `merge`: it has results, and never had a plan or checkpoints.
  [[nodiscard]] bool is_merged() const {
    return path_exists(manifest()) && !path_exists(plan()) && !path_exists(settings()) &&
           !path_exists(checkpoints());
  }
  // The run of a program has no plan, inputs or results. Its checkpoints lie under contexts/.
  [[nodiscard]] bool is_program() const { return path_exists(program()); }
};

}  // namespace stint
