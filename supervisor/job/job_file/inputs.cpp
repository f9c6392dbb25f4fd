#include "supervisor/job/job_file/inputs.hpp"

#include <algorithm>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/platform/files.hpp"
#include "shared/store/input_file.hpp"
#include "shared/store/npy.hpp"
#include "supervisor/job/input/file_kind.hpp"
#include "supervisor/job/table/table.hpp"

namespace stint {
namespace {

CheckedInput check_input(const Path& file, const std::function<Dataset(const ByteSink&)>& read) {
  // A missing file is for the reader to report.
  CheckedInput input{file, is_file(file) ? file_stamp(file) : ""};
  Checksum sum;
  input.dataset = read([&](std::span<const std::byte> piece) { sum.add(piece); });
  input.checksum = sum.value();
  input.read_again = read;
  return input;
}

Dataset read_selection(const DatasetFile& file, bool is_mask, std::uint64_t rows, const ByteSink& sink) {
  std::vector<bool> seen(is_mask ? 0 : rows);
  std::vector<std::uint64_t> chosen;
  std::uint64_t position = 0;
  std::uint64_t count = 0;
  const auto type = *file.type;
  read_dataset(file, [&](std::span<const std::byte> piece) {
    for (std::size_t at = 0; at < piece.size(); at += traits(type).bytes, ++position) {
      const auto value = std::get<std::int64_t>(load_element(type, &piece[at]));
      const auto row = static_cast<std::uint64_t>(value);
      if (!is_mask && (row >= rows || seen[row])) {
        refuse(
            "{}: entry {} selects row {}{}.\n"
            "Give each row number once, from 0 to {}, or a mask of {} zeros and ones.",
            to_text(file.path), position + 1, value, row < rows ? " again" : ", which is not there", rows - 1,
            rows);
      }
      if (!is_mask) seen[row] = true;
      if (!is_mask || value != 0) chosen.push_back(is_mask ? position : row);
    }
    sink(std::as_bytes(std::span(chosen)));
    count += chosen.size();
    chosen.clear();
  });
  return {ElementType::u64, {count}};
}

}  // namespace

CheckedInput check_buffer_file(const DatasetFile& file) {
  return check_input(file.path, [file](const ByteSink& sink) { return read_dataset(file, sink); });
}

StepsTable check_steps_table(const Path& file) {
  const auto name = to_text(file);
  StepsTable table;
  const auto first_pass = [&](std::span<const Number> cells, std::size_t) {
    table.types.resize(cells.size(), ElementType::i64);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (std::holds_alternative<double>(cells[i])) table.types[i] = ElementType::f64;
      if (std::holds_alternative<std::uint64_t>(cells[i]) && table.types[i] == ElementType::i64) {
        table.types[i] = ElementType::u64;
      }
    }
  };
  table.columns = read_table(file, {}, first_pass);
  if (table.columns.empty())
    refuse("{} has no header.\nA steps table needs a first line that names its columns.", name);
  if (table.types.empty()) refuse("{} has no rows, so there would be no step.", name);

  table.input = check_input(file, [file, name, types = table.types](const ByteSink& sink) {
    std::vector<std::byte> row(8 * types.size());
    std::uint64_t rows = 0;
    read_table(file, {}, [&](std::span<const Number> cells, std::size_t line) {
      for (std::size_t i = 0; i < types.size(); ++i) {
        if (i < cells.size() && store_element(types[i], cells[i], &row[8 * i])) continue;
        refuse("{}:{}: column {} has both negative numbers and some of 2^63 or more.", name, line, i + 1);
      }
      sink(row);
      ++rows;
    });
    return Dataset{ElementType::u64, {rows, types.size()}};
  });
  table.input.read_again(
      [&](std::span<const std::byte> row) { table.cells.insert(table.cells.end(), row.begin(), row.end()); });
  return table;
}

CheckedInput check_selection(const Path& file, std::optional<FileFormat> format, std::uint64_t rows) {
  DatasetFile numbers{.path = file, .format = format};
  const auto read_as = numbers.read_as();
  numbers.type = read_as == FileFormat::raw ? ElementType::u8 : ElementType::i64;
  if (read_as == FileFormat::raw && !format) {
    const auto start = InputFile(file).text_at(0, page_bytes);
    const bool only_digits = !start.empty() && start.find_first_not_of("0123456789") == std::string::npos;
    const auto kind = only_digits || looks_like_text(start) ? "text" : known_format(start);
    if (!kind.empty()) {
      refuse(
          "{} looks like {}, and each of its bytes would be taken for a row's number.\n"
          "Say how to read it in [tiles]: format = \"table\", \"png\" or \"raw\".",
          to_text(file), kind);
    }
  }
  bool only_bits = true;
  const auto entries = element_count(
      read_dataset(numbers, [&](std::span<const std::byte> piece) {
        for (std::size_t at = 0; at < piece.size() && only_bits; at += traits(*numbers.type).bytes) {
          const double value = as_double(load_element(*numbers.type, &piece[at]));
          only_bits = value == 0 || value == 1;
        }
      }).shape);
  // No row may be named twice, so more than two zeros and ones can only be a mask. Fewer are one if they are
  // bytes.
  const bool bytes =
      read_as == FileFormat::npy ? read_npy_header(file).type == ElementType::u8 : read_as == FileFormat::raw;
  const bool is_mask = read_as == FileFormat::png || (only_bits && (entries > 2 || bytes));
  if (is_mask && entries != rows) {
    refuse("{} is a mask of {} entries, and the tiled buffers have {} rows.", to_text(file), entries, rows);
  }
  return check_input(file,
                     [=](const ByteSink& sink) { return read_selection(numbers, is_mask, rows, sink); });
}

CheckedInput check_as_input(const Plan& plan, const std::string& name, const Path& file) {
  if (const Buffer* buffer = plan.find_buffer(name))
    return check_buffer_file({file, buffer->type, buffer->columns, buffer->format});
  if (name == "steps.table") return check_steps_table(file).input;
  return check_selection(file, plan.tiles->format,
                         std::ranges::find_if(plan.buffers, &Buffer::tiled)->shape.front());
}

}  // namespace stint
