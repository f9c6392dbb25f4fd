#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <set>
#include <span>
#include <thread>

#include "shared/base/mutex.hpp"
#include "tests/driver/devices.hpp"
#include "tests/driver/faults.hpp"
#include "tests/driver/habits.hpp"
#include "tests/driver/journal.hpp"
#include "tests/driver/memory.hpp"
#include "tests/driver/stopwatch.hpp"

namespace stint::driver {
namespace {

struct Launch : Geometry {
  cl_kernel kernel;

  cl_int enqueue(const Command& command) const {
    return real.clEnqueueNDRangeKernel(command.queue, kernel, dimensions, offset.data(), global.data(),
                                       local[0] == 0 ? nullptr : local.data(), command.wait_count,
                                       command.waits, command.event);
  }

  // The first half of the work-groups. A single one runs whole.
  Launch first_half() const {
    Launch half = *this;
    for (cl_uint axis = dimensions; axis-- > 0;) {
      const size_t group = std::max<size_t>(local.at(axis), 1);
      if (global.at(axis) < 2 * group) continue;
      half.global.at(axis) = global.at(axis) / group / 2 * group;
      break;
    }
    return half;
  }

  double items() const {
    return static_cast<double>(global[0]) * static_cast<double>(global[1]) * static_cast<double>(global[2]);
  }

  Milliseconds least_time() const {
    const size_t end = offset[0] + global[0];
    const size_t dear_ids = end - std::clamp<size_t>(settings().dear_from, offset[0], end);
    return std::max(settings().launch,
                    settings().dear_item * static_cast<double>(dear_ids * global[1] * global[2]));
  }
};

struct CompiledShapes {
  Mutex mutex;
  std::set<std::tuple<cl_program, std::string, Extents, bool>> shapes STINT_GUARDED_BY(mutex);
};

std::string kernel_name(cl_kernel kernel) {
  size_t size = 0;
  real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size);
  std::vector<char> name(size + 1);
  real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name.data(), nullptr);
  return name.data();
}

bool has_quirk(Quirk quirk) { return std::ranges::count(settings().quirks, quirk) > 0; }

void compile_lazily(const Launch& launch, const std::string& name) {
  if (settings().compile == Milliseconds::zero()) return;
  cl_program program = nullptr;
  real.clGetKernelInfo(launch.kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
  auto& compiled = the<CompiledShapes>();
  const Lock lock(compiled.mutex);
  if (!compiled.shapes.emplace(program, name, launch.local, launch.offset != Extents{}).second) return;
  trace("compile", fmt::format(R"("kernel": "{}")", name));
  const auto end = std::chrono::steady_clock::now() + settings().compile;
  // A tenth of a core shows as work, and leaves the rest to other tests.
  for (auto now = std::chrono::steady_clock::now(); settings().busy_compile && now < end;) {
    const auto began = std::clock();
    while (std::clock() - began < CLOCKS_PER_SEC / 100) continue;
    std::this_thread::sleep_for(Milliseconds(90));
    now = std::chrono::steady_clock::now();
  }
  std::this_thread::sleep_until(end);
}

cl_int run_user_launch(const Launch& launch, const Command& command) {
  if (const auto fault = strike(Place::launch, command.queue)) {
    if (fault->is_reset()) {
      launch.first_half().enqueue({command.queue, command.wait_count, command.waits, nullptr});
      real.clFinish(command.queue);
      reset(*fault);
    }
    return drop(command);
  }
  if (!needs_timing(command.queue)) return launch.enqueue(command);
  cl_event event = nullptr;
  const cl_int result = launch.enqueue({command.queue, command.wait_count, command.waits, &event});
  return result == CL_SUCCESS ? time_launch(command, event, launch.least_time()) : result;
}

bool is_flawed(const std::string& name, cl_command_queue queue) {
  if (name != settings().flawed_kernel || !is_faulty(queue)) return false;
  Journal journal;
  if (settings().flaws && journal.count("flaw") >= *settings().flaws) return false;
  journal.add("flaw", fmt::format(R"("kernel": "{}")", name));
  return true;
}

cl_int run_flawed_launch(Launch launch, const Command& command) {
  switch (settings().flaw) {
    case Flaw::twice:
      launch.enqueue({command.queue, command.wait_count, command.waits, nullptr});
      return launch.enqueue(command);
    case Flaw::offsets: launch.offset = {}; return launch.enqueue(command);
    case Flaw::skip: break;
    case Flaw::error: reset({Kind::error, 0}); break;
    case Flaw::abort: reset({Kind::abort, 0}); break;
    case Flaw::hang: reset({Kind::hang, 0}); break;
  }
  return drop(command);
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
                     cl_event* event) {
  if (dimensions < 1 || dimensions > 3) return CL_INVALID_WORK_DIMENSION;
  if (global == nullptr) return CL_INVALID_GLOBAL_WORK_SIZE;
  const Command command{queue, wait_count, waits, event};
  if (death()) return drop(command);

  Launch launch{{dimensions}, kernel};
  std::copy_n(global, dimensions, launch.global.begin());
  if (offset != nullptr) std::copy_n(offset, dimensions, launch.offset.begin());
  if (local != nullptr) std::copy_n(local, dimensions, launch.local.begin());
  if (has_quirk(Quirk::ranges) && launch.items() > 0x1p32) return CL_INVALID_GLOBAL_WORK_SIZE;
  const Extents asked_offset = launch.offset;
  const Extents asked_local = launch.local;
  if (const cl_int verdict = adapt_launch(kernel, launch); verdict != CL_SUCCESS) return verdict;
  if (!make_resident(kernel)) return settings().full_error;

  const std::string name = kernel_name(kernel);
  const bool by_user = !is_stints_own(kernel);
  if (!settings().trace.empty()) {
    trace(by_user ? "launch" : "own_launch",
          fmt::format(R"("kernel": "{}", "offset": {}, "global": {}, "local": {})", name, asked_offset,
                      launch.global, asked_local));
  }
  if (has_quirk(Quirk::offsets)) {
    for (size_t& first : launch.offset) first %= size_t{1} << 31U;
  }
  if (!by_user) return is_flawed(name, queue) ? run_flawed_launch(launch, command) : launch.enqueue(command);
  compile_lazily(launch, name);
  return run_user_launch(launch, command);
}

}  // namespace

void intercept_launches(cl_icd_dispatch& table) { table.clEnqueueNDRangeKernel = enqueue_range; }

}  // namespace stint::driver
