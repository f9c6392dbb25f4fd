#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "shared/plan/plan.hpp"
#include "supervisor/job/input/dataset.hpp"

// These functions read and check a user's files before anything is written. Faults are bad-input errors.
namespace stint {

struct CheckedInput {
  Path file;
  std::string stamp;  // The file had this stamp before it was read.
  Dataset dataset;    // This describes the data as the plan will map it.
  std::uint64_t checksum = 0;
  std::function<void(const ByteSink&)> read_again;

  [[nodiscard]] std::uint64_t bytes() const {
    return element_count(dataset.shape) * traits(dataset.type).bytes;
  }
};

CheckedInput check_buffer_file(const DatasetFile& file);

struct StepsTable {
  CheckedInput input;
  std::vector<std::string> columns;
  std::vector<ElementType> types;  // a column is double if any of its cells is
  std::vector<std::byte> cells;
};
StepsTable check_steps_table(const Path& file);

// Turns a mask over `rows` rows, or row numbers, into row numbers.
CheckedInput check_selection(const Path& file, std::optional<FileFormat> format, std::uint64_t rows);

// Reads a file as the plan's input of that name was read.
CheckedInput check_as_input(const Plan& plan, const std::string& name, const Path& file);

}  // namespace stint
