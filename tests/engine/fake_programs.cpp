// The fake GPU's programs and kernels. In place of a compiler, it looks for "kernel void NAME(" in the
// source.
#include <algorithm>
#include <sstream>
#include <string_view>

#include "tests/engine/fake_objects.hpp"

namespace stint::engine_test {
namespace {

constexpr std::string_view declaration = "kernel void ";
constexpr std::string_view binary_mark = "fake binary\n";

bool is_own_kernel(std::string_view name) { return name.starts_with("stint_"); }

// Leaves out Stint's own kernels.
std::vector<std::string> declared_kernels(const std::string& source) {
  std::vector<std::string> names;
  for (auto at = source.find(declaration); at != std::string::npos; at = source.find(declaration, at)) {
    at += declaration.size();
    auto name = source.substr(at, source.find('(', at) - at);
    if (!is_own_kernel(name)) names.push_back(std::move(name));
  }
  return names;
}

// Each parameter is a value of four bytes or a global pointer, with its star against the type.
std::vector<_cl_kernel::Parameter> declared_parameters(const std::string& source, const std::string& kernel) {
  const auto at = source.find(std::string(declaration) + kernel + '(');
  if (is_own_kernel(kernel) || at == std::string::npos) return {};
  const auto first = source.find('(', at) + 1;
  std::istringstream list(source.substr(first, source.find(')', first) - first));
  std::vector<_cl_kernel::Parameter> parameters;
  for (std::string text; std::getline(list, text, ',');) {
    auto& parameter = parameters.emplace_back();
    std::istringstream words(text);
    for (std::string word; words >> word;) {
      parameter.is_const |= word == "const";
      parameter.type = std::exchange(parameter.name, word);
    }
  }
  return parameters;
}

bool knows_options(const char* options) {
  std::istringstream words(options == nullptr ? "" : options);
  for (std::string word; words >> word;) {
    const bool is_known = word.starts_with("-cl-") || word.starts_with("-D") || word.starts_with("-I") ||
                          word.starts_with("-W") || word == "-w";
    if (word.starts_with('-') && !is_known) return false;
  }
  return true;
}

cl_program new_program(cl_context context, std::string source) {
  return gpu_of(context).objects().add<_cl_program>(_cl_program{&gpu_of(context), std::move(source)});
}

}  // namespace

// The parameters have plainer names here than in cl.h.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** parts,
                                     const size_t* lengths, cl_int* status) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i)
    source.append(parts[i], lengths == nullptr || lengths[i] == 0 ? std::strlen(parts[i]) : lengths[i]);
  return made(new_program(context, std::move(source)), status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint, const cl_device_id*, const size_t* lengths,
                                     const unsigned char** binaries, cl_int*, cl_int* status) {
  const std::string_view binary(reinterpret_cast<const char*>(*binaries), *lengths);
  if (!binary.starts_with(binary_mark)) return made(cl_program{}, status, CL_INVALID_BINARY);
  return made(new_program(context, std::string(binary.substr(binary_mark.size()))), status);
}

