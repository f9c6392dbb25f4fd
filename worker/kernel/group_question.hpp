#pragma once

#include <span>
#include <string>

#include "shared/base/group_use.hpp"
#include "shared/base/signature.hpp"
#include "shared/base/vocabulary.hpp"
#include "worker/kernel/compiler.hpp"

namespace stint {

// Asks the compiler what the size of its work-groups means to one kernel. `units` are linked together,
// `words` are those of all their texts, and `all` are their kernels. It takes one or two compiles of each
// unit.
GroupUse ask_about_groups(std::span<const Compiler> units, const Vocabulary& words, const std::string& kernel,
                          std::span<const KernelDescription> all);

}  // namespace stint
