#pragma once

#include <CL/cl.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace stint::engine_test {

using Sizes = std::array<std::size_t, 3>;

// One launch of a kernel, as the C++ function that stands for the kernel sees it.
struct KernelCall {
  std::vector<std::vector<std::byte>> arguments;
  unsigned dimensions = 1;
  Sizes offset{};
  Sizes global{1, 1, 1};
  Sizes local{1, 1, 1};

  [[nodiscard]] std::size_t items() const { return global[0] * global[1] * global[2]; }
  template <typename T>
  [[nodiscard]] T value(std::size_t index) const {
    T result{};
    std::memcpy(&result, arguments.at(index).data(), sizeof(T));
    return result;
  }
  [[nodiscard]] std::span<cl_uint> buffer(std::size_t index) const;
};

// Returns the work-group that the fake GPU picks for a launch that names none.
Sizes chosen_group(const Sizes& global);

// What one worker finds behind the OpenCL functions, which the files fake_*.cpp define in place of the
// loader. Each command queue is a thread. Queues share no lock, so ThreadSanitizer sees any access that the
// worker has left unordered. Every object lives as long as the FakeGpu.
class FakeGpu {
 public:
  using KernelFunction = std::function<void(const KernelCall&)>;

  enum class Command { launch, upload, download, other };

  // In each of these states, the device reports success for the commands that it leaves out.
  enum class Silence {
    none,
    frozen,  // No command does anything.
    zeros,   // Reads give zeros, and no other command does anything.
  };

  // It starts with Stint's own kernels.
  FakeGpu();
  ~FakeGpu();
  FakeGpu(const FakeGpu&) = delete;
  FakeGpu& operator=(const FakeGpu&) = delete;

  // Makes this the only device that the calling thread lists.
  void attach_to_this_thread();

  // Set these before the worker starts.
  cl_uint vendor_id = 0;
  // Kernels work in an array that is given with CL_MEM_USE_HOST_PTR. Otherwise it is copied at once.
  bool shares_arrays = true;
  // A work-item takes this long on the device's clock, unless its kernel is one of Stint's own.
  cl_ulong item_ns = 0;
  // Otherwise a command seems to have been enqueued when it started, whatever the load on the host.
  bool tells_when_queued = false;
  // Nothing is compiled. A source builds if each kernel that it declares has a function here.
  std::map<std::string, KernelFunction> kernels;
  // This runs on the queue's thread, and may hold the command up.
  std::function<void(Command)> before_command = [](Command) {};
  // This runs in the call that enqueues a launch.
  std::function<void()> before_enqueue = [] {};
  std::function<bool(std::size_t bytes)> has_room_for = [](std::size_t) { return true; };

  // A kernel's function calls this to take longer on the device's clock.
  static void prolong_command(cl_ulong ns);

  // This is a loud reset. Every command that has not ended yet ends with an error.
  void lose() { lost_ = true; }
  [[nodiscard]] bool is_lost() const { return lost_; }
  // After this loud reset, the call that enqueues a launch fails too.
  void lose_and_refuse_launches() { refuses_launches_ = lost_ = true; }
  [[nodiscard]] bool refuses_launches() const { return refuses_launches_; }
  // This is a silent reset. The next kernels, Stint's own among them, report success and do nothing.
  void drop_kernels(long count) { kernels_to_drop_ = count; }
  // Counts one kernel against drop_kernels, and says whether it is dropped.
  bool drops_kernel() { return kernels_to_drop_.fetch_sub(1, std::memory_order_relaxed) > 0; }
  void fall_silent(Silence how) { silence_ = how; }
  [[nodiscard]] Silence silence() const { return silence_; }

  // Returns once every command so far has ended, and so no longer touches the worker's memory.
  void finish();

  // Only the worker's main thread and its transfers make objects, and they may do so at once.
  struct Objects;
  [[nodiscard]] Objects& objects() const { return *objects_; }

 private:
  std::atomic<bool> lost_ = false;
  std::atomic<bool> refuses_launches_ = false;
  std::atomic<long> kernels_to_drop_ = 0;
  std::atomic<Silence> silence_ = Silence::none;
  std::unique_ptr<Objects> objects_;
};

}  // namespace stint::engine_test