cl_int clBuildProgram(cl_program program, cl_uint, const cl_device_id*, const char* options,
                      void (*)(cl_program, void*), void*) {
  if (!knows_options(options)) return CL_INVALID_BUILD_OPTIONS;
  for (const auto& name : declared_kernels(program->source)) {
    if (!program->gpu->kernels.contains(name)) program->log += "error: no function stands for " + name + '\n';
  }
  return program->log.empty() ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

cl_int clCompileProgram(cl_program program, cl_uint, const cl_device_id*, const char* options, cl_uint,
                        const cl_program*, const char**, void (*)(cl_program, void*), void*) {
  const cl_int status = clBuildProgram(program, 0, nullptr, options, nullptr, nullptr);
  return status == CL_BUILD_PROGRAM_FAILURE ? CL_COMPILE_PROGRAM_FAILURE : status;
}

cl_program clLinkProgram(cl_context, cl_uint, const cl_device_id*, const char*, cl_uint, const cl_program*,
                         void (*)(cl_program, void*), void*, cl_int* status) {
  return made(cl_program{}, status, CL_LINKER_NOT_AVAILABLE);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id, cl_program_build_info query, size_t room,
                             void* to, size_t* size) {
  const Answer answer{room, to, size};
  switch (query) {
    case CL_PROGRAM_BUILD_LOG: return answer.text(program->log);
    case CL_PROGRAM_BINARY_TYPE:
      return answer.value(cl_program_binary_type{CL_PROGRAM_BINARY_TYPE_EXECUTABLE});
    default: return CL_INVALID_VALUE;
  }
}

cl_int clGetProgramInfo(cl_program program, cl_program_info query, size_t room, void* to, size_t* size) {
  const Answer answer{room, to, size};
  const auto binary = std::string(binary_mark) + program->source;
  std::string names;
  switch (query) {
    case CL_PROGRAM_DEVICES: return answer.value(handle_of<cl_device_id>(program->gpu));
    case CL_PROGRAM_NUM_KERNELS: return answer.value(declared_kernels(program->source).size());
    case CL_PROGRAM_KERNEL_NAMES:
      for (const auto& name : declared_kernels(program->source))
        names.append(names.empty() ? "" : ";").append(name);
      return answer.text(names);
    case CL_PROGRAM_BINARY_SIZES: return answer.value(binary.size());
    case CL_PROGRAM_BINARIES:
      if (to != nullptr) binary.copy(*static_cast<char**>(to), binary.size());
      return Answer{room, nullptr, size}.value(to);
    default: return CL_INVALID_VALUE;
  }
}

// A kernel need not be declared in the source, so that the engine's tests can do without one.
cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  const FakeGpu& gpu = *program->gpu;
  if (!gpu.kernels.contains(name)) return made(cl_kernel{}, status, CL_INVALID_KERNEL_NAME);
  return made(gpu.objects().add<_cl_kernel>(
                  _cl_kernel{name, declared_parameters(program->source, name), gpu.kernels.at(name)}),
              status);
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint, cl_kernel* kernels, cl_uint* count) {
  const auto names = declared_kernels(program->source);
  if (count != nullptr) *count = static_cast<cl_uint>(names.size());
  for (std::size_t i = 0; kernels != nullptr && i < names.size(); ++i)
    kernels[i] = clCreateKernel(program, names[i].c_str(), nullptr);
  return CL_SUCCESS;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info query, size_t room, void* to, size_t* size) {
  const Answer answer{room, to, size};
  switch (query) {
    case CL_KERNEL_FUNCTION_NAME: return answer.text(kernel->name);
    case CL_KERNEL_NUM_ARGS: return answer.value(static_cast<cl_uint>(kernel->parameters.size()));
    case CL_KERNEL_ATTRIBUTES: return answer.text("");
    default: return CL_INVALID_VALUE;
  }
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info query, size_t room, void* to,
                          size_t* size) {
  const Answer answer{room, to, size};
  const auto& parameter = kernel->parameters.at(index);
  switch (query) {
    case CL_KERNEL_ARG_NAME: return answer.text(parameter.name);
    case CL_KERNEL_ARG_TYPE_NAME: return answer.text(parameter.type);
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return answer.value<cl_uint>(parameter.type.ends_with('*') ? CL_KERNEL_ARG_ADDRESS_GLOBAL
                                                                 : CL_KERNEL_ARG_ADDRESS_PRIVATE);
    case CL_KERNEL_ARG_ACCESS_QUALIFIER: return answer.value<cl_uint>(CL_KERNEL_ARG_ACCESS_NONE);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return answer.value<cl_bitfield>(parameter.is_const ? CL_KERNEL_ARG_TYPE_CONST
                                                          : CL_KERNEL_ARG_TYPE_NONE);
    default: return CL_INVALID_VALUE;
  }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel, cl_device_id, cl_kernel_work_group_info query, size_t room,
                                void* to, size_t* size) {
  const Answer answer{room, to, size};
  switch (query) {
    case CL_KERNEL_WORK_GROUP_SIZE: return answer.value(size_t{64});
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return answer.value(size_t{8});
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return answer.value(Sizes{});
    case CL_KERNEL_LOCAL_MEM_SIZE:
    case CL_KERNEL_PRIVATE_MEM_SIZE: return answer.value(cl_ulong{0});
    default: return CL_INVALID_VALUE;
  }
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  if (index < kernel->parameters.size() &&
      bytes != (kernel->parameters[index].type.ends_with('*') ? sizeof(cl_mem) : 4))
    return CL_INVALID_ARG_SIZE;
  auto& arguments = kernel->arguments;
  if (arguments.size() <= index) arguments.resize(index + 1);
  arguments[index].assign(bytes, std::byte{});
  if (value != nullptr) std::memcpy(arguments[index].data(), value, bytes);
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                              const cl_event* waits, cl_event* event) {
  queue->gpu.before_enqueue();
  if (queue->gpu.refuses_launches()) return CL_OUT_OF_RESOURCES;
  KernelCall call{kernel->arguments, dimensions};
  std::copy_n(global, dimensions, call.global.begin());
  if (offset != nullptr) std::copy_n(offset, dimensions, call.offset.begin());
  if (local != nullptr) std::copy_n(local, dimensions, call.local.begin());
  if (local == nullptr) call.local = chosen_group(call.global);
  for (std::size_t d = 0; d < 3; ++d) {
    if (call.local.at(d) == 0 || call.global.at(d) % call.local.at(d) != 0) return CL_INVALID_WORK_GROUP_SIZE;
  }
  const auto run = [queue, kernel, call] {
    if (queue->gpu.silence() == FakeGpu::Silence::none && !queue->gpu.drops_kernel()) kernel->function(call);
  };
  queue->add(FakeGpu::Command::launch, run, count, waits, event,
             is_own_kernel(kernel->name) ? 0 : queue->gpu.item_ns * call.items());
  return CL_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace stint::engine_test
