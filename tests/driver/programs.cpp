#include <fmt/format.h>

#include "tests/driver/faults.hpp"
#include "tests/driver/habits.hpp"
#include "tests/driver/journal.hpp"

namespace stint::driver {
namespace {

void crash_if_asked(cl_program program) {
  if (settings().crashing_source.empty()) return;
  std::size_t size = 0;
  real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  if (source.find(settings().crashing_source) != std::string::npos) reset({Kind::abort, 0});
}

cl_int build_program(cl_program program, cl_uint device_count, const cl_device_id* devices,
                     const char* options, void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  hang_if_asked(Phase::build);
  crash_if_asked(program);
  if (const cl_int verdict = verdict_on_call(); verdict != CL_SUCCESS) return verdict;
  const cl_int result = real.clBuildProgram(program, device_count, devices, options, notify, data);
  trace("build", fmt::format(R"("result": {})", result));
  return result;
}

}  // namespace

void intercept_programs(cl_icd_dispatch& table) {
  table.clBuildProgram = build_program;
  add_program_habits(table);
}

}  // namespace stint::driver
