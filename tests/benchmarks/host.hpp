#pragma once

#include <CL/opencl.hpp>
#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tests/benchmarks/settings.hpp"

namespace baseline {

// One device and one queue. With mode=plain, whole ranges are queued without waiting. With mode=hand, it does
// what people write to survive a watchdog: fixed chunks, a wait after each, and the state saved every second.
class Host {
 public:
  explicit Host(const Settings& settings);

  // The file given as source=, after `preamble`.
  cl::Program build(const std::string& preamble = "", const std::string& options = "") const;
  // Its contents are undefined.
  cl::Buffer scratch(std::size_t bytes);
  cl::Buffer zeros(std::size_t bytes);
  // Zeros too, but what mode=hand saves.
  cl::Buffer state(std::size_t bytes);
  // Host memory that the device reaches at full speed, once it is mapped.
  cl::Buffer pinned(std::size_t bytes) const { return {context_, CL_MEM_ALLOC_HOST_PTR, bytes}; }
  cl::CommandQueue new_queue() const { return {context_, device_}; }
  // The most that one tile should take.
  std::size_t tile_bytes() const;

  // mode=hand cuts the last dimension into `chunks`, which must divide it.
  void launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local = cl::NullRange,
              std::size_t chunks = 1);

  std::filesystem::path result(const std::string& name) const { return folder_ / (name + ".raw"); }
  void save(const std::string& name, const cl::Buffer& buffer);
  void save(const std::string& name, const std::vector<cl_uint>& numbers) const;
  // Returns once the results are on the disk, as Stint's are when it exits.
  void flush_results() const;

  // Waits for the device, and counts the time since the last lap towards `part`.
  void lap(const std::string& part);
  std::string laps_as_json() const;

  cl::CommandQueue queue;

 private:
  using Clock = std::chrono::steady_clock;

  void bound_backlog();
  void save_state_if_due();

  Clock::time_point lap_began_ = Clock::now();
  Clock::time_point saved_ = Clock::now();
  std::map<std::string, double> laps_;
  bool by_hand_;
  std::filesystem::path source_;
  std::filesystem::path folder_;
  cl::Device device_;
  cl::Context context_;
  std::vector<cl::Buffer> state_;
  std::size_t launches_ = 0;
  cl::Event marker_;
};

template <typename... Arguments>
cl::Kernel kernel_with(const cl::Program& program, const char* name, const Arguments&... arguments) {
  cl::Kernel kernel(program, name);
  cl_uint index = 0;
  (kernel.setArg(index++, arguments), ...);
  return kernel;
}

}  // namespace baseline
