#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "shared/plan/stored/change_log.hpp"

namespace stint {

// Returns a text such as "Change 2 (set), from step 830: alpha was 0.2 and is now 0.1". A change that has no
// place by the time that the run `is_done` came too late.
std::string change_text(const Change& change, bool is_done = false);

// Returns the same as it appears under --json.
std::string change_json_text(const Change& change);

// Returns a line for each of the last `most` changes.
std::string changes_text(std::span<const Change> changes, bool is_done, std::size_t most = SIZE_MAX);

}  // namespace stint
