#pragma once

#include <map>

#include "shared/slicing/range.hpp"
#include "worker/opencl/opencl.hpp"

namespace stint {

// Finds the work-group that a driver picks for a launch without a local size. OpenCL has no query for it, so
// an almost empty kernel is launched over the same range, on a queue of its own, and waited for.
class GroupProbe {
 public:
  GroupProbe(cl::Context context, cl::Device device)
      : context_(std::move(context)), device_(std::move(device)) {}

  Extents choice_for(unsigned dimensions, const Extents& global);

 private:
  cl::Context context_;
  cl::Device device_;
  cl::CommandQueue queue_;
  cl::Kernel kernel_;
  cl::Buffer answer_;
  std::map<std::pair<unsigned, Extents>, Extents> known_;
};

}  // namespace stint
