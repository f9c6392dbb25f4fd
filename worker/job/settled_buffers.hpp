#pragma once

#include <map>
#include <optional>
#include <string>

#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/job_order.hpp"
#include "worker/kernel/module.hpp"
#include "worker/memory/integrity_check.hpp"

namespace stint {

// Finds a job's large buffers that only a set-up stage writes, so that its checkpoints hold each just once.
// The plan gives a guess, and the buffer's digest on the device decides.
class SettledBuffers {
 public:
  SettledBuffers(const JobOrder& job, const Module& module);

  // Returns the version of SnapshotRequest::Memory. For a buffer that has one, this waits for the device.
  std::string version_of(std::size_t buffer, const cl::Buffer& memory, const JobCursor& at,
                         IntegrityCheck& integrity);

 private:
  const Plan& plan_;
  std::uint64_t last_set_up_stage_ = 0;                          // It counts from 1, as in a cursor.
  std::map<std::size_t, std::optional<std::uint64_t>> digests_;  // The key is a buffer.
};

}  // namespace stint
