// The fake GPU's device, and Stint's own kernels on it.
#include "tests/engine/fake_gpu.hpp"

#include <algorithm>
#include <numeric>

#include "shared/base/mutex.hpp"
#include "tests/engine/fake_objects.hpp"

namespace stint::engine_test {
namespace {

thread_local FakeGpu* attached_gpu = nullptr;

void note_kernel(const KernelCall& call) {
  enum Operation : cl_uint { tick, watch, compare, seal, fetch };
  const auto operation = call.value<cl_uint>(2);
  const auto at = call.value<cl_uint>(3);
  const auto cells = call.buffer(0).subspan(at);
  if (operation == tick || operation >= fetch) {
    cells[0] = cells[0] * 1664525U + 1013904223U;
    for (cl_uint i = 0; fetch + i < operation; ++i)
      call.buffer(0)[4 + i] = call.buffer(1)[call.value<cl_uint>(4) + i];
  } else if (operation == seal) {
    for (cl_uint i = 0; i < at; ++i) call.buffer(1)[i] = call.buffer(0)[i] ^ call.value<cl_uint>(4);
  } else {
    if (operation == watch) std::copy_n(cells.begin(), 2, cells.begin() + 2);
    if (operation == compare && (cells[0] != cells[2] || cells[1] != cells[3])) cells[4] = 1;
    cells[0] = cells[1] = 0;
  }
}

// The worker only compares digests, so this need not be the sum that the real kernel takes.
void digest_kernel(const KernelCall& call) {
  cl_uint sum = call.buffer(6)[call.value<cl_uint>(7)];
  const cl_uint* words = call.buffer(0).data();
  const auto end = call.value<cl_ulong>(2) / 4;
  for (auto i = call.value<cl_ulong>(1) / 4; i < end; ++i) sum = sum * 31 + words[i];
  call.buffer(6)[call.value<cl_uint>(7)] = sum;
}

void group_kernel(const KernelCall& call) {
  for (std::size_t d = 0; d < 3; ++d) call.buffer(0)[d] = static_cast<cl_uint>(call.local.at(d));
}

std::vector<cl_command_queue> queues_of(FakeGpu::Objects& objects) {
  const Lock lock(objects.mutex);
  return objects.queues;
}

}  // namespace

std::span<cl_uint> KernelCall::buffer(std::size_t index) const {
  const auto bytes = value<std::array<cl_mem, 1>>(index)[0]->bytes;
  return {reinterpret_cast<cl_uint*>(bytes.data()), bytes.size() / 4};
}

Sizes chosen_group(const Sizes& global) { return {std::gcd(global[0], std::size_t{8}), 1, 1}; }

FakeGpu::FakeGpu()
    : kernels{{"stint_note", note_kernel},
              {"stint_digest", digest_kernel},
              {"stint_group", group_kernel},
              {"stint_with_local_memory", {}}},
      objects_(std::make_unique<Objects>()) {}

FakeGpu::~FakeGpu() {
  lose();
  // One queue may be waiting for another's event, so none is destroyed until all have stopped.
  for (cl_command_queue queue : queues_of(*objects_)) queue->stop();
}

void FakeGpu::attach_to_this_thread() { attached_gpu = this; }

void FakeGpu::finish() {
  for (cl_command_queue queue : queues_of(*objects_)) queue->finish();
}

// The parameters have plainer names here than in cl.h.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetPlatformIDs(cl_uint, cl_platform_id* platforms, cl_uint* count) {
  if (platforms != nullptr) *platforms = handle_of<cl_platform_id>(attached_gpu);
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id, cl_platform_info, size_t room, void* to, size_t* size) {
  return Answer{room, to, size}.text("OpenCL 1.2 fake");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type, cl_uint, cl_device_id* devices,
                      cl_uint* count) {
  if (devices != nullptr) *devices = handle_of<cl_device_id>(&gpu_of(platform));
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* to, size_t* size) {
  const Answer answer{room, to, size};
  switch (query) {
    case CL_DEVICE_NAME:
    case CL_DRIVER_VERSION: return answer.text("Fake");
    case CL_DEVICE_PLATFORM: return answer.value(device);
    case CL_DEVICE_TYPE: return answer.value(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_VENDOR_ID: return answer.value(gpu_of(device).vendor_id);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return answer.value(cl_uint{2});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer.value(size_t{64});
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: return answer.value(std::array<size_t, 3>{64, 64, 64});
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer.value(cl_ulong{1} << 30U);
    case CL_DEVICE_VERSION: return answer.text("OpenCL 1.2 fake");
    case CL_DEVICE_OPENCL_C_VERSION: return answer.text("OpenCL C 1.2 ");
    case CL_DEVICE_EXTENSIONS: return answer.text("");
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_IMAGE_SUPPORT: return answer.value(cl_bool{CL_TRUE});
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return answer.value(size_t{8192});
    case CL_DEVICE_ADDRESS_BITS: return answer.value(cl_uint{64});
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer.value(cl_uint{1024});
    case CL_DEVICE_QUEUE_PROPERTIES:
      return answer.value(cl_bitfield{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE});
    default: return CL_INVALID_VALUE;
  }
}

cl_context clCreateContext(const cl_context_properties*, cl_uint, const cl_device_id* devices,
                           void (*)(const char*, const void*, size_t, void*), void*, cl_int* status) {
  return made(handle_of<cl_context>(&gpu_of(*devices)), status);
}

// Counts of references would order the worker's threads, and so hide races between them.
cl_int clRetainDevice(cl_device_id) { return CL_SUCCESS; }
cl_int clReleaseDevice(cl_device_id) { return CL_SUCCESS; }
cl_int clRetainContext(cl_context) { return CL_SUCCESS; }
cl_int clReleaseContext(cl_context) { return CL_SUCCESS; }
cl_int clRetainCommandQueue(cl_command_queue) { return CL_SUCCESS; }
cl_int clReleaseCommandQueue(cl_command_queue) { return CL_SUCCESS; }
cl_int clRetainMemObject(cl_mem) { return CL_SUCCESS; }
cl_int clReleaseMemObject(cl_mem) { return CL_SUCCESS; }
cl_int clRetainProgram(cl_program) { return CL_SUCCESS; }
cl_int clReleaseProgram(cl_program) { return CL_SUCCESS; }
cl_int clRetainKernel(cl_kernel) { return CL_SUCCESS; }
cl_int clReleaseKernel(cl_kernel) { return CL_SUCCESS; }
cl_int clRetainEvent(cl_event) { return CL_SUCCESS; }
cl_int clReleaseEvent(cl_event) { return CL_SUCCESS; }
cl_int clRetainSampler(cl_sampler) { return CL_SUCCESS; }
cl_int clReleaseSampler(cl_sampler) { return CL_SUCCESS; }

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace stint::engine_test
