#include "supervisor/job/input/dataset.hpp"

#include <cmath>

#include "shared/base/error.hpp"
#include "shared/store/input_file.hpp"
#include "shared/store/npy.hpp"
#include "supervisor/arrays/npy_elements.hpp"
#include "supervisor/job/input/element_converter.hpp"
#include "supervisor/job/input/file_kind.hpp"
#include "supervisor/job/input/png_dataset.hpp"
#include "supervisor/job/table/table.hpp"
#include "supervisor/job/table/table_cells.hpp"

namespace stint {
namespace {

// From 2^53 up a double no longer holds every integer, so the text may have meant a neighbour.
bool may_be_rounded(const Number& cell) {
  const auto* value = std::get_if<double>(&cell);
  return value != nullptr && std::abs(*value) >= 0x1p53;
}

Dataset read_table_dataset(const DatasetFile& file, ElementType type, const ByteSink& sink) {
  ElementConverter converter(type, sink);
  const bool integers = traits(type).kind != 'f';
  std::uint64_t rows = 0;
  std::uint64_t width = 0;
  read_table(file.path, file.columns, [&](std::span<const Number> cells, std::size_t line) {
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const bool fits = converter.add(cells[at]);
      if (fits && !(integers && may_be_rounded(cells[at]))) continue;
      const auto column = file.columns.empty() ? std::to_string(at + 1) : cell_text(file.columns[at]);
      refuse("{}:{}: column {} holds {}", to_text(file.path), line, column,
             fits ? "an integer too large to read exactly in this form.\nWrite it with digits alone."
                  : converter.misfit_text(cells[at]));
    }
    width = cells.size();
    ++rows;
  });
  converter.flush();
  return {.type = type, .shape = width == 1 ? Shape{rows} : Shape{rows, width}};
}

// Checks a file that counts as raw only because its extension means nothing else. Returns a notice, if one is
// due.
std::string check_is_raw(const InputFile& input, ElementType type) {
  const auto name = input.name();
  if (has_extension(input.path(), {".npz"}))
    refuse("{} is a zip archive of arrays (.npz).\nSave the one array with numpy.save.", name);
  if (has_extension(input.path(), {".xlsx", ".xls", ".ods"}))
    refuse("{} is a spreadsheet.\nSave it as CSV.", name);
  const auto start = input.text_at(0, page_bytes);
  if (start.starts_with("\x93NUMPY")) refuse("{} is a .npy file.\nAdd format = \"npy\".", name);
  if (traits(type).bytes > 1 && looks_like_text(start)) {
    refuse(
        "{} reads as text, not as raw {} values.\n"
        "Add format = \"table\" to read its numbers, or format = \"raw\" to take its bytes as they are.",
        name, traits(type).name);
  }
  const auto kind = known_format(start);
  if (kind.empty()) return "";
  return fmt::format(
      "{} looks like {}, and is read as the file's bytes, undecoded.\n{} If the bytes are what "
      "you want, add format = \"raw\".",
      name, kind,
      start.starts_with("\x89PNG") ? "Add format = \"png\" to get its pixels."
      : kind.ends_with("picture")  ? "For its pixels, save it as PNG and add format = \"png\"."
                                   : "For the data in it, save that as .npy or CSV.");
}

Dataset read_raw_dataset(const DatasetFile& file, ElementType type, const ByteSink& sink) {
  const InputFile input(file.path);
  const auto& element = traits(type);
  if (input.size() == 0) refuse("{} is empty.\nCopy or save it again.", input.name());
  const auto notice = file.format ? "" : check_is_raw(input, type);
  if (input.size() % element.bytes != 0) {
    refuse(
        "{} has {} bytes, which is not a whole number of {} values of {} bytes each.\n{}", input.name(),
        input.size(), element.name, element.bytes,
        notice.empty() ? "Check the buffer's type, and that the file is whole and has no header." : notice);
  }
  input.read_pieces(0, input.size(), sink);
  return {.type = type, .shape = {input.size() / element.bytes}, .plain_offset = 0, .notice = notice};
}

Dataset read_npy_dataset(const DatasetFile& file, const ByteSink& sink) {
  const auto header = read_npy_header(file.path);
  const auto type = file.type.value_or(header.type);
  const auto bytes = traits(header.type).bytes;
  const bool stays_complex =
      header.item == complex_item && (type == ElementType::f32 || type == ElementType::f64);
  if (!header.item.empty() && type != header.type && !stays_complex) {
    refuse("{} holds {}, which cannot be converted to {}.\nLeave `type` out.", to_text(file.path),
           header.item == complex_item ? "complex numbers" : "structs", traits(type).name);
  }

  ElementConverter converter(type, sink);
  std::uint64_t converted = 0;
  const bool in_order = read_npy_elements(file.path, header, [&](std::span<std::byte> piece) {
    if (type == header.type) return sink(piece);
    for (std::size_t at = 0; at < piece.size(); at += bytes, ++converted) {
      const Number value = load_element(header.type, &piece[at]);
      if (converter.add(value)) continue;
      refuse("{}: element {} is {}", to_text(file.path), to_text(index_in(header.shape, converted)),
             converter.misfit_text(value));
    }
  });
  converter.flush();

  return {.type = type,
          .shape = header.shape,
          .plain_offset = in_order && type == header.type ? std::optional(header.data_offset) : std::nullopt,
          .item = header.item};
}

}  // namespace

FileFormat DatasetFile::read_as() const {
  if (format) return *format;
  if (is_npy(path)) return FileFormat::npy;
  return has_extension(path, {".csv", ".tsv", ".txt"}) ? FileFormat::table : FileFormat::raw;
}

Dataset read_dataset(const DatasetFile& file, const ByteSink& sink) {
  const auto name = to_text(file.path);
  const auto format = file.read_as();
  if (!file.columns.empty() && format != FileFormat::table) {
    if (format == FileFormat::raw && !file.format) check_is_raw(InputFile(file.path), ElementType::u8);
    refuse("{} is not a table, so it has no named columns.\nLeave `columns` out, or add format = \"table\".",
           name);
  }
  if (format == FileFormat::npy) return read_npy_dataset(file, sink);
  if (format == FileFormat::png || format == FileFormat::rgba) return read_png_dataset(file, sink);
  if (!file.type) {
    const auto notice =
        format == FileFormat::raw && !file.format ? check_is_raw(InputFile(file.path), ElementType::u8) : "";
    refuse("{} does not say what type its values have.\nGive the buffer a type, such as \"float\".{}", name,
           notice.empty() ? "" : '\n' + notice);
  }
  return format == FileFormat::table ? read_table_dataset(file, *file.type, sink)
                                     : read_raw_dataset(file, *file.type, sink);
}

}  // namespace stint
