#include "shared/plan/stored/job_files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace stint {

Path result_file(const RunLayout& run, const Buffer& buffer) {
  return (run.is_done() ? run.results() : run.pending()) / (buffer.name + ".npy");
}

RowFile row_file_of(const RunLayout& run, const Plan& plan, const Buffer& buffer) {
  const bool packed = plan.tiles && plan.tiles->select;
  return {packed ? run.rows() / (buffer.name + ".npy") : result_file(run, buffer),
          run.rows() / (buffer.name + ".sum"), buffer.type, row_shape(buffer), buffer.item};
}

RowFile stream_segment(const RunLayout& run, const Buffer& streamed, std::uint64_t number) {
  return {run.stream() / fmt::format("{}.npy", number), run.stream() / fmt::format("{}.sum", number),
          streamed.type, row_shape(streamed)};
}

std::uint64_t segment_rows(const Buffer& streamed) {
  return std::max<std::uint64_t>(1, 32 * mib / streamed.row_bytes());
}

Path input_path(const RunLayout& run, const Input& input) { return path_from(run.root, to_path(input.path)); }

Mapping map_input(const RunLayout& run, const std::optional<Input>& input, Mapping::Access access) {
  return input ? Mapping(input_path(run, *input), access, input->offset, input->bytes) : Mapping();
}

}  // namespace stint
