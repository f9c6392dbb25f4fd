// A bad call gets the error that the OpenCL specification names, and changes nothing.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "tests/model/host.hpp"
#include "tests/model/kernels.hpp"
#include "tests/model/served_run.hpp"

// A function that makes something takes `&status` last.
#define STINT_GIVES(error, call) expect(error, client().call, __LINE__)

namespace stint::model_test {
namespace {

// Returns a list that lasts until the end of the statement.
template <typename T = std::size_t>
const T* list(const std::type_identity_t<std::initializer_list<T>>& values) {
  return values.begin();
}

template <typename Handle>
Handle mistaken_for(void* handle) {
  return static_cast<Handle>(handle);
}

class BadCalls : public testing::Test {
 protected:
  void TearDown() override {
    host.add(buffer, 1024, 1);
    EXPECT_EQ(host.values(buffer), Words{1});
    EXPECT_EQ(run.counters().restarts, 0U);
  }

  static void expect(cl_int error, cl_int result, int line) {
    EXPECT_EQ(result, error) << "on line " << line;
  }
  void expect(cl_int error, const void* /*made*/, int line) { expect(error, std::exchange(status, 1), line); }

  template <typename T>
  T device_info(cl_device_info query) {
    T value{};
    must(client().clGetDeviceInfo(device, query, sizeof value, &value, nullptr));
    return value;
  }
  cl_mem new_buffer(cl_context owner, cl_mem_flags flags) {
    return host.make(client().clCreateBuffer, owner, flags, 256U, nullptr);
  }

  static constexpr cl_buffer_create_type region = CL_BUFFER_CREATE_TYPE_REGION;
  std::array<unsigned char, 4096> bytes{};
  unsigned char* room = bytes.data();
  cl_int status = 1;
  ServedRun run;
  Host other;
  Host host;
  cl_device_id device = client_device();
  cl_context context = host.context;
  cl_command_queue queue = host.queue;
  cl_mem buffer = host.zeros(1024);
  cl_mem part = host.make(client().clCreateSubBuffer, buffer, 0U, region, list({0, 256}));
  cl_mem hidden = new_buffer(context, CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
  cl_event foreign_event = other.user_event();
};

TEST_F(BadCalls, OnDevicesContextsAndQueues) {
  cl_platform_id platform = client_platform();
  cl_device_id found = nullptr;
  STINT_GIVES(CL_INVALID_VALUE, clGetPlatformInfo(platform, 1, 8, room, nullptr));
  STINT_GIVES(CL_INVALID_VALUE, clGetDeviceInfo(device, CL_DEVICE_NAME, 1, room, nullptr));
  STINT_GIVES(CL_INVALID_DEVICE,
              clGetDeviceInfo(mistaken_for<cl_device_id>(context), CL_DEVICE_NAME, 99, room, nullptr));
  STINT_GIVES(CL_INVALID_DEVICE_TYPE, clGetDeviceIDs(platform, 0, 1, &found, nullptr));
  STINT_GIVES(CL_INVALID_VALUE, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &found, nullptr));
  STINT_GIVES(CL_DEVICE_NOT_FOUND, clGetDeviceIDs(platform, CL_DEVICE_TYPE_CUSTOM, 1, &found, nullptr));
  STINT_GIVES(CL_INVALID_PROPERTY,
              clCreateContext(list<cl_context_properties>({1, 1, 0}), 1, &device, nullptr, nullptr, &status));
  STINT_GIVES(CL_INVALID_VALUE, clCreateContext(nullptr, 1, &device, nullptr, room, &status));
  STINT_GIVES(CL_INVALID_CONTEXT, clRetainContext(mistaken_for<cl_context>(queue)));
  STINT_GIVES(CL_INVALID_VALUE, clCreateCommandQueue(context, device, 1U << 20U, &status));
  STINT_GIVES(CL_INVALID_DEVICE,
              clCreateCommandQueue(context, mistaken_for<cl_device_id>(buffer), 0, &status));
  STINT_GIVES(CL_INVALID_COMMAND_QUEUE, clFinish(mistaken_for<cl_command_queue>(context)));
}

TEST_F(BadCalls, ThatMakeBuffers) {
  const auto largest = device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  STINT_GIVES(CL_INVALID_BUFFER_SIZE, clCreateBuffer(context, 0, 0, nullptr, &status));
  STINT_GIVES(CL_INVALID_BUFFER_SIZE, clCreateBuffer(context, 0, largest + 1, nullptr, &status));
  STINT_GIVES(CL_INVALID_VALUE,
              clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr, &status));
  STINT_GIVES(CL_INVALID_VALUE,
              clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, room, &status));
  STINT_GIVES(CL_INVALID_HOST_PTR, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, nullptr, &status));
  STINT_GIVES(CL_INVALID_HOST_PTR, clCreateBuffer(context, 0, 4, room, &status));
  STINT_GIVES(CL_INVALID_MEM_OBJECT, clCreateSubBuffer(part, 0, region, list({0, 4}), &status));
  STINT_GIVES(CL_INVALID_VALUE, clCreateSubBuffer(buffer, 0, region, list({0, 4097}), &status));
  STINT_GIVES(CL_INVALID_VALUE, clCreateSubBuffer(hidden, CL_MEM_READ_WRITE, region, list({0, 4}), &status));
  STINT_GIVES(CL_INVALID_BUFFER_SIZE, clCreateSubBuffer(buffer, 0, region, list({0, 0}), &status));
  STINT_GIVES(CL_MISALIGNED_SUB_BUFFER_OFFSET, clCreateSubBuffer(buffer, 0, region, list({1, 4}), &status));
}

