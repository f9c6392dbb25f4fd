#pragma once

#include <string>
#include <vector>

namespace stint::check {

// A plain OpenCL host program, which the check runs with and without Stint. Returns its exit code.
//   meet standard|restricted|system   loads OpenCL.dll in that way, and exits 0 if it finds Stint's driver
//   measure SECONDS                   prints, last, the rounds for which one launch takes that long
//   work ROUNDS                       repeats that launch until there is a file "enough"
//   once ROUNDS                       does that launch once; both of these then check every item
//   save ROUNDS                       works until Ctrl-C, and writes a file if every item is then right
//   greet                             has a kernel print a line
// With a last word "few", a launch has only a few items, and each of them takes all of its time.
int run_probe(const std::vector<std::string>& words);

constexpr const char* saved_file = "saved";
constexpr const char* greeting = "Hello from the device";

}  // namespace stint::check
