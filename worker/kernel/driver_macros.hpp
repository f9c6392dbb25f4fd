#pragma once

#include <map>
#include <string>

#include "shared/base/vocabulary.hpp"
#include "worker/kernel/compiler.hpp"

namespace stint {

// Asks the driver's compiler which of these words are macros of its own under these options, and what each
// expands to. It also asks about the device's extensions and the language's version. That takes one build and
// one short launch. Throws a suspend::Refusal if the compiler will not tell.
std::map<std::string, std::string> ask_for_macros(const Compiler& unit, const std::string& options,
                                                  const Vocabulary& words);

// Returns whether a word could be a macro whose value the compiler does not make up at each use.
bool is_plain_name(std::string_view word);

}  // namespace stint
