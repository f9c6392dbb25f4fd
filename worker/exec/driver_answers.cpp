#include "worker/exec/driver_answers.hpp"

#include <algorithm>

#include "worker/opencl/newer_functions.hpp"

namespace stint::exec {
namespace {

using SuggestedLocalSize = cl_int(CL_API_CALL*)(cl_command_queue, cl_kernel, cl_uint, const std::size_t*,
                                                const std::size_t*, std::size_t*);

cl_int call_kernel_query(const journal::AskAboutKernel& question, const cl::Kernel& kernel,
                         const cl::Device& device, void* to, std::size_t* size) {
  using Function = journal::AskAboutKernel::Function;
  if (question.function == Function::info)
    return clGetKernelInfo(kernel(), question.query, question.room, to, size);
  if (question.function == Function::work_group_info)
    return clGetKernelWorkGroupInfo(kernel(), device(), question.query, question.room, to, size);
  const auto ask = newer_function<SubGroupInfo>(device, "clGetKernelSubGroupInfo", "OpenCL 2.1");
  if (ask == nullptr) return CL_INVALID_OPERATION;
  // The driver reads the input as sizes, so it must be aligned.
  std::vector<std::size_t> input(question.input.size() / sizeof(std::size_t) + 1);
  question.input.copy(reinterpret_cast<char*>(input.data()), question.input.size());
  return ask(kernel(), device(), question.query, question.input.size(),
             question.input.empty() ? nullptr : input.data(), question.room, to, size);
}

// Makes a program as the question says. What came before its last step is not known, and is taken to have
// asked for the information.
cl::Program sample_program(const journal::AskForArgumentInfo& question, const cl::Context& context,
                           const cl::Device& device) {
  using Origin = journal::AskForArgumentInfo::Origin;
  using Options = journal::AskForArgumentInfo::Options;
  constexpr const char* asking = "-cl-kernel-arg-info";
  const char* options = question.options == Options::others ? "" : asking;
  if (question.options == Options::null) options = nullptr;

  cl::Program program(context, std::string("kernel void stint_sample(int stint_value) {}"));
  cl_int status = CL_SUCCESS;
  if (question.origin == Origin::link) {
    check_call(clCompileProgram(program(), 1, &device(), asking, 0, nullptr, nullptr, nullptr, nullptr),
               "clCompileProgram");
    cl::Program linked(
        clLinkProgram(context(), 1, &device(), options, 1, &program(), nullptr, nullptr, &status));
    check_call(status, "clLinkProgram");
    return linked;
  }
  if (question.origin == Origin::binary) {
    check_call(clBuildProgram(program(), 1, &device(), asking, nullptr, nullptr), "clBuildProgram");
    const Build loaded = load_binary(context, device, Build{device, program}.binary(), std::nullopt);
    check_call(loaded.status, "clCreateProgramWithBinary");
    program = loaded.handle;
  }
  check_call(clBuildProgram(program(), 1, &device(), options, nullptr, nullptr), "clBuildProgram");
  return program;
}

}  // namespace

journal::DriverAnswer answer_to(const journal::AskAboutQueue& question, ObjectTable& objects) {
  try {
    const cl::CommandQueue queue(objects.context(), objects.device(question.device), question.flags);
    return {.bytes = journal::encode(queue.getInfo<CL_QUEUE_PROPERTIES>())};
  } catch (const cl::Error& error) {
    return {.status = error.err()};
  }
}

journal::DriverAnswer answer_to(const journal::AskAboutKernel& question, ObjectTable& objects) {
  auto& [device, built] = objects.program(question.program);
  if (question.kernel >= built.recipe().kernels.size() || question.room > journal::most_answer_bytes)
    journal::reject("a question does not fit its kernel");
  std::vector<std::uint64_t> place(question.room / sizeof(std::uint64_t) + 1);
  std::size_t size = question.room;
  const cl_int status =
      call_kernel_query(question, built.launcher(question.kernel).main()->handle, objects.device(device),
                        question.wants_bytes ? place.data() : nullptr, &size);
  if (status != CL_SUCCESS) return {.status = status};
  const auto given = question.wants_bytes ? std::min<std::size_t>(size, question.room) : 0;
  return {status, size, std::string(reinterpret_cast<const char*>(place.data()), given)};
}

journal::DriverAnswer answer_to(const journal::AskForArgumentInfo& question, ObjectTable& objects) {
  try {
    const cl::Kernel kernel(sample_program(question, objects.context(), objects.device(question.device)),
                            "stint_sample");
    (void)kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(0);
  } catch (const cl::Error& error) {
    // After any other failure, the program gets the information that Stint has.
    if (error.err() == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return {.status = error.err()};
  }
  return {};
}

journal::DriverAnswer suggested_local_size(KernelLaunch& launch, ObjectTable& objects) {
  const auto& command = launch.command();
  const cl::Device& device = objects.device(launch.device());
  const auto ask =
      newer_function<SuggestedLocalSize>(device, "clGetKernelSuggestedLocalWorkSize", "OpenCL 3.1");
  if (ask == nullptr) return {.status = CL_INVALID_OPERATION};
  const auto& kernel = launch.kernel_as_asked();
  std::array<std::size_t, 3> local{};
  try {
    launch.set_arguments(*kernel);
    check_call(ask(cl::CommandQueue(objects.context(), device)(), kernel->handle(), command.dimensions,
                   to_sizes(command.offset).data(), to_sizes(command.global).data(), local.data()),
               "clGetKernelSuggestedLocalWorkSize");
  } catch (const cl::Error& error) {
    return {.status = error.err()};
  }
  return {.bytes = journal::encode(local)};
}

}  // namespace stint::exec
