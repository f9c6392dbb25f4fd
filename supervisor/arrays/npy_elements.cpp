#include "supervisor/arrays/npy_elements.hpp"

#include <algorithm>
#include <cstring>

#include "shared/base/letter_case.hpp"
#include "shared/store/input_file.hpp"
#include "shared/store/mapping.hpp"

namespace stint {
namespace {

// Walks the elements of one row in C order, and gives the place of each in a Fortran-order array.
class FortranRowWalk {
 public:
  explicit FortranRowWalk(const Shape& shape)
      : shape_(shape), index_(shape.size()), stride_(shape.size(), 1) {
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
      stride_[axis] = stride_[axis - 1] * shape[axis - 1];
  }

  // Starts over after the row's last element.
  std::uint64_t next() {
    const auto place = place_;
    for (std::size_t axis = shape_.size() - 1; axis > 0; --axis) {
      place_ += stride_[axis];
      if (++index_[axis] < shape_[axis]) break;
      place_ -= stride_[axis] * shape_[axis];
      index_[axis] = 0;
    }
    return place;
  }

 private:
  Shape shape_;
  Shape index_;
  Shape stride_;
  std::uint64_t place_ = 0;
};

// Takes as many rows at a time as fit in a piece, since they lie side by side in the file.
void read_fortran_order(const Path& path, const NpyHeader& header, const Shape& shape,
                        const PieceSink& sink) {
  const auto count = element_count(shape);
  const auto bytes = element_count(header.shape) / count * traits(header.type).bytes;
  const Mapping data(path, Mapping::Access::read, header.data_offset, count * bytes);
  const std::byte* from = data.bytes().data();
  const auto rows = shape.front();
  const auto columns = count / rows;
  const std::uint64_t piece_elements = std::clamp<std::uint64_t>(8 * mib / bytes, 1, count);
  const auto piece_rows = std::max<std::uint64_t>(1, piece_elements / columns);
  std::vector<std::byte> piece(piece_elements * bytes);
  FortranRowWalk walk(shape);
  for (std::uint64_t first_row = 0; first_row < rows; first_row += piece_rows) {
    const auto height = std::min(piece_rows, rows - first_row);
    for (std::uint64_t first_column = 0; first_column < columns; first_column += piece_elements) {
      const auto width = std::min(piece_elements, columns - first_column);
      for (std::uint64_t column = 0; column < width; ++column) {
        const auto place = walk.next() + first_row;
        for (std::uint64_t row = 0; row < height; ++row) {
          std::memcpy(&piece[(row * width + column) * bytes], from + (place + row) * bytes, bytes);
        }
      }
      sink(std::span(piece).first(height * width * bytes));
    }
  }
}

void swap_byte_order(std::span<std::byte> piece, std::size_t element_bytes) {
  for (std::size_t at = 0; at < piece.size(); at += element_bytes) {
    std::ranges::reverse(piece.subspan(at, element_bytes));
  }
}

}  // namespace

bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
  const auto own = to_text(path.extension());
  return std::ranges::any_of(extensions,
                             [&own](auto extension) { return same_but_for_case(own, extension); });
}

bool is_npy(const Path& path) { return has_extension(path, {".npy"}); }

bool read_npy_elements(const Path& path, const NpyHeader& header, const PieceSink& sink) {
  const auto bytes = traits(header.type).bytes;
  // The parts of a complex number or a struct lie together in either order.
  const Shape items(header.shape.begin(), header.shape.end() - (header.item.empty() ? 0 : 1));
  const bool transposed = header.fortran_order && element_count(items) > std::ranges::max(items);
  const PieceSink little_endian = [&](std::span<std::byte> piece) {
    if (header.big_endian) swap_byte_order(piece, bytes);
    sink(piece);
  };
  if (transposed) {
    read_fortran_order(path, header, items, little_endian);
  } else {
    InputFile(path).read_pieces(header.data_offset, element_count(header.shape) * bytes, little_endian);
  }
  return !transposed && !header.big_endian;
}

}  // namespace stint
