#pragma once

#include <cstdint>
#include <optional>

#include "shared/plan/plan.hpp"
#include "shared/plan/stored/row_file.hpp"
#include "shared/store/mapping.hpp"
#include "shared/store/run_layout.hpp"

// Where the files that a plan names lie in a run's folder.
namespace stint {

Path result_file(const RunLayout& run, const Buffer& buffer);

// Selected rows are stored packed, beside the result that they are scattered into at the end. Any other row
// file is the result itself.
RowFile row_file_of(const RunLayout& run, const Plan& plan, const Buffer& buffer);
// A stream is stored in segments of a fixed number of rows, so that consumed ones can be dropped.
RowFile stream_segment(const RunLayout& run, const Buffer& streamed, std::uint64_t number);
std::uint64_t segment_rows(const Buffer& streamed);

Path input_path(const RunLayout& run, const Input& input);
Mapping map_input(const RunLayout& run, const std::optional<Input>& input,
                  Mapping::Access access = Mapping::Access::read);

}  // namespace stint
