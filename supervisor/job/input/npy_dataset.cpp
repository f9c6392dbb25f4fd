#include "supervisor/job/input/npy_dataset.hpp"

#include <algorithm>
#include <cstring>

#include "shared/base/error.hpp"
#include "shared/store/input_file.hpp"
#include "shared/store/mapping.hpp"
#include "shared/store/npy.hpp"
#include "supervisor/job/input/element_converter.hpp"

namespace stint {
namespace {

using PieceSink = std::function<void(std::span<std::byte>)>;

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

Dataset read_npy_dataset(const DatasetFile& file, const ElementSink& sink) {
  const auto header = read_npy_header(file.path);
  const auto type = file.type.value_or(header.type);
  const auto bytes = traits(header.type).bytes;
  const auto count = element_count(header.shape);
  // The parts of a complex number or a struct lie together in either order.
  const Shape items(header.shape.begin(), header.shape.end() - (header.item.empty() ? 0 : 1));
  const bool transposed = header.fortran_order && element_count(items) > std::ranges::max(items);
  const bool stays_complex =
      header.item == complex_item && (type == ElementType::f32 || type == ElementType::f64);
  if (!header.item.empty() && type != header.type && !stays_complex) {
    refuse("{} holds {}, which cannot be converted to {}.\nLeave `type` out.", to_text(file.path),
           header.item == complex_item ? "complex numbers" : "structs", traits(type).name);
  }

  ElementConverter converter(type, sink);
  std::uint64_t converted = 0;
  const PieceSink in_c_order = [&](std::span<std::byte> piece) {
    if (header.big_endian) swap_byte_order(piece, bytes);
    if (type == header.type) return sink(piece);
    for (std::size_t at = 0; at < piece.size(); at += bytes, ++converted) {
      const Number value = load_element(header.type, &piece[at]);
      if (converter.add(value)) continue;
      refuse("{}: element {} is {}", to_text(file.path), to_text(index_in(header.shape, converted)),
             converter.misfit_text(value));
    }
  };
  if (transposed) {
    read_fortran_order(file.path, header, items, in_c_order);
  } else {
    InputFile(file.path).read_pieces(header.data_offset, count * bytes, in_c_order);
  }
  converter.flush();

  const bool plain = !transposed && !header.big_endian && type == header.type;
  return {.type = type,
          .shape = header.shape,
          .plain_offset = plain ? std::optional(header.data_offset) : std::nullopt,
          .item = header.item};
}

}  // namespace stint
