#pragma once

#include <map>
#include <tuple>

#include "worker/opencl/opencl.hpp"

namespace stint {

// Makes each kind of sampler once, and keeps it. PoCL lets go of a released sampler although queued launches
// still use it, and there are only twenty kinds.
class Samplers {
 public:
  explicit Samplers(cl::Context context) : context_(std::move(context)) {}

  const cl::Sampler& get(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
    return made_
        .try_emplace({normalized, addressing, filter}, context_, static_cast<cl_bool>(normalized), addressing,
                     filter)
        .first->second;
  }

 private:
  cl::Context context_;
  std::map<std::tuple<bool, cl_addressing_mode, cl_filter_mode>, cl::Sampler> made_;
};

}  // namespace stint
