#pragma once

#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "shared/base/mutex.hpp"
#include "tests/engine/fake_gpu.hpp"

// OpenCL leaves the types behind its handles to the driver. These are the fake GPU's.

struct _cl_mem {
  stint::engine_test::FakeGpu* gpu = nullptr;
  std::span<std::byte> bytes;
  std::unique_ptr<cl_uint[]> storage;  // A sub-buffer has none.
  std::size_t pixel_bytes = 0;
};

struct _cl_program {
  stint::engine_test::FakeGpu* gpu = nullptr;
  std::string source;
  std::string log;
};

struct _cl_kernel {
  struct Parameter {
    std::string type;
    std::string name;
    bool is_const = false;
  };

  std::string name;
  std::vector<Parameter> parameters;  // Stint's own kernels describe none.
  stint::engine_test::FakeGpu::KernelFunction function;
  std::vector<std::vector<std::byte>> arguments;
};

struct _cl_event {
  // A command's time on the device's clock is fixed, so that the load on the host changes no measurement.
  static constexpr cl_ulong least_duration_ns = 20'000;

  cl_int wait() const;

  stint::engine_test::FakeGpu::Command kind{};
  std::function<void()> work;
  std::vector<cl_event> waits;
  std::atomic<cl_int> status = CL_QUEUED;
  std::optional<cl_ulong> queued;
  cl_ulong start = 0;
  cl_ulong duration_ns = least_duration_ns;
};

struct _cl_command_queue {
  explicit _cl_command_queue(stint::engine_test::FakeGpu& owner) : gpu(owner) {}

  cl_event add(stint::engine_test::FakeGpu::Command kind, std::function<void()> work, cl_uint wait_count,
               const cl_event* waits, cl_event* out, cl_ulong further_ns = 0);
  cl_int finish();
  void stop();

  stint::engine_test::FakeGpu& gpu;

 private:
  _cl_event* await_command(std::size_t number);
  void serve();

  stint::Mutex mutex_;
  std::condition_variable changed_;
  std::deque<_cl_event> commands_ STINT_GUARDED_BY(mutex_);
  bool is_stopped_ STINT_GUARDED_BY(mutex_) = false;
  std::thread thread_{[this] { serve(); }};
};

namespace stint::engine_test {

struct FakeGpu::Objects {
  template <typename Object, typename... Arguments>
  Object* add(Arguments&&... arguments) {
    auto object = std::make_shared<Object>(std::forward<Arguments>(arguments)...);
    const Lock lock(mutex);
    all.push_back(object);
    return object.get();
  }

  Mutex mutex;
  std::vector<std::shared_ptr<void>> all STINT_GUARDED_BY(mutex);
  std::vector<cl_command_queue> queues STINT_GUARDED_BY(mutex);
};

// A platform, a device and a context have no state of their own, so each handle is the FakeGpu.
template <typename Handle>
Handle handle_of(FakeGpu* gpu) {
  return reinterpret_cast<Handle>(gpu);
}
inline FakeGpu& gpu_of(void* handle) { return *static_cast<FakeGpu*>(handle); }

template <typename Handle>
Handle made(Handle handle, cl_int* status, cl_int outcome = CL_SUCCESS) {
  if (status != nullptr) *status = outcome;
  return handle;
}

// Answers one of the clGet*Info calls.
struct Answer {
  std::size_t room;
  void* to;
  std::size_t* size;

  cl_int bytes(const void* from, std::size_t count) const {
    if (size != nullptr) *size = count;
    if (to != nullptr && room < count) return CL_INVALID_VALUE;
    if (to != nullptr) std::memcpy(to, from, count);
    return CL_SUCCESS;
  }
  template <typename T>
  cl_int value(const T& answer) const {
    const auto all = std::as_bytes(std::span(&answer, 1));
    return bytes(all.data(), all.size());
  }
  cl_int text(const std::string& answer) const { return bytes(answer.c_str(), answer.size() + 1); }
};

}  // namespace stint::engine_test
