#pragma once

#include <string>

#include "worker/kernel/compiler.hpp"

namespace stint {

// Whether the options ask for OpenCL C 2.0 or later, which has the variables below.
bool names_newer_language(std::string_view options);

// A program-scope or static variable can keep what a kernel wrote to it until the next launch, and no
// checkpoint can hold it. This returns a message that names such a variable, or nothing if there is none.
//
// `built` has come from the compiler's source, or from a binary if `compiler` is null. `own_kernels` is a
// build on the same driver that has kernels/questions.cl in it.
std::string find_lasting_variable(const Compiler* compiler, const Build& built, const Build& own_kernels);

}  // namespace stint
