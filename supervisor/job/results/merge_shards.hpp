#pragma once

#include <string>
#include <vector>

#include "shared/store/run_layout.hpp"

namespace stint {

// Joins the finished shards in `folders` into the results of `out`. They must be all the shards of one job,
// and each must be named once. If `out` has these results already, nothing is written.
void merge_shards(const std::vector<std::string>& folders, const RunLayout& out);

}  // namespace stint
