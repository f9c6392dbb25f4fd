#include "tests/driver/memory.hpp"

#include <fmt/format.h>

#include <cstring>
#include <map>

#include "shared/base/mutex.hpp"
#include "tests/driver/counted.hpp"
#include "tests/driver/journal.hpp"

namespace stint::driver {
namespace {

struct Allocation {
  std::uint64_t bytes = 0;  // on the device, so none for staging and sub-buffers
  cl_mem parent = nullptr;
  bool from_host = false;  // its first use uploads the host's memory
  bool resident = false;
};

struct Memory {
  Mutex mutex;
  Counted<cl_mem, Allocation> buffers STINT_GUARDED_BY(mutex);
  std::unordered_map<cl_kernel, std::map<cl_uint, cl_mem>> arguments STINT_GUARDED_BY(mutex);
  std::uint64_t used STINT_GUARDED_BY(mutex) = 0;

  bool admit(cl_mem buffer) STINT_REQUIRES(mutex) {
    Allocation* allocation = buffers.find(buffer);
    if (allocation != nullptr && allocation->parent != nullptr) allocation = buffers.find(allocation->parent);
    if (allocation == nullptr || allocation->resident) return true;
    const auto wanted = used + allocation->bytes;
    if (wanted > settings().usable_memory.value_or(wanted)) {
      Journal().add("out_of_memory", fmt::format(R"("bytes": {})", wanted));
      return false;
    }
    used = wanted;
    allocation->resident = true;
    trace("allocate", fmt::format(R"("bytes": {}, "used": {})", allocation->bytes, used));
    if (allocation->from_host) trace("upload", fmt::format(R"("bytes": {})", allocation->bytes));
    return true;
  }

  void release(cl_mem buffer) STINT_REQUIRES(mutex) {
    while (const auto freed = buffers.release(buffer)) {
      if (freed->resident) used -= freed->bytes;
      buffer = freed->parent;
    }
  }
};

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* result) {
  if (bytes > settings().allocation.value_or(bytes)) {
    if (result != nullptr) *result = CL_INVALID_BUFFER_SIZE;
    return nullptr;
  }
  cl_mem buffer = real.clCreateBuffer(context, flags, bytes, host, result);
  if (buffer == nullptr) return nullptr;
  const bool staging = (flags & CL_MEM_ALLOC_HOST_PTR) != 0;
  const bool copied = (flags & CL_MEM_COPY_HOST_PTR) != 0 || (settings().gpu && host != nullptr);
  const Lock lock(the<Memory>().mutex);
  the<Memory>().buffers.add(buffer, {.bytes = staging ? 0 : bytes, .from_host = copied});
  if (!settings().eager_memory || the<Memory>().admit(buffer)) return buffer;
  the<Memory>().release(buffer);
  real.clReleaseMemObject(buffer);
  if (result != nullptr) *result = settings().full_error;
  return nullptr;
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* result) {
  cl_mem buffer = real.clCreateSubBuffer(parent, flags, type, region, result);
  if (buffer == nullptr) return nullptr;
  const Lock lock(the<Memory>().mutex);
  the<Memory>().buffers.retain(parent);
  the<Memory>().buffers.add(buffer, {.parent = parent});
  return buffer;
}

cl_int retain_buffer(cl_mem buffer) {
  const Lock lock(the<Memory>().mutex);
  the<Memory>().buffers.retain(buffer);
  return real.clRetainMemObject(buffer);
}

cl_int release_buffer(cl_mem buffer) {
  {
    const Lock lock(the<Memory>().mutex);
    the<Memory>().release(buffer);
  }
  return real.clReleaseMemObject(buffer);
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* result) {
  cl_kernel kernel = real.clCreateKernel(program, name, result);
  const Lock lock(the<Memory>().mutex);
  the<Memory>().arguments.erase(kernel);  // of an earlier kernel at the same address
  return kernel;
}

// Any argument of a pointer's size is noted. One that is a number matches no buffer.
cl_int set_kernel_arg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_mem buffer = nullptr;
  if (size == sizeof(cl_mem) && value != nullptr) std::memcpy(&buffer, value, size);
  const Lock lock(the<Memory>().mutex);
  the<Memory>().arguments[kernel][index] = buffer;
  return real.clSetKernelArg(kernel, index, size, value);
}

}  // namespace

bool make_resident(cl_mem buffer) {
  const Lock lock(the<Memory>().mutex);
  return the<Memory>().admit(buffer);
}

bool make_resident(cl_kernel kernel) {
  auto& memory = the<Memory>();
  const Lock lock(memory.mutex);
  for (const auto& [index, buffer] : memory.arguments[kernel]) {
    if (!memory.admit(buffer)) return false;
  }
  return true;
}

void intercept_memory(cl_icd_dispatch& table) {
  table.clCreateBuffer = create_buffer;
  table.clCreateSubBuffer = create_sub_buffer;
  table.clRetainMemObject = retain_buffer;
  table.clReleaseMemObject = release_buffer;
  table.clCreateKernel = create_kernel;
  table.clSetKernelArg = set_kernel_arg;
}

}  // namespace stint::driver
