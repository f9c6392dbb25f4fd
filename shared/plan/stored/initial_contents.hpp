#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "shared/plan/plan.hpp"
#include "shared/store/mapping.hpp"
#include "shared/store/run_layout.hpp"

namespace stint {

// Reads a buffer's bytes as they are before any kernel has run, wherever they come from. Threads may share
// it.
class InitialContents {
 public:
  // `variables` are for a `fill` or `values` that changes with the step. The plan must outlive this.
  InitialContents(RunLayout run, const Plan& plan, const Buffer& buffer, const Variables& variables = {});

  // Reads whole elements from any part of the buffer that the plan needs.
  void read(std::uint64_t offset, std::span<std::byte> to) const;
  // Reads from the rows that go to the device. Under `select`, those are the selected rows packed together.
  void gather(std::uint64_t offset, std::span<std::byte> to) const;

 private:
  void read_stream(std::uint64_t offset, std::span<std::byte> to) const;

  RunLayout run_;
  const Buffer& buffer_;
  std::uint64_t row_bytes_;
  std::vector<std::byte> values_;
  Mapping file_;
  Mapping selection_;
};

// Returns the elements of a `values` list, or the one element of a `fill`.
std::vector<std::byte> evaluate_values(const Buffer& buffer, const Variables& variables);
// Writes one element for fill = "index". A row number that the type cannot hold is a bad-input error that
// starts with `named_at`.
void store_row_number(const Buffer& buffer, std::uint64_t row, std::byte* element,
                      std::string_view named_at = {});
// Row numbers, from the mapping of a `select` input.
std::span<const std::uint64_t> selected_rows(const Mapping& selection);

}  // namespace stint
