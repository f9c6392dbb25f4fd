#pragma once

#include <map>
#include <optional>
#include <vector>

#include "shared/base/checksum.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/table_layout.hpp"
#include "shared/store/run_layout.hpp"

// A stream's rows are stored in segments. Each segment's checksum seeds the next one's, so the last checksum
// covers every row received, even those that were dropped.
namespace stint {

struct StreamExtent {
  std::uint64_t rows = 0;                        // This many rows have been received in all.
  RowCount last;                                 // This counts the segment that is being filled.
  std::map<std::uint64_t, std::uint64_t> seeds;  // by segment
  Checksum sum;                                  // This is the last segment's checksum, with its seed.
};

// Reads the undamaged rows from the checkpoint's segment on. It is a storage error if the checkpoint needs
// more rows than that.
StreamExtent scan_stream(const RunLayout& run, const Buffer& buffer, const Checkpoint& checkpoint);
// Returns the segments that exist, starting with the one that holds `row`.
std::vector<RowFile> stream_segments(const RunLayout& run, const Buffer& buffer, std::uint64_t row);

class StreamStore {
 public:
  // The constructor removes whatever lies past the undamaged rows.
  StreamStore(RunLayout run, Buffer buffer, const Checkpoint& from);

  [[nodiscard]] const Buffer& buffer() const { return buffer_; }
  [[nodiscard]] std::uint64_t rows() const { return extent_.rows; }
  [[nodiscard]] std::uint64_t digest() const { return extent_.sum.value(); }
  [[nodiscard]] std::uint64_t seed_at(std::uint64_t row) const {
    return extent_.seeds.at(row / segment_rows_);
  }
  [[nodiscard]] std::uint64_t held_rows() const {
    return rows() - extent_.seeds.begin()->first * segment_rows_;
  }

  // Returns the layout of a csv stream's latest rows, if one is stored.
  [[nodiscard]] std::optional<TableLayout> table_layout() const;
  void set_table_layout(const TableLayout& layout) const;

  void append(std::span<const std::byte> whole_rows);
  void drop_before(std::uint64_t row);

 private:
  void remove_segments(const std::function<bool(std::uint64_t)>& unwanted) const;

  RunLayout run_;
  Buffer buffer_;
  std::uint64_t segment_rows_;
  StreamExtent extent_;
  std::unique_ptr<RowWriter> writer_;
};

// Computes the digest that a StreamStore would have after the same bytes.
class StreamDigest {
 public:
  explicit StreamDigest(const Buffer& buffer) : segment_bytes_(segment_rows(buffer) * buffer.row_bytes()) {}

  void add(std::span<const std::byte> bytes);
  [[nodiscard]] std::uint64_t value() const { return sum_.value(); }

 private:
  std::uint64_t segment_bytes_;
  std::uint64_t filled_ = 0;
  Checksum sum_;
};

}  // namespace stint