TEST_F(BadCalls, ThatReadOrWrite) {
  cl_mem foreign = new_buffer(other.context, 0);
  auto* no_event = mistaken_for<cl_event>(room);
  const auto check = [&](auto transfer, auto transfer_rectangle) {
    expect(CL_INVALID_VALUE, transfer(queue, buffer, 1, 4093, 4, room, 0, nullptr, nullptr), __LINE__);
    expect(CL_INVALID_VALUE, transfer(queue, buffer, 1, SIZE_MAX, 4, room, 0, nullptr, nullptr), __LINE__);
    expect(CL_INVALID_VALUE, transfer(queue, buffer, 1, 0, 4, nullptr, 0, nullptr, nullptr), __LINE__);
    expect(CL_INVALID_MEM_OBJECT, transfer(queue, nullptr, 1, 0, 4, room, 0, nullptr, nullptr), __LINE__);
    expect(CL_INVALID_CONTEXT, transfer(queue, foreign, 1, 0, 4, room, 0, nullptr, nullptr), __LINE__);
    expect(CL_INVALID_OPERATION, transfer(queue, hidden, 1, 0, 4, room, 0, nullptr, nullptr), __LINE__);
    expect(CL_INVALID_EVENT_WAIT_LIST, transfer(queue, buffer, 1, 0, 4, room, 1, nullptr, nullptr), __LINE__);
    expect(CL_INVALID_EVENT_WAIT_LIST, transfer(queue, buffer, 1, 0, 4, room, 1, &no_event, nullptr),
           __LINE__);
    expect(CL_INVALID_CONTEXT, transfer(queue, buffer, 1, 0, 4, room, 1, &foreign_event, nullptr), __LINE__);
    const auto rectangle = [&](std::size_t rows, std::size_t pitch) {
      return transfer_rectangle(queue, buffer, 1, list({0, 0, 0}), list({0, 0, 0}), list({8, rows, 1}), pitch,
                                0, 0, 0, room, 0, nullptr, nullptr);
    };
    expect(CL_INVALID_VALUE, rectangle(0, 0), __LINE__);
    expect(CL_INVALID_VALUE, rectangle(2, 4), __LINE__);
    expect(CL_INVALID_VALUE, rectangle(2, 4096), __LINE__);
  };
  check(client().clEnqueueReadBuffer, client().clEnqueueReadBufferRect);
  check(client().clEnqueueWriteBuffer, client().clEnqueueWriteBufferRect);
}

TEST_F(BadCalls, ThatCopyFillOrMap) {
  STINT_GIVES(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4, 8, 0, nullptr, nullptr));
  STINT_GIVES(CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer(queue, buffer, part, 0, 4, 8, 0, nullptr, nullptr));
  STINT_GIVES(CL_MEM_COPY_OVERLAP,
              clEnqueueCopyBufferRect(queue, buffer, buffer, list({0, 0, 0}), list({4, 1, 0}),
                                      list({8, 2, 1}), 16, 0, 16, 0, 0, nullptr, nullptr));
  STINT_GIVES(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, room, 3, 0, 6, 0, nullptr, nullptr));
  STINT_GIVES(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, room, 4, 2, 8, 0, nullptr, nullptr));
  STINT_GIVES(CL_INVALID_VALUE,
              clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_READ, 0, 0, 0, nullptr, nullptr, &status));
  STINT_GIVES(CL_INVALID_VALUE, clEnqueueMapBuffer(queue, buffer, 1, 7, 0, 4, 0, nullptr, nullptr, &status));
  STINT_GIVES(CL_INVALID_OPERATION,
              clEnqueueMapBuffer(queue, hidden, 1, CL_MAP_READ, 0, 4, 0, nullptr, nullptr, &status));
  STINT_GIVES(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, buffer, room, 0, nullptr, nullptr));
}

