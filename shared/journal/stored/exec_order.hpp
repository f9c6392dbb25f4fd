#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stint {

// What order::Start::work holds for one context of a program.
struct ExecOrder {
  std::string meeting_place;  // This is absolute, since the worker has another current folder.
  std::uint32_t context = 0;
  std::vector<std::string> whole_kernels;  // Their launches are never cut.
  bool inexact = false;                    // A read may differ when it is done again.
  std::uint64_t try_whole = 0;             // This command's launch is not cut in this attempt.
};

}  // namespace stint
