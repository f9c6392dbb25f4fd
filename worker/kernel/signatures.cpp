#include "worker/kernel/signatures.hpp"

namespace stint {
namespace {

// No query gives a value's size, but a driver that minds it accepts exactly one. PoCL also accepts three
// quarters of that, for the sake of vectors of three.
std::uint32_t only_accepted_size(const cl::Kernel& kernel, cl_uint index) {
  static constexpr std::array<std::byte, 256> zeros{};
  std::uint32_t accepted = 0;
  for (std::uint32_t size = 1; size <= zeros.size(); ++size) {
    if (clSetKernelArg(kernel(), index, size, zeros.data()) != CL_SUCCESS) continue;
    if (accepted != 0 && 4 * accepted != 3 * size) return 0;
    accepted = size;
  }
  return accepted;
}

Parameter::Kind kind_of_value(const Parameter& parameter) {
  if (parameter.bytes != 0 && parameter.bytes != sizeof(cl_sampler)) return Parameter::Kind::value;
  for (const auto* name : {"long", "ulong", "unsigned long", "double"}) {
    if (parameter.type_name == name) return Parameter::Kind::value;
  }
  return Parameter::Kind::unknown;  // it may be a typedef of sampler_t
}

Parameter read_parameter(const cl::Kernel& kernel, cl_uint index) {
  cl_kernel_arg_address_qualifier space = 0;
  const cl_int status =
      clGetKernelArgInfo(kernel(), index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
  if (status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return {};
  check_call(status, "clGetKernelArgInfo");
  Parameter parameter{.name = kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                      .type_name = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index),
                      .address_qualifier = space,
                      .access_qualifier = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index),
                      .type_qualifier = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index)};
  if (parameter.type_name == "sampler_t") {
    parameter.kind = Parameter::Kind::sampler;
  } else if (parameter.access_qualifier != CL_KERNEL_ARG_ACCESS_NONE && !parameter.type_name.ends_with('*') &&
             (space == CL_KERNEL_ARG_ADDRESS_GLOBAL || parameter.type_name.starts_with("image"))) {
    parameter.kind = Parameter::Kind::image;
  } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    parameter.kind = Parameter::Kind::local;
    parameter.may_be_empty = clSetKernelArg(kernel(), index, 0, nullptr) == CL_SUCCESS;
  } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    parameter.kind = Parameter::Kind::buffer;
  } else {
    parameter.bytes = only_accepted_size(kernel, index);
    parameter.kind = kind_of_value(parameter);
  }
  return parameter;
}

}  // namespace

std::vector<KernelDescription> read_signatures(const Build& build) {
  cl::Program program = build.handle;
  const cl::Device& device = build.device;
  std::vector<cl::Kernel> kernels;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0) program.createKernels(&kernels);
  std::vector<KernelDescription> descriptions;
  for (const auto& kernel : kernels) {
    const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
    const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
    KernelDescription description{
        .name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(),
        .attributes = kernel.getInfo<CL_KERNEL_ATTRIBUTES>(),
        .required_local = {required[0], required[1], required[2]},
        .most_group_items = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device),
        .preferred_multiple = kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(device),
        .local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device),
        .private_bytes = kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device)};
    for (cl_uint i = 0; i < count; ++i) description.parameters.push_back(read_parameter(kernel, i));
    descriptions.push_back(std::move(description));
  }
  return descriptions;
}

bool is_read_only(const Parameter& parameter) {
  // A kernel can write to a `const write_only` image, so the type's qualifier says nothing of its pixels.
  if (parameter.kind == Parameter::Kind::image)
    return parameter.access_qualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY;
  return parameter.address_qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
         (parameter.type_qualifier & CL_KERNEL_ARG_TYPE_CONST) != 0;
}

}  // namespace stint
