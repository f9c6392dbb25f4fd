#include "tests/model/host.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "supervisor/exec/client_entrance.hpp"
#include "tests/model/kernels.hpp"

namespace stint::model_test {

cl_platform_id client_platform() {
  static auto* const platform = [] {
    void* library = dlopen(find_client_library().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw std::runtime_error(dlerror());
    cl_platform_id first = nullptr;
    must(reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(library, "clIcdGetPlatformIDsKHR"))(1, &first,
                                                                                                 nullptr));
    return first;
  }();
  return platform;
}

// Every handle points to a pointer to its driver's table.
const cl_icd_dispatch& client() {
  return **reinterpret_cast<const cl_icd_dispatch* const*>(client_platform());
}

cl_device_id client_device() {
  cl_device_id device = nullptr;
  must(client().clGetDeviceIDs(client_platform(), CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  return device;
}

void must(cl_int status, const char* file, int line) {
  if (status != CL_SUCCESS)
    throw std::runtime_error(fmt::format("{}:{}: a call gave {}", file, line, status));
}

Host::Host(cl_context shared) {
  cl_device_id device = client_device();
  context =
      shared != nullptr ? shared : make(client().clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
  queue = make(client().clCreateCommandQueue, context, device, cl_bitfield{CL_QUEUE_PROFILING_ENABLE});
}

Host::~Host() {
  for (; !kept_.empty(); kept_.pop_back()) kept_.back().second();
}

void Host::release(const void* handle) {
  const auto found = std::ranges::find_if(kept_, [&](const auto& entry) { return entry.first == handle; });
  found->second();
  kept_.erase(found);
}

cl_mem Host::upload(Words words) {
  return make(client().clCreateBuffer, context, cl_mem_flags{CL_MEM_COPY_HOST_PTR}, 4 * words.size(),
              words.data());
}

cl_program Host::program(const std::string& source) {
  const char* text = source.c_str();
  return make(client().clCreateProgramWithSource, context, 1U, &text, nullptr);
}

cl_program Host::build(const std::string& source) {
  cl_program built = program(source);
  must(client().clBuildProgram(built, 0, nullptr, nullptr, nullptr, nullptr));
  return built;
}

cl_event Host::add(cl_mem counts, std::size_t items, cl_uint amount, std::size_t group) {
  if (add_ == nullptr) add_ = kernel(build(add_source), "add");
  set_argument(add_, 0, counts);
  set_argument(add_, 1, amount);
  cl_event event = nullptr;
  must(client().clEnqueueNDRangeKernel(queue, add_, 1, nullptr, &items, group == 0 ? nullptr : &group, 0,
                                       nullptr, &event));
  return keep(event);
}

void Host::write(cl_mem buffer, std::span<const cl_uint> words) const {
  must(client().clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, words.size_bytes(), words.data(), 0, nullptr,
                                     nullptr));
}

Words Host::values(cl_mem buffer) const {
  std::size_t bytes = 0;
  must(client().clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr));
  Words words(bytes / 4, 0xDEADBEEF);
  must(client().clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, words.data(), 0, nullptr, nullptr));
  return different_values(words);
}

void wait_for(cl_event event) { must(client().clWaitForEvents(1, &event)); }

Words different_values(std::span<const cl_uint> words) {
  std::set<cl_uint> found;
  const cl_uint* first = words.data();
  for (std::size_t i = 0, count = words.size(); i < count; ++i) {
    if (i == 0 || first[i] != first[i - 1]) found.insert(first[i]);
  }
  return {found.begin(), found.end()};
}

}  // namespace stint::model_test
