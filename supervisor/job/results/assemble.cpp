#include "supervisor/job/results/assemble.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "shared/base/error.hpp"
#include "shared/base/units.hpp"
#include "shared/plan/schedule.hpp"
#include "shared/plan/stored/initial_contents.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/plan/stored/job_slot.hpp"

namespace stint {
namespace {

// Returns where a part's row file starts among the whole job's rows.
std::uint64_t first_file_row(const Plan& plan) {
  const JobCursor start = start_cursor(plan);
  return plan.tiles ? start.first_row : start.step / plan.steps.record_every;
}

bool is_scattered(const Plan& whole, const Buffer& buffer) {
  return buffer.tiled && whole.tiles->select && !whole.shard;
}

// Contents that depend on the step are taken from the first step.
InitialContents initial_contents(const Part& part, const Buffer& buffer) {
  const Mapping table = map_input(part.layout, part.plan.steps.table);
  const auto strides = part.plan.c_order_strides();
  Variables first_step = Schedule(part.plan, table.bytes()).variables({.rows = 1, .batch = 1});
  first_step.strides = strides;
  return {part.layout, part.plan, *part.plan.find_buffer(buffer.name), first_step};
}

void assemble_rows(const Plan& whole, std::span<const Part> parts, const Buffer& buffer,
                   std::span<std::byte> to) {
  const bool scattered = is_scattered(whole, buffer);
  if (scattered) initial_contents(parts.front(), buffer).read(0, to);
  const Mapping selection =
      scattered ? map_input(parts.front().layout, parts.front().plan.tiles->select) : Mapping();
  std::uint64_t position = 0;  // This counts bytes of the rows as they are stored.
  for (const Part& part : parts) {
    const RowFile file = row_file_of(part.layout, part.plan, buffer);
    const auto row_bytes = file.row_bytes();
    const auto start = (first_file_row(part.plan) - first_file_row(whole)) * row_bytes;
    if (buffer.tiled && !buffer.reset && !scattered && position < std::min<std::uint64_t>(start, to.size())) {
      initial_contents(part, buffer)
          .gather(first_file_row(whole) * row_bytes + position,
                  to.first(std::min<std::uint64_t>(start, to.size())).subspan(position));
    }
    position = start;
    file.read({}, row_count(part.stored.snapshot(), buffer.name), [&](std::span<const std::byte> piece) {
      while (!piece.empty()) {
        const auto within = position % row_bytes;
        const auto bytes =
            scattered ? std::min<std::uint64_t>(piece.size(), row_bytes - within) : piece.size();
        const auto place =
            scattered ? selected_rows(selection)[position / row_bytes] * row_bytes + within : position;
        std::memcpy(&to[place], piece.data(), bytes);
        piece = piece.subspan(bytes);
        position += bytes;
      }
    });
  }
}

void merge_part(const Part& part, const Buffer& buffer, const Payload& payload, std::span<std::byte> to) {
  const InitialContents contents = initial_contents(part, buffer);
  const auto type = buffer.written_as.value_or(buffer.type);
  std::vector<std::byte> initial;
  std::uint64_t offset = 0;
  SlotReader(part.stored.slot, part.stored.snapshot()).read(payload, [&](std::span<const std::byte> chunk) {
    initial.resize(chunk.size());
    contents.read(offset, initial);
    if (const auto clash =
            merge_elements(buffer.merge, type, initial, chunk, to.subspan(offset, chunk.size()))) {
      refuse(
          "{0}: two shards changed element {1} of '{2}', and it has no rule for that.\n"
          "Add merge = \"sum\" (or min, max, and, or, xor) to [buffers.{2}]; for scratch, any will do. Then "
          "repeat `stint run`, for one shard if there are several. No work is lost.",
          part.plan.name, offset / traits(buffer.type).bytes + *clash, buffer.name);
    }
    offset += chunk.size();
  });
}

// Returns whether `a` should replace `b` as the least or the greatest. Any number replaces a NaN, as in fmin
// and fmax.
bool replaces(Merge rule, const Number& a, const Number& b) {
  if (std::isnan(as_double(b))) return true;
  return rule == Merge::min ? a < b : b < a;
}

void merge_element(Merge rule, ElementType type, const std::byte* initial, const std::byte* part,
                   std::byte* total) {
  const auto size = traits(type).bytes;
  if (rule == Merge::min || rule == Merge::max) {
    if (replaces(rule, load_element(type, part), load_element(type, total))) std::memcpy(total, part, size);
  } else if (traits(type).kind == 'f') {
    const auto value = [type](const std::byte* element) { return as_double(load_element(type, element)); };
    static_cast<void>(store_element(type, value(total) + (value(part) - value(initial)), total));
  } else {
    // Integers are added as unsigned bits, so that sums wrap as they do on the device.
    const auto bits = [size](const std::byte* element) {
      std::uint64_t value = 0;
      std::memcpy(&value, element, size);
      return value;
    };
    const std::uint64_t merged = rule == Merge::sum       ? bits(total) + bits(part) - bits(initial)
                                 : rule == Merge::bit_and ? bits(total) & bits(part)
                                 : rule == Merge::bit_or  ? bits(total) | bits(part)
                                                          : bits(total) ^ bits(part) ^ bits(initial);
    std::memcpy(total, &merged, size);
  }
}

}  // namespace

Shape assembled_shape(const Plan& whole, std::span<const Part> parts, const Buffer& buffer) {
  if (!buffer.has_row_file() && whole.needs_only_own_rows(buffer))
    return with_rows(*whole.final_rows(buffer), row_shape(buffer));
  if (!buffer.has_row_file() || is_scattered(whole, buffer)) return buffer.shape;
  std::uint64_t rows = 0;
  for (const Part& part : parts) {
    const auto own = row_count(part.stored.snapshot(), buffer.name).rows;
    if (own > 0) rows = first_file_row(part.plan) - first_file_row(whole) + own;
  }
  return with_rows(rows, row_shape(buffer));
}

bool is_plain_row_file(const Plan& whole, std::span<const Part> parts, const Buffer& buffer) {
  return buffer.has_row_file() && parts.size() == 1 && !is_scattered(whole, buffer);
}

const Payload* plain_payload(const Plan& whole, std::span<const Part> parts, const Buffer& buffer) {
  if (parts.size() != 1 || buffer.has_row_file() || whole.needs_only_own_rows(buffer)) return nullptr;
  const Snapshot& snapshot = parts.front().stored.snapshot();
  return job_cursor(snapshot.cursor) == start_cursor(parts.front().plan) ? nullptr
                                                                         : snapshot.layout.find(buffer.name);
}

void assemble(const Plan& whole, std::span<const Part> parts, const Buffer& buffer, std::span<std::byte> to) {
  if (buffer.has_row_file()) return assemble_rows(whole, parts, buffer, to);
  if (whole.needs_only_own_rows(buffer))
    return initial_contents(parts.front(), buffer).read(first_file_row(whole) * buffer.row_bytes(), to);
  std::vector<std::pair<const Part*, const Payload*>> begun;
  for (const Part& part : parts) {
    const Payload* payload = part.stored.snapshot().layout.find(buffer.name);
    if (payload != nullptr && job_cursor(part.stored.snapshot().cursor) != start_cursor(part.plan))
      begun.emplace_back(&part, payload);
  }
  if (begun.empty()) return initial_contents(parts.front(), buffer).read(0, to);
  // A buffer that each step resets ends as the last step left it. A buffer that is neither saved nor merged
  // has no meaning across parts.
  const bool is_scratch = !buffer.save && buffer.merge == Merge::none;
  const bool last_counts = is_scratch || (buffer.reset && !parts.front().plan.sharded_by(Shard::Axis::items));
  if (last_counts) begun.erase(begun.begin(), begun.end() - 1);
  const auto& [first, payload] = begun.front();
  SlotReader(first->stored.slot, first->stored.snapshot()).read(*payload, 0, to);
  for (const auto& [part, other] : std::span(begun).subspan(1)) merge_part(*part, buffer, *other, to);
}

std::optional<std::size_t> merge_elements(Merge rule, ElementType type, std::span<const std::byte> initial,
                                          std::span<const std::byte> part, std::span<std::byte> total) {
  const auto size = traits(type).bytes;
  // Usually only one part has changed a block, so whole blocks are compared before single elements.
  for (std::size_t block = 0; block < total.size(); block += page_bytes) {
    const auto bytes = std::min<std::size_t>(page_bytes, total.size() - block);
    if (std::memcmp(&part[block], &initial[block], bytes) == 0) continue;
    if (std::memcmp(&total[block], &initial[block], bytes) == 0) {
      std::memcpy(&total[block], &part[block], bytes);
      continue;
    }
    for (auto at = block; at < block + bytes; at += size) {
      if (std::memcmp(&part[at], &initial[at], size) == 0) continue;
      if (std::memcmp(&total[at], &initial[at], size) == 0) {
        std::memcpy(&total[at], &part[at], size);
      } else if (rule == Merge::none) {
        return at / size;
      } else {
        merge_element(rule, type, &initial[at], &part[at], &total[at]);
      }
    }
  }
  return std::nullopt;
}

}  // namespace stint
