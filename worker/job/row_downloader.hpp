#pragma once

#include <map>
#include <memory>
#include <vector>

#include "shared/plan/stored/job_files.hpp"
#include "worker/job/buffers.hpp"

namespace stint {

// Downloads finished tiles and records from the device into the row files, while slices go on. The rows count
// only once the next checkpoint is committed. Call it from the main thread, except for counts().
class RowDownloader {
 public:
  RowDownloader(const Device& device, SliceQueue& queue, Transfer& down, const JobOrder& job,
                const Snapshot& from);

  // Returns device memory for a buffer's next rows, in C order. It waits until that memory is free.
  const cl::Buffer& outbox(std::size_t buffer);
  // Downloads that many rows from the buffer's outbox, after the work enqueued so far.
  void send(std::size_t buffer, std::uint64_t rows);

  // Call this at the end of each step that is recorded.
  void record(const Buffers& buffers);
  // Sends the records that have gathered. Call this before a checkpoint.
  void send_records();

  // Call this from a download task. It returns how many rows the earlier tasks have written.
  [[nodiscard]] std::vector<RowCount> counts() const;

 private:
  struct Outbox {
    cl::Buffer memory;
    Task download;
  };
  struct Outlet {
    std::vector<Outbox> boxes;  // The first box is the one being filled.
    std::unique_ptr<RowWriter> writer;
    std::uint64_t row_bytes = 0;
    std::uint64_t room = 0;      // A box holds this many records. It is 0 for tiles.
    std::uint64_t gathered = 0;  // The first box has this many records so far.
  };

  SliceQueue& queue_;
  Transfer& down_;
  RowWriter::Method method_;
  std::map<std::size_t, Outlet> outlets_;
};

}  // namespace stint
