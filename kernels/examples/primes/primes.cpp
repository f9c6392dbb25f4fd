// A C++ program that counts primes: its one launch would hold a GPU for longer than a watchdog allows.
//   c++ -O2 primes.cpp -o primes -lOpenCL
//   stint exec -- ./primes 1000000000
// It needs OpenCL's C++ header, which Debian has in opencl-clhpp-headers.
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120

#include <CL/opencl.hpp>
#include <iostream>
#include <sstream>

namespace {

constexpr const char* source = R"(
kernel void count_primes(global uint* count) {
  const uint number = get_global_id(0);
  if (number < 2 || (number > 2 && number % 2 == 0)) return;
  for (uint divisor = 3; (ulong)divisor * divisor <= number; divisor += 2) {
    if (number % divisor == 0) return;
  }
  atomic_inc(count);
})";

// Returns the first GPU, or else the last device of any kind.
cl::Device best_device() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  cl::Device best;
  for (const auto& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const auto& device : devices) {
      if ((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0) return device;
      best = device;
    }
  }
  return best;
}

cl_uint count_primes_below(cl_uint limit) {
  const cl::Context context(best_device());
  cl::CommandQueue queue(context);
  cl_uint count = 0;
  const cl::Buffer counter(context, CL_MEM_COPY_HOST_PTR, sizeof count, &count);
  cl::Kernel kernel(cl::Program(context, source, true), "count_primes");
  kernel.setArg(0, counter);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, limit);
  queue.enqueueReadBuffer(counter, CL_TRUE, 0, sizeof count, &count);
  return count;
}

}  // namespace

int main(int count, char** words) {
  std::istringstream text(count == 2 ? words[1] : "");
  long long limit = 0;
  if (!(text >> limit) || !text.eof() || limit < 1 || limit > CL_INT_MAX) {
    std::cerr << "Usage: primes LIMIT, where LIMIT is from 1 to " << CL_INT_MAX << ".\n";
    return 2;
  }
  try {
    const auto primes = count_primes_below(static_cast<cl_uint>(limit));
    std::cout << "There are " << primes << " primes below " << limit << ".\n";
    return 0;
  } catch (const cl::Error& error) {
    std::cerr << error.what() << " failed with " << error.err() << ".\n";
    return 1;
  }
}
