// The queries about a kernel. The build's result answers the common ones, and the driver is asked the rest.
#include <algorithm>
#include <limits>

#include "client/objects/kernel.hpp"
#include "client/objects/memory.hpp"

namespace stint::client {
namespace {

using KernelFunction = journal::AskAboutKernel::Function;

// A kernel for one device needs no handle of it.
std::uint32_t device_of_query(const Kernel& kernel, cl_device_id device) {
  const auto& devices = kernel.program->devices;
  require(device != nullptr || devices.size() == 1, CL_INVALID_DEVICE);
  return devices[device == nullptr ? 0 : kernel.program->index_of(device)];
}

void pass_on_query(const Kernel::OnDevice& kernel, KernelFunction function, cl_uint query, const Info& info,
                   std::string_view input = {}) {
  const auto room =
      static_cast<std::uint32_t>(std::min<std::size_t>(info.capacity, journal::most_answer_bytes));
  const auto answer = kernel.built->context->questions.ask(journal::AskAboutKernel{
      kernel.built->id, kernel.index, function, query, std::string(input), room, info.to != nullptr});
  if (info.to != nullptr) answer.bytes.copy(static_cast<char*>(info.to), room);
  if (info.size_out != nullptr) *info.size_out = answer.size;
}

// A driver without sub-groups may have no such function at all.
bool has_sub_groups(const Device& device) {
  return device.answers.value<cl_uint>(CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0 ||
         device.has_extension("cl_khr_subgroups") || device.has_extension("cl_intel_subgroups");
}

// A suggestion depends on no buffer and no value. Without them, one answer serves many launches.
std::vector<journal::Argument> blank_arguments(const Kernel& kernel) {
  using Kind = journal::Argument::Kind;
  auto arguments = kernel.arguments;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    auto& argument = arguments[i];
    require(argument.kind != Kind::unset, CL_INVALID_KERNEL_ARGS);
    std::ranges::fill(argument.value, 0);
    if (argument.kind == Kind::local || argument.number == 0) continue;
    const auto object = kernel.argument_objects[i].lock();
    require(object != nullptr, CL_INVALID_KERNEL_ARGS);
    const auto* memory = dynamic_cast<const Memory*>(object.get());
    if (memory != nullptr && !memory->image) argument.number = 0;
  }
  return arguments;
}

}  // namespace
}  // namespace stint::client

using namespace stint::client;

cl_int CL_API_CALL clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                                   void* param_value, size_t* param_value_size_ret) {
  return status_for<Kernel>(kernel, [&](Kernel& self) {
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_KERNEL_FUNCTION_NAME: return info.text(self.description().name);
      case CL_KERNEL_NUM_ARGS: return info.value<cl_uint>(static_cast<cl_uint>(self.arguments.size()));
      case CL_KERNEL_REFERENCE_COUNT: return info.value<cl_uint>(self.references());
      case CL_KERNEL_CONTEXT: return info.value<cl_context>(self.program->context->handle());
      case CL_KERNEL_PROGRAM: return info.value<cl_program>(self.program->handle());
      case CL_KERNEL_ATTRIBUTES: return info.text(self.description().attributes);
      default: return pass_on_query(self.first(), KernelFunction::info, param_name, info);
    }
  });
}

cl_int CL_API_CALL clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                            cl_kernel_work_group_info param_name, size_t param_value_size,
                                            void* param_value, size_t* param_value_size_ret) {
  return status_for<Kernel>(kernel, [&](Kernel& self) {
    const auto& target = self.on(device_of_query(self, device));
    const auto& description = target.description();
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_KERNEL_WORK_GROUP_SIZE: return info.value<size_t>(description.most_group_items);
      case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return info.list(
            std::vector<size_t>(description.required_local.begin(), description.required_local.end()));
      case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return info.value<size_t>(description.preferred_multiple);
      case CL_KERNEL_PRIVATE_MEM_SIZE: return info.value<cl_ulong>(description.private_bytes);
      case CL_KERNEL_LOCAL_MEM_SIZE: {
        cl_ulong bytes = description.local_bytes;
        for (const auto& argument : self.arguments)
          bytes += argument.kind == stint::journal::Argument::Kind::local ? argument.number : 0;
        return info.value<cl_ulong>(bytes);
      }
      default: return pass_on_query(target, KernelFunction::work_group_info, param_name, info);
    }
  });
}

