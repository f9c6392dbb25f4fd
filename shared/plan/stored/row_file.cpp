#include "shared/plan/stored/row_file.hpp"

#include <algorithm>
#include <cstring>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/base/pipeline.hpp"
#include "shared/plan/plan.hpp"
#include "shared/store/npy.hpp"

namespace stint {
namespace {

constexpr std::uint64_t most_piece_bytes = 64 * mib;

// Reads a row file's pieces, which threads may do at once.
class PieceReader {
 public:
  explicit PieceReader(const RowFile& file)
      : data_(file.data, File::Mode::read), checksums_(file.checksums, File::Mode::read) {}

  // Returns false if the piece is missing or fails its checksum.
  bool read(std::uint64_t number, std::uint64_t start, std::vector<std::byte>& copy) const {
    const Piece piece = entry(number);
    if (piece.end <= start || piece.end - start > most_piece_bytes) return false;
    copy.resize(piece.end - start);
    return data_.read(page_bytes + start, copy) && checksum(copy) == piece.checksum;
  }

  // An entry that is missing ends at 0.
  [[nodiscard]] Piece entry(std::uint64_t number) const {
    Piece piece;
    return checksums_.read(number * sizeof piece, std::as_writable_bytes(std::span(&piece, 1))) ? piece
                                                                                                : Piece();
  }

 private:
  File data_;
  File checksums_;
};

}  // namespace

void RowFile::reserve(std::uint64_t rows) const {
  File file(data, File::Mode::update);
  const bool is_new = file.size() == 0;
  file.reserve(page_bytes + element_count(Shape{rows, row_bytes()}));
  if (is_new) file.write(0, bytes_of(npy_header(type, with_rows(0, row), item)));
  const File made(checksums, File::Mode::update);
}

void RowFile::complete(std::uint64_t rows) const {
  File file(data, File::Mode::update);
  file.write(0, bytes_of(npy_header(type, with_rows(rows, row), item)));
  file.truncate(page_bytes + rows * row_bytes());
}

void RowFile::flush() const {
  File(data, File::Mode::update).flush_mapped();
  File(checksums, File::Mode::update).flush();
}

void RowFile::read(const RowCount& from, const RowCount& to, const ByteSink& sink) const {
  if (from.rows == to.rows) return;
  const PieceReader reader(*this);
  const auto first = from.rows * row_bytes();
  auto position = first;
  const auto damaged = [&] {
    fail(ExitCode::storage, "{} or {} is damaged: they disagree from row {}.", to_text(data),
         to_text(checksums), position / row_bytes());
  };
  run_pipeline(
      to.pieces - std::min(from.pieces, to.pieces),
      [&](std::uint64_t piece, std::vector<std::byte>& copy) {
        const auto number = from.pieces + piece;
        const auto start = piece == 0 ? first : reader.entry(number - 1).end;
        // Only an earlier piece that is damaged can start this one beyond the end.
        if (start >= to.rows * row_bytes() || !reader.read(number, start, copy)) copy.clear();
      },
      [&](std::uint64_t /*piece*/, const std::vector<std::byte>& copy) {
        if (copy.empty()) damaged();
        sink(copy);
        position += copy.size();
      });
  if (position != to.rows * row_bytes()) damaged();
}

RowCount RowFile::salvage(const ByteSink& sink) const {
  const PieceReader reader(*this);
  RowCount count;
  std::vector<std::byte> copy;
  std::vector<std::byte> unfinished;  // A row that spans pieces counts once it is whole.
  for (std::uint64_t number = 0, position = 0; reader.read(number, position, copy); ++number) {
    unfinished.insert(unfinished.end(), copy.begin(), copy.end());
    position += copy.size();
    if (position % row_bytes() != 0) continue;
    sink(unfinished);
    unfinished.clear();
    count = {{}, position / row_bytes(), number + 1};
  }
  return count;
}

RowWriter::RowWriter(RowFile file, RowCount count)
    : file_(std::move(file)),
      count_(std::move(count)),
      data_(file_.data, File::Mode::update),
      checksums_(file_.checksums, File::Mode::update) {
  checksums_.truncate(count_.pieces * sizeof(Piece));
}

void RowWriter::begin(std::uint64_t rows, Method method) {
  const auto start = page_bytes + count_.rows * file_.row_bytes();
  const auto bytes = rows * file_.row_bytes();
  if (data_.size() < start + bytes) data_.reserve(start + bytes);
  if (method == Method::mapping) window_ = Mapping(file_.data, Mapping::Access::write, start, bytes);
}

void RowWriter::write(std::uint64_t offset, std::span<const std::byte> from) {
  const auto start = count_.rows * file_.row_bytes() + offset;
  if (window_.bytes().empty()) {
    data_.write(page_bytes + start, from);
  } else {
    const auto place = window_.bytes().subspan(offset, from.size());
    prefault(place, true);
    std::memcpy(place.data(), from.data(), from.size());
  }
  // Rows are written only once, so the disk may as well take them while the device works.
  if (from.size() >= mib) data_.start_writing_back(page_bytes + start, from.size());
  const Piece piece{start + from.size(), checksum(from)};
  const Lock lock(mutex_);
  pieces_.push_back(piece);
}

void RowWriter::end() {
  window_ = {};
  const Lock lock(mutex_);
  std::ranges::sort(pieces_, {}, &Piece::end);
  count_in(pieces_);
  pieces_.clear();
}

void RowWriter::append(std::span<const std::byte> rows) {
  const auto start = count_.rows * file_.row_bytes();
  data_.write(page_bytes + start, rows);
  std::vector<Piece> pieces;
  for (std::uint64_t done = 0; done < rows.size(); done += most_piece_bytes) {
    const auto piece = rows.subspan(done, std::min<std::uint64_t>(most_piece_bytes, rows.size() - done));
    pieces.push_back({start + done + piece.size(), checksum(piece)});
  }
  count_in(pieces);
}

void RowWriter::count_in(std::span<const Piece> pieces) {
  if (pieces.empty()) return;
  checksums_.write(count_.pieces * sizeof(Piece), std::as_bytes(pieces));
  count_.pieces += pieces.size();
  count_.rows = pieces.back().end / file_.row_bytes();
}

}  // namespace stint
