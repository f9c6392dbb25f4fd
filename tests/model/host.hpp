#pragma once

#include <CL/cl_icd.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace stint::model_test {

using Words = std::vector<cl_uint>;

// The OpenCL functions in this process are the fake GPU's, and serve the workers. A test's program calls the
// client's library through this table, as a loader does. A ServedRun must exist at the first call.
const cl_icd_dispatch& client();
cl_platform_id client_platform();
cl_device_id client_device();

// Throws unless a call has succeeded.
void must(cl_int status, const char* file = __builtin_FILE(), int line = __builtin_LINE());

// What a test's program starts with: a context and a queue. It releases all that is made through it. One
// thread uses it at a time.
class Host {
 public:
  // Makes a context, unless it is given one to share.
  explicit Host(cl_context shared = nullptr);
  ~Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  // Calls a function that makes an object, and adds the last argument, which is for its status.
  template <typename Function, typename... Arguments>
  auto make(Function function, Arguments... arguments) {
    cl_int status = CL_SUCCESS;
    auto* handle = function(arguments..., &status);
    must(status);
    return keep(handle);
  }
  template <typename Handle>
  Handle keep(Handle handle) {
    kept_.emplace_back(handle, [handle] { drop(handle); });
    return handle;
  }
  void release(const void* handle);

  cl_mem upload(Words words);
  cl_mem zeros(std::size_t count) { return upload(Words(count)); }
  cl_program program(const std::string& source);
  cl_program build(const std::string& source);
  cl_kernel kernel(cl_program built, const std::string& name) {
    return make(client().clCreateKernel, built, name.c_str());
  }
  cl_event user_event() { return make(client().clCreateUserEvent, context); }

  // Enqueues the kernel `add`, which it builds when it is first needed. A `group` of 0 is the driver's
  // choice.
  cl_event add(cl_mem counts, std::size_t items, cl_uint amount, std::size_t group = 0);
  void write(cl_mem buffer, std::span<const cl_uint> words) const;
  // Returns the different values that the buffer holds, in ascending order.
  [[nodiscard]] Words values(cl_mem buffer) const;

  cl_context context = nullptr;
  cl_command_queue queue = nullptr;

 private:
  static void drop(cl_context handle) { client().clReleaseContext(handle); }
  static void drop(cl_command_queue handle) { client().clReleaseCommandQueue(handle); }
  static void drop(cl_mem handle) { client().clReleaseMemObject(handle); }
  static void drop(cl_program handle) { client().clReleaseProgram(handle); }
  static void drop(cl_kernel handle) { client().clReleaseKernel(handle); }
  static void drop(cl_event handle) { client().clReleaseEvent(handle); }

  std::vector<std::pair<const void*, std::function<void()>>> kept_;
  cl_kernel add_ = nullptr;
};

void wait_for(cl_event event);
Words different_values(std::span<const cl_uint> words);

template <typename T>
void set_argument(cl_kernel kernel, cl_uint index, T value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  must(client().clSetKernelArg(kernel, index, bytes.size(), bytes.data()));
}

}  // namespace stint::model_test
