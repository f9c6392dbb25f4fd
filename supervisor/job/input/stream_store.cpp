#include "supervisor/job/input/stream_store.hpp"

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/store/sealed_file.hpp"

namespace stint {
namespace {

std::uint64_t segment_number(const Path& file) {
  return std::strtoull(to_text(file.stem()).c_str(), nullptr, 10);
}

}  // namespace

StreamExtent scan_stream(const RunLayout& run, const Buffer& buffer, const Checkpoint& checkpoint) {
  const auto per_segment = segment_rows(buffer);
  const JobCursor cursor = job_cursor(checkpoint.snapshot.cursor);
  StreamExtent extent;
  auto number = cursor.first_row / per_segment;
  for (auto seed = checkpoint.stream_seed;; seed = extent.sum.value(), ++number) {
    extent.seeds[number] = seed;
    extent.sum = Checksum(seed);
    const RowFile segment = stream_segment(run, buffer, number);
    const bool there = path_exists(segment.data) && path_exists(segment.checksums);
    extent.last =
        there ? segment.salvage([&](std::span<const std::byte> rows) { extent.sum.add(rows); }) : RowCount();
    if (extent.last.rows < per_segment) break;
  }
  extent.rows = number * per_segment + extent.last.rows;
  if (extent.rows < cursor.first_row + cursor.rows) {
    const RowFile segment = stream_segment(run, buffer, number);
    fail(ExitCode::storage, "{} or {} is damaged: they disagree from row {}.", to_text(segment.data),
         to_text(segment.checksums), extent.rows);
  }
  return extent;
}

std::vector<RowFile> stream_segments(const RunLayout& run, const Buffer& buffer, std::uint64_t row) {
  std::vector<RowFile> segments;
  for (const auto& file : files_in(run.stream(), ".npy")) {
    if (segment_number(file) >= row / segment_rows(buffer))
      segments.push_back(stream_segment(run, buffer, segment_number(file)));
  }
  return segments;
}

StreamStore::StreamStore(RunLayout run, Buffer buffer, const Checkpoint& from)
    : run_(std::move(run)),
      buffer_(std::move(buffer)),
      segment_rows_(segment_rows(buffer_)),
      extent_(scan_stream(run_, buffer_, from)) {
  remove_segments([&](std::uint64_t number) { return number > rows() / segment_rows_; });
  flush_folder(run_.stream());
}

void StreamStore::remove_segments(const std::function<bool(std::uint64_t)>& unwanted) const {
  for (const char* extension : {".sum", ".npy"}) {
    for (const auto& file : files_in(run_.stream(), extension)) {
      if (unwanted(segment_number(file))) remove_file(file);
    }
  }
}

std::optional<TableLayout> StreamStore::table_layout() const {
  return try_read_sealed<TableLayout>(run_.stream_header());
}

void StreamStore::set_table_layout(const TableLayout& layout) const {
  write_sealed(run_.stream_header(), layout);
}

void StreamStore::append(std::span<const std::byte> whole_rows) {
  while (!whole_rows.empty()) {
    if (!writer_) {
      const RowFile segment = stream_segment(run_, buffer_, rows() / segment_rows_);
      segment.reserve(0);
      writer_ = std::make_unique<RowWriter>(segment, extent_.last);
    }
    const auto count =
        std::min<std::uint64_t>(whole_rows.size() / buffer_.row_bytes(), segment_rows_ - extent_.last.rows);
    const auto piece = whole_rows.first(count * buffer_.row_bytes());
    writer_->append(piece);
    extent_.sum.add(piece);
    extent_.rows += count;
    extent_.last = writer_->count();
    whole_rows = whole_rows.subspan(piece.size());
    if (extent_.last.rows < segment_rows_) continue;
    extent_.sum = Checksum(extent_.seeds[rows() / segment_rows_] = extent_.sum.value());
    extent_.last = {};
    writer_.reset();
  }
}

void StreamStore::drop_before(std::uint64_t row) {
  const auto first_kept = row / segment_rows_;
  remove_segments([&](std::uint64_t number) { return number < first_kept; });
  extent_.seeds.erase(extent_.seeds.begin(), extent_.seeds.lower_bound(first_kept));
}

void StreamDigest::add(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const auto piece = bytes.first(std::min<std::uint64_t>(bytes.size(), segment_bytes_ - filled_));
    sum_.add(piece);
    bytes = bytes.subspan(piece.size());
    filled_ = (filled_ + piece.size()) % segment_bytes_;
    if (filled_ == 0) sum_ = Checksum(sum_.value());
  }
}

}  // namespace stint
