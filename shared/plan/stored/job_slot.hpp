#pragma once

#include "shared/format/checkpoint.hpp"
#include "shared/plan/plan.hpp"
#include "shared/plan/stored/row_file.hpp"

namespace stint {

// What Snapshot::source_state holds for a job.
struct JobState {
  bool flag_set = false;  // `until` or `while` has ended the job.
  std::vector<RowCount> row_files;
  // The stage in progress began with these values, and may have overwritten them since.
  std::vector<BufferElement> elements;
};

JobState job_state(const Snapshot& snapshot);
RowCount row_count(const Snapshot& snapshot, std::string_view name);

// Returns how many elements of buffers one stage may read.
std::uint64_t most_elements_read(const Plan& plan);

// Returns where a job's writable buffers lie in a slot. `tile_rows` is 0 between tiles.
SlotLayout slot_layout(const Plan& plan, std::uint64_t tile_rows);

// Returns whether a job that finishes waits for the disk to take its last checkpoint, as well as its results.
bool flushes_last_checkpoint(const Plan& plan);

}  // namespace stint