cl_int CL_API_CALL clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                                           cl_kernel_sub_group_info param_name, size_t input_value_size,
                                           const void* input_value, size_t param_value_size,
                                           void* param_value, size_t* param_value_size_ret) {
  return status_for<Kernel>(kernel, [&](Kernel& self) {
    const auto index = device_of_query(self, device);
    require(has_sub_groups(*self.program->context->devices[index]), CL_INVALID_OPERATION);
    // An input is a few sizes.
    const std::size_t input_bytes = input_value == nullptr ? 0 : input_value_size;
    require(input_bytes <= stint::kib, CL_INVALID_VALUE);
    pass_on_query(self.on(index), KernelFunction::sub_group_info, param_name,
                  {param_value_size, param_value, param_value_size_ret},
                  {static_cast<const char*>(input_value), input_bytes});
  });
}

cl_int CL_API_CALL clGetKernelSubGroupInfoKHR(cl_kernel in_kernel, cl_device_id in_device,
                                              cl_kernel_sub_group_info param_name, size_t input_value_size,
                                              const void* input_value, size_t param_value_size,
                                              void* param_value, size_t* param_value_size_ret) {
  return clGetKernelSubGroupInfo(in_kernel, in_device, param_name, input_value_size, input_value,
                                 param_value_size, param_value, param_value_size_ret);
}

cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue command_queue, cl_kernel kernel,
                                                        cl_uint work_dim, const size_t* global_work_offset,
                                                        const size_t* global_work_size,
                                                        size_t* suggested_local_work_size) {
  return status_for<Queue>(command_queue, [&](Queue& queue) {
    const auto self = get<Kernel>(kernel);
    require(self->program->context == queue.context, CL_INVALID_CONTEXT);
    const auto& target = self->on(queue.device_index);
    require(work_dim >= 1 && work_dim <= 3, CL_INVALID_WORK_DIMENSION);
    require(global_work_size != nullptr, CL_INVALID_GLOBAL_WORK_SIZE);
    require(suggested_local_work_size != nullptr, CL_INVALID_VALUE);
    stint::journal::Launch launch{.program = target.built->id,
                                  .kernel = target.index,
                                  .dimensions = static_cast<std::uint8_t>(work_dim),
                                  .arguments = blank_arguments(*self)};
    auto most_extent = std::numeric_limits<std::uint64_t>::max();
    for (cl_uint d = 0; d < work_dim; ++d) {
      launch.global[d] = global_work_size[d];
      launch.offset[d] = global_work_offset == nullptr ? 0 : global_work_offset[d];
      require(launch.global[d] > 0 && launch.global[d] <= most_extent, CL_INVALID_GLOBAL_WORK_SIZE);
      require(launch.offset[d] <= ~launch.global[d], CL_INVALID_GLOBAL_OFFSET);
      most_extent /= launch.global[d];
    }
    const auto answer = queue.context->questions.ask(stint::journal::AskForLocalSize{std::move(launch)});
    answer.bytes.copy(reinterpret_cast<char*>(suggested_local_work_size), work_dim * sizeof(size_t));
  });
}

cl_int CL_API_CALL clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                                      size_t param_value_size, void* param_value,
                                      size_t* param_value_size_ret) {
  return status_for<Kernel>(kernel, [&](Kernel& self) {
    using Question = stint::journal::AskForArgumentInfo;
    require(arg_indx < self.arguments.size(), CL_INVALID_ARG_INDEX);
    const auto& parameter = self.description().parameters[arg_indx];
    require(parameter.address_qualifier != 0, CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    // Only one way to make a program is promised this information. Drivers differ in the others.
    const auto& making = self.first().making;
    if (making.origin != Question::Origin::source || making.options != Question::Options::with_argument_info)
      self.program->context->questions.ask(making);
    const Info info{param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
      case CL_KERNEL_ARG_ADDRESS_QUALIFIER: return info.value<cl_uint>(parameter.address_qualifier);
      case CL_KERNEL_ARG_ACCESS_QUALIFIER: return info.value<cl_uint>(parameter.access_qualifier);
      case CL_KERNEL_ARG_TYPE_NAME: return info.text(parameter.type_name);
      case CL_KERNEL_ARG_TYPE_QUALIFIER: return info.value<cl_bitfield>(parameter.type_qualifier);
      case CL_KERNEL_ARG_NAME: return info.text(parameter.name);
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}
