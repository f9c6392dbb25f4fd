#include "shared/plan/stored/job_slot.hpp"

#include <algorithm>

#include "shared/format/encoding.hpp"

namespace stint {

JobState job_state(const Snapshot& snapshot) {
  return snapshot.source_state.empty() ? JobState()
                                       : decode<JobState>(snapshot.source_state, "A checkpoint's header");
}

RowCount row_count(const Snapshot& snapshot, std::string_view name) {
  const auto counts = job_state(snapshot).row_files;
  const auto found = std::ranges::find(counts, name, &RowCount::name);
  return found == counts.end() ? RowCount{std::string(name)} : *found;
}

std::uint64_t most_elements_read(const Plan& plan) {
  std::uint64_t most = 0;
  for (const auto& stage : plan.stages) {
    std::uint64_t own = 0;
    for (const Expression* expression : stage.expressions())
      own += std::ranges::count(expression->nodes, Expression::Op::element, &Expression::Node::op);
    most = std::max(most, own);
  }
  return most;
}

SlotLayout slot_layout(const Plan& plan, std::uint64_t tile_rows) {
  std::vector<Payload> payloads;
  std::uint64_t header_bytes = 0;
  for (const auto& buffer : plan.buffers) {
    header_bytes += header_bytes_for(buffer.name, buffer.shape);
    if (!buffer.writable || (buffer.tiled && tile_rows == 0)) continue;
    payloads.push_back({buffer.name, buffer.type, buffer.shape});
    if (buffer.tiled) payloads.back().shape.front() = tile_rows;
  }
  constexpr std::uint64_t element_bytes = 96;
  return lay_out_slot(std::move(payloads), header_bytes + element_bytes * most_elements_read(plan));
}

// Shards are merged from their last checkpoints, and rows count only with theirs. Any other job needs its
// last checkpoint only to go on, and can make that again from the one before.
bool flushes_last_checkpoint(const Plan& plan) {
  constexpr std::uint64_t quickly_flushed_bytes = 16 * mib;
  return plan.shard || plan.tiles || std::ranges::any_of(plan.buffers, &Buffer::has_row_file) ||
         slot_layout(plan, 0).file_bytes() < quickly_flushed_bytes;
}

}  // namespace stint