TEST_F(BadCalls, OnImagesAndSamplers) {
  const cl_image_format rgba{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_format rgba_floats{CL_RGBA, CL_FLOAT};
  const cl_image_format packed_red{CL_R, CL_UNORM_SHORT_565};
  const cl_image_desc flat{CL_MEM_OBJECT_IMAGE2D, 8, 8};
  const cl_image_desc of_no_type{1, 8, 8};
  const cl_image_desc too_wide{CL_MEM_OBJECT_IMAGE2D, std::size_t{1} << 40U, 8};
  cl_mem image = host.make(client().clCreateImage, context, 0U, &rgba, &flat, nullptr);
  cl_mem floats = host.make(client().clCreateImage, context, 0U, &rgba_floats, &flat, nullptr);
  STINT_GIVES(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
              clCreateImage(context, 0, nullptr, &flat, nullptr, &status));
  STINT_GIVES(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
              clCreateImage(context, 0, &packed_red, &flat, nullptr, &status));
  STINT_GIVES(CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage(context, 0, &rgba, &of_no_type, nullptr, &status));
  STINT_GIVES(CL_INVALID_IMAGE_SIZE, clCreateImage(context, 0, &rgba, &too_wide, nullptr, &status));
  STINT_GIVES(CL_INVALID_VALUE, clEnqueueReadImage(queue, image, 1, list({1, 0, 0}), list({8, 8, 1}), 0, 0,
                                                   room, 0, nullptr, nullptr));
  STINT_GIVES(CL_INVALID_MEM_OBJECT, clEnqueueReadImage(queue, buffer, 1, list({0, 0, 0}), list({1, 1, 1}), 0,
                                                        0, room, 0, nullptr, nullptr));
  STINT_GIVES(CL_IMAGE_FORMAT_MISMATCH,
              clEnqueueCopyImage(queue, image, floats, list({0, 0, 0}), list({0, 0, 0}), list({1, 1, 1}), 0,
                                 nullptr, nullptr));
  STINT_GIVES(CL_MEM_COPY_OVERLAP, clEnqueueCopyImage(queue, image, image, list({0, 0, 0}), list({1, 1, 0}),
                                                      list({2, 2, 1}), 0, nullptr, nullptr));
  STINT_GIVES(CL_INVALID_VALUE, clCreateSampler(context, 0, 1, CL_FILTER_NEAREST, &status));
}

TEST_F(BadCalls, OnProgramsAndKernels) {
  cl_program program = host.build(add_source);
  cl_kernel add = host.kernel(program, "add");
  cl_program unbuilt = host.program("kernel void broken(");
  const unsigned char* no_binary = room;
  STINT_GIVES(CL_INVALID_VALUE, clCreateProgramWithSource(context, 0, nullptr, nullptr, &status));
  STINT_GIVES(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel(unbuilt, "broken", &status));
  STINT_GIVES(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(unbuilt, 0, nullptr, nullptr, nullptr, nullptr));
  STINT_GIVES(CL_INVALID_BUILD_OPTIONS,
              clBuildProgram(unbuilt, 0, nullptr, "-no-such-option", nullptr, nullptr));
  STINT_GIVES(CL_INVALID_OPERATION, clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  STINT_GIVES(CL_INVALID_VALUE, clBuildProgram(unbuilt, 1, nullptr, nullptr, nullptr, nullptr));
  STINT_GIVES(CL_INVALID_BINARY,
              clCreateProgramWithBinary(context, 1, &device, list({64}), &no_binary, nullptr, &status));
  STINT_GIVES(CL_INVALID_OPERATION,
              clLinkProgram(context, 0, nullptr, nullptr, 1, &unbuilt, nullptr, nullptr, &status));
  STINT_GIVES(CL_INVALID_KERNEL_NAME, clCreateKernel(program, "missing", &status));
  STINT_GIVES(CL_INVALID_ARG_INDEX, clSetKernelArg(add, 2, 4, room));
  STINT_GIVES(CL_INVALID_ARG_SIZE, clSetKernelArg(add, 0, 4, room));
  STINT_GIVES(CL_INVALID_ARG_SIZE, clSetKernelArg(add, 1, 8, room));
  STINT_GIVES(CL_INVALID_ARG_VALUE, clSetKernelArg(add, 1, 4, nullptr));
  STINT_GIVES(CL_INVALID_MEM_OBJECT, clSetKernelArg(add, 0, 8, list({12345})));
}

TEST_F(BadCalls, WithADamagedBinary) {
  cl_program program = host.build(add_source);
  std::size_t size = 0;
  must(client().clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::vector<unsigned char> binary(size);
  const unsigned char* start = binary.data();
  must(client().clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, nullptr));
  host.make(client().clCreateProgramWithBinary, context, 1U, &device, &size, &start, nullptr);
  binary.front() ^= 1U;
  STINT_GIVES(CL_INVALID_BINARY,
              clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, &status));
}

TEST_F(BadCalls, ThatLaunch) {
  cl_kernel add = host.kernel(host.build(add_source), "add");
  const auto launch = [&](cl_uint dimensions, const size_t* offset, const size_t* global,
                          const size_t* local) {
    return client().clEnqueueNDRangeKernel(queue, add, dimensions, offset, global, local, 0, nullptr,
                                           nullptr);
  };
  expect(CL_INVALID_KERNEL_ARGS, launch(1, nullptr, list({8}), nullptr), __LINE__);
  set_argument(add, 0, buffer);
  set_argument(add, 1, cl_uint{1});
  const auto most = device_info<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
  expect(CL_INVALID_WORK_DIMENSION, launch(0, nullptr, list({8}), nullptr), __LINE__);
  expect(CL_INVALID_WORK_DIMENSION, launch(4, nullptr, list({1, 1, 1, 1}), nullptr), __LINE__);
  expect(CL_INVALID_WORK_GROUP_SIZE, launch(1, nullptr, list({8}), list({3})), __LINE__);
  expect(CL_INVALID_WORK_GROUP_SIZE, launch(2, nullptr, list({most, 2}), list({most, 2})), __LINE__);
  expect(CL_INVALID_GLOBAL_OFFSET, launch(1, list({SIZE_MAX - 3}), list({8}), nullptr), __LINE__);
}

TEST_F(BadCalls, OnEvents) {
  cl_event gate = host.user_event();
  cl_event failed = host.user_event();
  must(client().clSetUserEventStatus(failed, -1));
  cl_event marker = nullptr;
  must(client().clEnqueueMarkerWithWaitList(queue, 0, nullptr, &marker));
  host.keep(marker);
  STINT_GIVES(CL_INVALID_VALUE, clSetUserEventStatus(gate, CL_RUNNING));
  STINT_GIVES(CL_INVALID_OPERATION, clSetUserEventStatus(failed, CL_COMPLETE));
  STINT_GIVES(CL_INVALID_EVENT, clSetUserEventStatus(marker, CL_COMPLETE));
  STINT_GIVES(CL_INVALID_CONTEXT, clWaitForEvents(2, list<cl_event>({marker, foreign_event})));
  STINT_GIVES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &failed));
  STINT_GIVES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
              clEnqueueReadBuffer(queue, buffer, 1, 0, 4, room, 1, &failed, nullptr));
  STINT_GIVES(CL_PROFILING_INFO_NOT_AVAILABLE,
              clGetEventProfilingInfo(gate, CL_PROFILING_COMMAND_END, 8, room, nullptr));
  STINT_GIVES(CL_INVALID_VALUE, clSetEventCallback(marker, CL_COMPLETE, nullptr, nullptr));
}

// The headers of OpenCL 1.2 give these entries of the table no type.
TEST_F(BadCalls, OfFeaturesThatTheClientLacks) {
  using CreatePipe = cl_mem (*)(cl_context, cl_mem_flags, cl_uint, cl_uint, const std::intptr_t*, cl_int*);
  using CreateWithIl = cl_program (*)(cl_context, const void*, std::size_t, cl_int*);
  using SetPointer = cl_int (*)(cl_kernel, cl_uint, const void*);
  cl_kernel add = host.kernel(host.build(add_source), "add");
  expect(CL_INVALID_OPERATION,
         reinterpret_cast<CreatePipe>(client().clCreatePipe)(context, 0, 4, 4, nullptr, &status), __LINE__);
  expect(CL_INVALID_OPERATION,
         reinterpret_cast<CreateWithIl>(client().clCreateProgramWithIL)(context, room, 4, &status), __LINE__);
  expect(CL_INVALID_OPERATION, reinterpret_cast<SetPointer>(client().clSetKernelArgSVMPointer)(add, 0, room),
         __LINE__);
}

}  // namespace
}  // namespace stint::model_test
