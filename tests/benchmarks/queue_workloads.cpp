// Host programs that keep several queues busy at once.
#include <numeric>
#include <span>

#include "tests/benchmarks/workloads.hpp"

namespace baseline {

// Each of three queues uploads from pinned memory, computes and reads back, while the others do the same.
void pipeline(Host& host, const Settings& settings) {
  struct Lane {
    cl::CommandQueue queue;
    cl::Buffer pinned, given, made;
    cl::Kernel kernel;
    std::span<cl_uint> numbers;
  };
  const auto count = settings.number("dataset_size");
  const auto bytes = count * sizeof(cl_uint);
  const auto program = host.build();
  std::vector<Lane> lanes(3);
  for (Lane& lane : lanes) {
    lane = {host.new_queue(), host.pinned(bytes), host.scratch(bytes), host.scratch(bytes)};
    lane.kernel = kernel_with(program, "transform", lane.given, lane.made,
                              static_cast<cl_uint>(settings.number("rounds")));
    void* mapped = lane.queue.enqueueMapBuffer(lane.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    lane.numbers = {static_cast<cl_uint*>(mapped), count};
    std::iota(lane.numbers.begin(), lane.numbers.end(), &lane - lanes.data());
  }
  host.lap("start");
  for (auto left = settings.number("count"); left > 0; --left) {
    for (Lane& lane : lanes) {
      lane.queue.finish();
      lane.queue.enqueueWriteBuffer(lane.given, CL_FALSE, 0, bytes, lane.numbers.data());
      lane.queue.enqueueNDRangeKernel(lane.kernel, cl::NullRange, count);
      lane.queue.enqueueReadBuffer(lane.made, CL_FALSE, 0, bytes, lane.numbers.data());
      lane.queue.flush();
    }
  }
  for (Lane& lane : lanes) lane.queue.finish();
  host.lap("compute");
  for (Lane& lane : lanes) {
    host.queue.enqueueUnmapMemObject(lane.pinned, lane.numbers.data());
    host.save("made" + std::to_string(&lane - lanes.data()), lane.made);
  }
}

// One launch fills only a corner of the device, so the eight queues can run side by side.
void chains(Host& host, const Settings& settings) {
  const auto items = settings.number("dataset_size");
  constexpr std::size_t lanes = 8;
  const auto program = host.build();
  std::vector<cl::CommandQueue> queues;
  std::vector<cl::Buffer> states;
  std::vector<cl::Kernel> kernels;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    queues.push_back(host.new_queue());
    states.push_back(host.zeros(items * sizeof(cl_uint)));
    kernels.push_back(kernel_with(program, "advance", states.back(),
                                  static_cast<cl_uint>(settings.number("rounds") + lane)));
  }
  host.lap("start");
  for (auto left = settings.number("count"); left > 0; --left) {
    for (std::size_t lane = 0; lane < lanes; ++lane)
      queues[lane].enqueueNDRangeKernel(kernels[lane], cl::NullRange, items, 256);
  }
  for (auto& queue : queues) queue.flush();
  for (auto& queue : queues) queue.finish();
  host.lap("compute");
  for (std::size_t lane = 0; lane < lanes; ++lane) host.save("state" + std::to_string(lane), states[lane]);
}

}  // namespace baseline
