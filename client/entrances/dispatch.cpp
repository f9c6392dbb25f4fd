#include "client/entrances/dispatch.hpp"

#include <tuple>

#include "client/core/platform.hpp"
#include "client/entrances/functions.hpp"
#include "client/objects/kernel.hpp"
#include "client/objects/memory.hpp"
#include "client/objects/sampler.hpp"
#include "shared/journal/meeting_place.hpp"

namespace stint::client {
namespace {

template <typename T>
void count_references(auto& retain, auto& release) {
  retain = [](typename T::Handle handle) { return status_of([&] { Object::retain(get<T>(handle)); }); };
  // A child's clean-up at exit releases what it inherited. That succeeds, and does nothing.
  release = [](typename T::Handle handle) {
    return status_of([&] {
      const auto object = find<T>(handle);
      require(object ? object->release() : Object::is_inherited(handle), T::invalid);
      if constexpr (std::is_same_v<T, Queue>) {
        if (object && object->references() == 0) status_of([&] { object->let_go(); });
      }
    });
  };
}

// Makes an entry fail. Unless T is void, a first handle that is no T gets that type's error instead.
template <typename T, cl_int code, typename Result, typename First, typename... Rest>
void refuse_one(Result(CL_API_CALL*& entry)(First, Rest...)) {
  entry = []([[maybe_unused]] First first, Rest... rest) -> Result {
    cl_int status = code;
    if constexpr (!std::is_void_v<T>) status = find<T>(first) ? code : T::invalid;
    if constexpr (std::is_pointer_v<Result>) {
      if (cl_int* status_out = std::get<sizeof...(Rest) - 1>(std::tie(rest...))) *status_out = status;
      return nullptr;
    } else {
      (static_cast<void>(rest), ...);
      return status;
    }
  };
}

template <typename T, cl_int code = CL_INVALID_OPERATION>
void refuse_all(auto&... entries) {
  (refuse_one<T, code>(entries), ...);
}

void note_hidden_call(journal::HiddenFeature feature) {
  try {
    journal::MeetingPlace(meeting_folder()).note_use_of(feature);
  } catch (const std::exception&) {
    return;  // This process has outlived its run.
  }
}

// Has the supervisor tell the user why a call fails. The entry goes on failing as it did.
template <journal::HiddenFeature feature, auto member, typename Result, typename... Parameters>
void explain_entry(Result(CL_API_CALL*& entry)(Parameters...)) {
  static const auto refusal = entry;
  entry = [](Parameters... arguments) -> Result {
    note_hidden_call(feature);
    return refusal(arguments...);
  };
}

template <journal::HiddenFeature feature, auto... members>
void explain(cl_icd_dispatch& table) {
  (explain_entry<feature, members>(table.*members), ...);
}

// A program's use of each feature begins with one of these calls.
void explain_hidden_features(cl_icd_dispatch& table) {
  using enum journal::HiddenFeature;
  using Table = cl_icd_dispatch;
  explain<spir_v, &Table::clCreateProgramWithIL>(table);
  explain<shared_virtual_memory, &Table::clSVMAlloc, &Table::clSetKernelArgSVMPointer>(table);
  explain<pipes, &Table::clCreatePipe>(table);
  explain<other_kernels, &Table::clCreateProgramWithBuiltInKernels, &Table::clEnqueueNativeKernel>(table);
  explain<sub_devices, &Table::clCreateSubDevices>(table);
  explain<graphics, &Table::clCreateFromGLBuffer, &Table::clCreateFromGLRenderbuffer,
          &Table::clCreateFromGLTexture, &Table::clCreateFromGLTexture2D, &Table::clCreateFromGLTexture3D>(
      table);
}

cl_icd_dispatch make_dispatch_table() {
  cl_icd_dispatch table{};
#define STINT_ENTER(name, count) table.name = name;
  STINT_CORE_FUNCTIONS(STINT_ENTER)
#undef STINT_ENTER
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfoKHR;
  count_references<Context>(table.clRetainContext, table.clReleaseContext);
  count_references<Queue>(table.clRetainCommandQueue, table.clReleaseCommandQueue);
  count_references<Memory>(table.clRetainMemObject, table.clReleaseMemObject);
  count_references<Sampler>(table.clRetainSampler, table.clReleaseSampler);
  count_references<Program>(table.clRetainProgram, table.clReleaseProgram);
  count_references<Kernel>(table.clRetainKernel, table.clReleaseKernel);
  count_references<Event>(table.clRetainEvent, table.clReleaseEvent);

  // These features are optional in OpenCL 3.0, which names the error for a device that lacks them.
  refuse_all<Device>(table.clGetDeviceAndHostTimer, table.clGetHostTimer);
  refuse_all<Device, CL_INVALID_VALUE>(table.clCreateSubDevices);
  refuse_all<Context>(table.clSetDefaultDeviceCommandQueue, table.clCreatePipe, table.clCreateProgramWithIL);
  refuse_all<Context, CL_INVALID_VALUE>(table.clCreateProgramWithBuiltInKernels);
  refuse_all<Queue>(table.clSetCommandQueueProperty, table.clEnqueueSVMFree, table.clEnqueueSVMMemcpy,
                    table.clEnqueueSVMMemFill, table.clEnqueueSVMMap, table.clEnqueueSVMUnmap,
                    table.clEnqueueSVMMigrateMem, table.clEnqueueNativeKernel);
  refuse_all<Program>(table.clSetProgramReleaseCallback, table.clSetProgramSpecializationConstant);
  refuse_all<Kernel>(table.clSetKernelArgSVMPointer, table.clSetKernelExecInfo);
  refuse_all<void, CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);
  table.clSVMAlloc = [](cl_context, cl_svm_mem_flags, size_t, cl_uint) -> void* { return nullptr; };
  table.clSVMFree = [](cl_context, void*) {};

  // Loaders call through the table without looking, so an extension that is not claimed still needs an entry.
  refuse_all<void>(table.clCreateFromGLBuffer, table.clCreateFromGLRenderbuffer, table.clCreateFromGLTexture,
                   table.clCreateFromGLTexture2D, table.clCreateFromGLTexture3D,
                   table.clEnqueueAcquireGLObjects, table.clEnqueueReleaseGLObjects, table.clGetGLObjectInfo,
                   table.clGetGLTextureInfo, table.clGetGLContextInfoKHR, table.clCreateSubDevicesEXT,
                   table.clRetainDeviceEXT, table.clReleaseDeviceEXT, table.clCreateEventFromGLsyncKHR,
                   table.clCreateFromEGLImageKHR, table.clEnqueueAcquireEGLObjectsKHR,
                   table.clEnqueueReleaseEGLObjectsKHR, table.clCreateEventFromEGLSyncKHR);
  explain_hidden_features(table);
  return table;
}

}  // namespace

const WholeTable& whole_table() {
  static const WholeTable table = [] {
    WholeTable whole;
    whole.declared() = make_dispatch_table();
    whole.set_last(clGetKernelSuggestedLocalWorkSizeKHR);
    return whole;
  }();
  return table;
}

const cl_icd_dispatch& dispatch_table() { return whole_table().declared(); }

}  // namespace stint::client
