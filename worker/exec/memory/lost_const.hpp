#pragma once

#include <span>
#include <string>
#include <string_view>

#include "shared/base/signature.hpp"

namespace stint::exec {

// Sets `may_lose_const` of the kernels' parameters. It is a guess from words, which errs towards true: the
// pointer is used for more than plain reads, and the program has some way to make a writable pointer of it.
// `texts` are the sources and included files, and `log` holds the compiler's warnings.
void mark_lost_const(std::span<KernelDescription> kernels, std::span<const std::string> texts,
                     std::string_view options, std::string_view log);

}  // namespace stint::exec
