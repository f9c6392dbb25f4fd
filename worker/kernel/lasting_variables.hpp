#pragma once

#include <string>

#include "worker/kernel/compiler.hpp"

namespace stint {

// Whether the options ask for OpenCL C 2.0 or later, which has the variables below.
bool names_newer_language(std::string_view options);

// A program-scope or static variable can keep what a kernel wrote to it until the next launch, and no
// checkpoint can hold it. This returns a message that names such a variable, or nothing if there is none.
//
// `built` has come from the compiler's source. `own_kernels` is a build on the same driver that has
// kernels/questions.cl in it.
std::string find_lasting_variable(const Compiler& compiler, const Build& built, const Build& own_kernels);

// The same for an executable that has no source, and was built with these options. A constant may count too.
bool binary_may_keep_variables(const Build& built, std::string_view options, const Build& own_kernels);

}  // namespace stint
