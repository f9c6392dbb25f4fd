#pragma once

#include <optional>
#include <string>

#include "shared/store/run_layout.hpp"
#include "supervisor/job/job_file/inputs.hpp"

namespace stint {

// Sets the plan's input of that name. A small or converted input is copied into the run's folder. Of a tiled
// input, a shard copies only its own rows. A large input that can be mapped as it is stays where it is.
// The input of a `change` is always copied, into that change's folder.
void place_input(const RunLayout& run, Plan& plan, const std::string& name, const CheckedInput& checked,
                 std::optional<std::uint64_t> change = {});
void copy_flushed(const Path& from, const Path& to);

// If the file is a backup of the run's own copy of that input, puts it back and returns true.
bool restore_input(const RunLayout& run, const Input& input, const Path& file);
// Finds the copies by their file names, because a run that failed to start has no plan to list them.
std::vector<Path> copied_inputs(const RunLayout& run);

}  // namespace stint
