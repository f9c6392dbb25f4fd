#include "worker/kernel/lasting_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "worker/kernel/source_scan.hpp"
#include "worker/opencl/device.hpp"

namespace stint {
namespace {

// Returns the line of the compiler's log that names a writable variable, up to the name. The result is empty
// if there is no such line.
std::string variable_named_by_probe(const Compiler& compiler, const std::string& more_source) {
  std::istringstream log(
      compiler.ask(own_source("variable_probe.cl"), more_source + "\n#pragma clang attribute pop\n").log);
  for (std::string line; std::getline(log, line);) {
    const auto end = line.find(" causes a section type conflict");
    if (end == std::string::npos) continue;
    constexpr std::string_view severity = "error: ";
    line.erase(end);
    if (const auto at = line.find(severity); at != std::string::npos) line.erase(at, severity.size());
    return line;
  }
  return "";
}

// Returns 0 if the driver does not know the query. NVIDIA and PoCL 3.1 always say 0, and AMD never does.
std::size_t lasting_bytes(const Build& built) {
  constexpr cl_program_build_info global_variable_total_size = 0x1185;  // from OpenCL 2.0
  std::size_t bytes = 0;
  clGetProgramBuildInfo(built.handle(), built.device(), global_variable_total_size, sizeof bytes, &bytes,
                        nullptr);
  return bytes;
}

// The probe costs a compile, so it is skipped where the compiler refuses such variables itself. NVIDIA's
// compiler accepts them in every version of the language, but its binaries show them.
bool may_have_variables(const Compiler& compiler, const Build& built, const Build& own_kernels) {
  if (compiles_to_ptx(built.device)) return binary_may_have_variables(built.binary());
  return names_newer_language(compiler.source.options) ||
         own_kernels.handle.getInfo<CL_PROGRAM_KERNEL_NAMES>().find("stint_allows_lasting_variables") !=
             std::string::npos;
}

}  // namespace

bool names_newer_language(std::string_view options) {
  return std::ranges::any_of(std::array{"-cl-std=CL2", "-cl-std=CL3", "-cl-std=CLC++", "-cl-std=clc++"},
                             [&](const char* option) { return options.find(option) != std::string::npos; });
}

std::string find_lasting_variable(const Compiler& compiler, const Build& built, const Build& own_kernels) {
  constexpr std::string_view fault =
      "lasts from launch to launch, and no checkpoint can hold it.\nMake it a buffer, or declare it const.";
  if (!may_have_variables(compiler, built, own_kernels)) return "";
  if (const auto variable = variable_named_by_probe(compiler, ""); !variable.empty())
    return fmt::format("{} {}", variable, fault);
  // The driver's count includes constant variables, so it is only a fallback. It decides where the probe
  // misses a planted variable that the compiler accepts.
  const std::string planted = "__global int stint_planted = 1;";
  const bool is_counted = lasting_bytes(built) > 0 && variable_named_by_probe(compiler, planted).empty() &&
                          compiler.ask("", planted).succeeded();
  return is_counted ? fmt::format("The kernels have a program-scope or static variable. It {}", fault) : "";
}

bool binary_may_keep_variables(const Build& built, std::string_view options, const Build& own_kernels) {
  if (compiles_to_ptx(built.device)) return binary_may_have_variables(built.binary());
  return names_newer_language(options) || (lasting_bytes(own_kernels) == 0 && lasting_bytes(built) > 0);
}

}  // namespace stint
