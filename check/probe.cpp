#include "check/probe.hpp"

#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "shared/base/error.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/files.hpp"
#include "shared/platform/windows/library.hpp"

namespace stint::check {
namespace {

// With this many, one item stays short even on the widest GPU.
constexpr std::size_t many_items = std::size_t{1} << 24;
// With this few, each item runs for the whole launch.
constexpr std::size_t few_items = 2;

// x becomes factor * x + term. The host can do any number of such rounds in a few steps, and the device
// cannot.
struct Rounds {
  cl_uint factor = 1;
  cl_uint term = 0;

  [[nodiscard]] cl_uint operator()(cl_uint x) const { return factor * x + term; }
  [[nodiscard]] Rounds times(std::uint64_t count) const {
    if (count == 0) return {};
    const Rounds most = Rounds{factor * factor, (*this)(term)}.times(count / 2);
    return count % 2 == 0 ? most : Rounds{factor * most.factor, (*this)(most.term)};
  }
};
constexpr Rounds one_round{1'664'525, 1'013'904'223};

std::string probe_source() {
  return fmt::format(R"(
kernel void stir(global uint* values, ulong rounds) {{
  uint x = values[get_global_id(0)];
  for (ulong i = 0; i < rounds; ++i) x = {}u * x + {}u;
  values[get_global_id(0)] = x;
}}
kernel void greet() {{ printf("{}\n"); }})",
                     one_round.factor, one_round.term, greeting);
}

void say(const std::string& line) { write_output(line + '\n'); }

void require_success(cl_int status, const char* call) {
  if (status != CL_SUCCESS) fail(ExitCode::no_device, "{} returned {}.", call, status);
}

template <typename Function>
Function* function_in(const Library& library, const char* name) {
  Function* function = nullptr;
  if (!library.find(name, function)) fail(ExitCode::no_device, "There is no OpenCL.dll with {}.", name);
  return function;
}

#define STINT_FUNCTION(name) function_in<decltype(name)>(library_, #name)
#define STINT_CALL(name, ...) require_success(STINT_FUNCTION(name)(__VA_ARGS__), #name)
// For a function that returns a handle, and has its status as the last parameter.
#define STINT_MAKE(name, ...) made_by(STINT_FUNCTION(name), #name, __VA_ARGS__)

template <typename Function, typename... Arguments>
auto made_by(Function* function, const char* name, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* handle = function(arguments..., &status);
  require_success(status, name);
  return handle;
}

// The process ends soon after its last call, so this releases nothing.
class Probe {
 public:
  explicit Probe(Library library, std::size_t items = many_items)
      : library_(library), items_(items), device_(best_device()) {
    say(fmt::format("{}, driver {}", text_of(CL_DEVICE_NAME), text_of(CL_DRIVER_VERSION)));
  }

  [[nodiscard]] bool is_protected() const {
    return text_of(CL_DRIVER_VERSION).find("(Stint ") != std::string::npos;
  }

  void greet() {
    prepare("greet");
    launch(1);
  }

  void measure(Seconds wanted) {
    prepare_to_stir();
    stir(1);  // The first launch may compile.
    for (cl_ulong rounds = 1;; rounds *= 2) {
      const auto began = Clock::now();
      stir(rounds);
      if (const auto took = since(began); took > 0.1s)
        return say(std::to_string(1 + static_cast<cl_ulong>(static_cast<double>(rounds) * (wanted / took))));
    }
  }

  bool work(cl_ulong rounds, bool repeats) {
    prepare_to_stir();
    std::uint64_t launches = 0;
    for (; launches == 0 || (repeats && !path_exists("enough") && !stop_signalled()); ++launches)
      stir(rounds);
    std::vector<cl_uint> values(items_);
    STINT_CALL(clEnqueueReadBuffer, queue_, buffer_, CL_TRUE, 0, items_ * sizeof(cl_uint), values.data(), 0,
               nullptr, nullptr);
    const Rounds all = one_round.times(rounds * launches);
    std::uint64_t wrong = 0;
    for (cl_uint i = 0; i < items_; ++i) wrong += values[i] != all(i) ? 1 : 0;
    say(fmt::format("{} of {} items are wrong. Launches: {}.", wrong, items_, launches));
    return wrong == 0;
  }

