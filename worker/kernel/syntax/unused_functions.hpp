#pragma once

#include "worker/kernel/syntax/source_text.hpp"

namespace stint::suspend {

// Returns the bodies, with their braces, of the functions whose names no kernel leads to. This is a guess
// from tokens. It spares Clang most of a large library, and a kernel that calls one of them after all is
// refused.
std::vector<Span> bodies_of_unused_functions(const SourceText& text);

}  // namespace stint::suspend
