#pragma once

#include <memory>

#include "worker/kernel/module.hpp"
#include "worker/kernel/syntax/syntax_tree.hpp"

namespace stint {

// A module's sources as one text, as the driver's compiler has seen them.
struct ReadModule {
  std::unique_ptr<suspend::ParsedSource> source;
  std::string options;  // These are the build's options that are not for the preprocessor.
};

// Has Clang preprocess the sources with the driver's macros, and parse them. Throws a suspend::Refusal, also
// if there is no Clang. Its files go into the current folder for a while.
ReadModule read_with_clang(const ModuleSources& sources);

}  // namespace stint