 private:
  template <typename T>
  [[nodiscard]] T answer(cl_device_id device, cl_device_info query) const {
    T value{};
    STINT_CALL(clGetDeviceInfo, device, query, sizeof value, &value, nullptr);
    return value;
  }

  [[nodiscard]] std::string text_of(cl_device_info query) const {
    return answer<std::array<char, 1024>>(device_, query).data();
  }

  // A GPU comes before any other device, and one with memory of its own before one without.
  [[nodiscard]] cl_device_id best_device() const {
    constexpr cl_uint most = 32;
    std::array<cl_platform_id, most> platforms{};
    STINT_CALL(clGetPlatformIDs, most, platforms.data(), nullptr);
    std::vector<cl_device_id> devices;
    for (cl_platform_id platform : platforms) {
      cl_device_id first = nullptr;
      if (platform != nullptr &&
          STINT_FUNCTION(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &first, nullptr) == CL_SUCCESS)
        devices.push_back(first);
    }
    if (devices.empty()) fail(ExitCode::no_device, "There is no OpenCL device.");
    return *std::ranges::max_element(devices, {}, [this](cl_device_id device) {
      return std::pair((answer<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
                       answer<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE);
    });
  }

  void prepare(const char* kernel) {
    context_ = STINT_MAKE(clCreateContext, nullptr, 1, &device_, nullptr, nullptr);
    queue_ = STINT_MAKE(clCreateCommandQueue, context_, device_, 0);
    const std::string source = probe_source();
    const char* text = source.c_str();
    cl_program program = STINT_MAKE(clCreateProgramWithSource, context_, 1, &text, nullptr);
    STINT_CALL(clBuildProgram, program, 1, &device_, "", nullptr, nullptr);
    kernel_ = STINT_MAKE(clCreateKernel, program, kernel);
  }

  void prepare_to_stir() {
    prepare("stir");
    std::vector<cl_uint> values(items_);
    std::iota(values.begin(), values.end(), 0U);
    buffer_ =
        STINT_MAKE(clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, items_ * sizeof(cl_uint), values.data());
    STINT_CALL(clSetKernelArg, kernel_, 0, sizeof(cl_mem), &buffer_);
  }

  void stir(cl_ulong rounds) {
    STINT_CALL(clSetKernelArg, kernel_, 1, sizeof rounds, &rounds);
    launch(items_);
  }

  void launch(std::size_t size) {
    STINT_CALL(clEnqueueNDRangeKernel, queue_, kernel_, 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
    STINT_CALL(clFinish, queue_);
  }

  Library library_;
  std::size_t items_;
  cl_device_id device_;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_kernel kernel_ = nullptr;
  cl_mem buffer_ = nullptr;
};

Library opencl_loaded_by(const std::string& way) {
  if (way == "system") return Library::of_system("OpenCL.dll");
  return Library("OpenCL.dll", way == "restricted" ? Library::Search::restricted : Library::Search::standard);
}

}  // namespace

int run_probe(const std::vector<std::string>& words) {
  const auto& task = words.at(0);
  if (task == "meet") return Probe(opencl_loaded_by(words.at(1))).is_protected() ? 0 : 1;
  Probe probe(opencl_loaded_by("standard"), words.back() == "few" ? few_items : many_items);
  if (task == "save") {
    catch_stop_signals();
    if (!probe.work(std::stoull(words.at(1)), true)) return 1;
    replace_file(saved_file, "", Durability::unflushed);
    return 0;
  }
  if (task == "work" || task == "once") return probe.work(std::stoull(words.at(1)), task == "work") ? 0 : 1;
  task == "measure" ? probe.measure(Seconds(std::stod(words.at(1)))) : probe.greet();
  return 0;
}

}  // namespace stint::check
