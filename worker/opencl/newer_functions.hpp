#pragma once

#include "shared/platform/linked_function.hpp"
#include "worker/opencl/opencl.hpp"

namespace stint {

using SubGroupInfo = cl_int(CL_API_CALL*)(cl_kernel, cl_device_id, cl_uint, std::size_t, const void*,
                                          std::size_t, void*, std::size_t*);

// The worker also runs on loaders of OpenCL 1.2, so it links nothing newer. A function that came with
// `version` is looked up in the loader. For an older driver or loader, the extension's twin of it serves.
template <typename Function>
Function newer_function(const cl::Device& device, const std::string& name, std::string_view version) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  void* found = platform.getInfo<CL_PLATFORM_VERSION>() >= version
                    ? linked_function("OpenCL.dll", name.c_str())
                    : nullptr;
  if (found == nullptr) found = clGetExtensionFunctionAddressForPlatform(platform(), (name + "KHR").c_str());
  return reinterpret_cast<Function>(found);
}

}  // namespace stint
