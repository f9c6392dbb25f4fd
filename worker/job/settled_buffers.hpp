#pragma once

#include <map>
#include <optional>
#include <string>

#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/job_order.hpp"
#include "worker/job/buffers.hpp"
#include "worker/kernel/module.hpp"
#include "worker/memory/integrity_check.hpp"

namespace stint {

// Finds a job's large buffers that only a set-up stage writes, so that its checkpoints hold each just once.
// The plan gives a guess, and the buffer's digest on the device decides.
class SettledBuffers {
 public:
  SettledBuffers(const JobOrder& job, const Module& module);

  // Call this once the buffers hold this snapshot. It tells what earlier attempts have learnt.
  void restore(const Snapshot& snapshot, const Buffers& buffers, IntegrityCheck& integrity);
  // Returns the version of SnapshotRequest::Memory. For a buffer that has one, this waits for the device.
  std::string version_of(std::size_t buffer, const cl::Buffer& memory, const JobCursor& at,
                         IntegrityCheck& integrity);

  [[nodiscard]] bool has_any() const { return !digests_.empty(); }
  // Returns the size of the buffers that the last snapshot found settled.
  [[nodiscard]] std::uint64_t saved_bytes() const;

 private:
  [[nodiscard]] bool is_setting_up(const JobCursor& at) const {
    return at.step == 0 && at.stage <= last_set_up_stage_;
  }

  const Plan& plan_;
  std::uint64_t last_set_up_stage_ = 0;                          // It counts from 1, as in a cursor.
  std::map<std::size_t, std::optional<std::uint64_t>> digests_;  // The key is a buffer.
};

}  // namespace stint
