#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "shared/base/mutex.hpp"
#include "shared/platform/files.hpp"
#include "shared/store/slot.hpp"

// A row file holds data that only grows: finished tiles, records or streamed rows. It consists of a .npy file
// with a one-page header, and a checksum file with an entry for each piece that was appended. The file does
// not know how many of its rows are committed. The caller keeps that in a RowCount.
namespace stint {

// Says how much of a row file belongs to a checkpoint. Anything after that is ignored.
struct RowCount {
  std::string name;
  std::uint64_t rows = 0;
  std::uint64_t pieces = 0;  // This many entries of its checksum file count.
};

struct RowFile {
  Path data;
  Path checksums;
  ElementType type = ElementType::u8;
  Shape row;
  std::string item;  // This is as in NpyHeader.

  [[nodiscard]] std::uint64_t row_bytes() const { return element_count(row) * traits(type).bytes; }

  // Makes both files if they are missing, with room for `rows`.
  void reserve(std::uint64_t rows) const;
  // Makes the data a whole .npy file of that many rows.
  void complete(std::uint64_t rows) const;
  void flush() const;

  // Gives the sink checked copies of the rows from `from` to `to`. Damage is a storage error.
  void read(const RowCount& from, const RowCount& to, const ByteSink& sink) const;
  // Reads from the start up to the first piece that is missing or damaged. Returns how far that was.
  [[nodiscard]] RowCount salvage(const ByteSink& sink) const;
};

// An entry of a checksum file.
struct Piece {
  std::uint64_t end = 0;  // in bytes of data
  std::uint64_t checksum = 0;
};

// Appends rows after `count`, and overwrites whatever lies there.
class RowWriter {
 public:
  RowWriter(RowFile file, RowCount count);

  // Threads fill a mapping side by side, while plain writes to one file take turns. But a mapping costs about
  // twice the CPU time in all, since each page is first zeroed and later protected again.
  enum class Method { mapping, plain_writes };

  // These three append many rows. Call begin(), write each byte once, and call end(). Several threads may
  // call write() at once.
  void begin(std::uint64_t rows, Method method);
  void write(std::uint64_t offset, std::span<const std::byte> from);
  void end();
  // Appends whole rows as one piece.
  void append(std::span<const std::byte> rows);

  [[nodiscard]] const RowCount& count() const { return count_; }

 private:
  void count_in(std::span<const Piece> pieces);

  RowFile file_;
  RowCount count_;
  File data_;
  File checksums_;
  Mapping window_;
  Mutex mutex_;
  std::vector<Piece> pieces_ STINT_GUARDED_BY(mutex_);
};

}  // namespace stint
