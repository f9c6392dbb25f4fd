#pragma once

#include <span>
#include <string_view>

#include "shared/base/program_source.hpp"

namespace stint {

// What kernels may do, judged by the words in their sources and options. Each is true in case of doubt, which
// costs only speed. The exception is the last.
struct SourceTraits {
  bool includes_files = false;  // They are not among the sources, so another build may give other code.
  bool asks_position = false;   // A plain offset would mislead it.
  bool asks_group = false;     // It calls a work-item function whose answer depends on the work-group's size.
  bool may_use_group = false;  // The work-group's size may change its result in any way.
  bool has_local_memory = false;
  bool prints = false;
  bool has_atomics = false;  // Its result may then depend on the order in which work-items run.
  bool relaxes_math = false;
  bool bypasses_prelude = false;  // It gets round the prelude in a way that kernels/guard.cl cannot see.
};

// Judges sources that are linked together. One that has `files` has all that it can include.
SourceTraits scan_sources(std::span<const ProgramSource> sources);

// For a binary of NVIDIA's. Each is true unless the binary shows otherwise.
bool assembly_may_read_ids(std::string_view binary);
bool binary_may_have_variables(std::string_view binary);

}  // namespace stint
