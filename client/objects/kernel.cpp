#include "client/objects/kernel.hpp"

#include <algorithm>

#include "client/objects/memory.hpp"
#include "client/objects/sampler.hpp"

namespace stint::client {
namespace {

using journal::Argument;
using journal::Parameter;

// No device takes nearly so much, and a launch must fit the journal.
constexpr std::size_t most_value_bytes = 64 * kib;

const void* handle_in(std::size_t size, const void* value) {
  const void* handle = nullptr;
  if (value != nullptr && size == sizeof handle) std::memcpy(&handle, value, size);
  return handle;
}

// Where the driver did not say what a parameter is, or gave only a typedef's name, the value has to tell.
Parameter::Kind kind_to_set(const Parameter& parameter, std::size_t size, const void* value) {
  using Kind = Parameter::Kind;
  if (parameter.kind != Kind::unknown) return parameter.kind;
  const bool is_described = parameter.address_qualifier != 0;
  if (find<Sampler>(handle_in(size, value))) return Kind::sampler;
  if (is_described) return Kind::value;
  if (const auto memory = find<Memory>(handle_in(size, value)))
    return memory->image ? Kind::image : Kind::buffer;
  // The worker passes this on as it came, which also serves for a null buffer.
  return value == nullptr ? Kind::local : Kind::value;
}

// Some drivers take a vector of three without its padding, so that size is left to the driver.
bool fits_value(const Parameter& parameter, std::size_t size) {
  if (parameter.bytes == 0) return size > 0 && size <= most_value_bytes;
  return size == parameter.bytes ||
         (parameter.type_name.ends_with('3') && 4 * size == 3 * std::size_t{parameter.bytes});
}

void check_image_argument(const Parameter& parameter, const Memory& image) {
  static constexpr std::array<std::pair<cl_mem_object_type, std::string_view>, 8> types{
      {{CL_MEM_OBJECT_IMAGE1D, "image1d_t"},
       {CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t"},
       {CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t"},
       {CL_MEM_OBJECT_IMAGE2D, "image2d_t"},
       {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_t"},
       {CL_MEM_OBJECT_IMAGE2D, "image2d_depth_t"},
       {CL_MEM_OBJECT_IMAGE2D_ARRAY, "image2d_array_depth_t"},
       {CL_MEM_OBJECT_IMAGE3D, "image3d_t"}}};
  for (const auto& [type, name] : types)
    require(parameter.type_name != name || image.type == type, CL_INVALID_MEM_OBJECT);
  const auto access = parameter.access_qualifier;
  require((access != CL_KERNEL_ARG_ACCESS_READ_ONLY || image.kernel_access() != CL_MEM_WRITE_ONLY) &&
              (access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY || image.kernel_access() != CL_MEM_READ_ONLY),
          CL_INVALID_ARG_VALUE);
}

journal::AskForArgumentInfo making_of(const Program& program, const Program::OnDevice& target) {
  using Origin = journal::AskForArgumentInfo::Origin;
  using Options = journal::AskForArgumentInfo::Options;
  journal::AskForArgumentInfo making{target.device, Origin::source, Options::null};
  if (!program.source) making.origin = target.given ? Origin::binary : Origin::link;
  if (target.has_options) making.options = Options::others;
  if (target.options.find("-cl-kernel-arg-info") != std::string::npos)
    making.options = Options::with_argument_info;
  return making;
}

std::shared_ptr<Kernel> new_kernel(const std::shared_ptr<Program>& program, std::string_view name) {
  const Lock lock(program->mutex);
  return std::make_shared<Kernel>(program, name);
}

}  // namespace

Kernel::Kernel(std::shared_ptr<Program> its_program, std::string_view name)
    : program(std::move(its_program)), on_devices_(program->context->devices.size()) {
  const auto& known = program->kernels();
  require(std::ranges::find(known, name, &journal::KernelDescription::name) != known.end(),
          CL_INVALID_KERNEL_NAME);
  for (const auto& target : program->on_devices) {
    if (!target.is_executable()) continue;
    const auto& kernels = target.built->result.kernels;
    const auto found = std::ranges::find(kernels, name, &journal::KernelDescription::name);
    require(found != kernels.end(), CL_INVALID_KERNEL_DEFINITION);
    on_devices_[target.device] = {target.built, static_cast<std::uint32_t>(found - kernels.begin()),
                                  making_of(*program, target)};
    if (first_ == nullptr) first_ = &on_devices_[target.device];
    require(std::ranges::equal(found->parameters, description().parameters, {}, &Parameter::kind,
                               &Parameter::kind),
            CL_INVALID_KERNEL_DEFINITION);
  }
  arguments.resize(description().parameters.size());
  argument_objects.resize(arguments.size());
  ++program->kernel_count;
}

const Kernel::OnDevice& Kernel::on(std::uint32_t device) const {
  require(on_devices_[device].built != nullptr, CL_INVALID_PROGRAM_EXECUTABLE);
  return on_devices_[device];
}

void Kernel::set_argument(cl_uint index, std::size_t size, const void* value) {
  require(index < arguments.size(), CL_INVALID_ARG_INDEX);
  const auto& parameter = description().parameters[index];
  const auto set = [&](Argument argument, const std::shared_ptr<Object>& object = nullptr) {
    arguments[index] = std::move(argument);
    argument_objects[index] = object;
  };
  switch (const auto kind = kind_to_set(parameter, size, value)) {
    case Parameter::Kind::local:
      require(value == nullptr, CL_INVALID_ARG_VALUE);
      require(size > 0 || parameter.may_be_empty, CL_INVALID_ARG_SIZE);
      return set({Argument::Kind::local, size});
    case Parameter::Kind::buffer:
    case Parameter::Kind::image: {
      require(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
      const bool wants_image = kind == Parameter::Kind::image;
      if (!wants_image && handle_in(size, value) == nullptr) return set({Argument::Kind::memory, 0});
      require(value != nullptr, CL_INVALID_ARG_VALUE);
      const auto memory = find<Memory>(handle_in(size, value));
      require(memory && memory->context == program->context && memory->image.has_value() == wants_image,
              CL_INVALID_MEM_OBJECT);
      if (wants_image) check_image_argument(parameter, *memory);
      return set({Argument::Kind::memory, memory->id}, memory);
    }
    case Parameter::Kind::sampler: {
      require(size == sizeof(cl_sampler), CL_INVALID_ARG_SIZE);
      require(value != nullptr, CL_INVALID_ARG_VALUE);
      const auto sampler = find<Sampler>(handle_in(size, value));
      require(sampler && sampler->context == program->context, CL_INVALID_SAMPLER);
      return set({Argument::Kind::sampler, sampler->settings.sampler}, sampler);
    }
    default:
      require(value != nullptr, CL_INVALID_ARG_VALUE);
      require(fits_value(parameter, size), CL_INVALID_ARG_SIZE);
      return set({Argument::Kind::value, 0, std::string(static_cast<const char*>(value), size)});
  }
}

}  // namespace stint::client

using namespace stint::client;

cl_kernel CL_API_CALL clCreateKernel(cl_program program, const char* kernel_name, cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto owner = get<Program>(program);
    require(kernel_name != nullptr, CL_INVALID_VALUE);
    return hand_out(new_kernel(owner, kernel_name));
  });
}

cl_int CL_API_CALL clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel* kernels,
                                            cl_uint* num_kernels_ret) {
  return status_of([&] {
    const auto owner = get<Program>(program);
    std::vector<std::shared_ptr<Kernel>> made;
    const Lock lock(owner->mutex);
    const auto& descriptions = owner->kernels();
    if (kernels != nullptr) {
      require(num_kernels >= descriptions.size(), CL_INVALID_VALUE);
      for (const auto& description : descriptions)
        made.push_back(std::make_shared<Kernel>(owner, description.name));
      std::ranges::transform(made, kernels, hand_out<Kernel>);
    }
    if (num_kernels_ret != nullptr) *num_kernels_ret = static_cast<cl_uint>(descriptions.size());
  });
}

cl_kernel CL_API_CALL clCloneKernel(cl_kernel source_kernel, cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto original = get<Kernel>(source_kernel);
    const auto clone = new_kernel(original->program, original->description().name);
    clone->arguments = original->arguments;
    clone->argument_objects = original->argument_objects;
    return hand_out(clone);
  });
}

cl_int CL_API_CALL clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size,
                                  const void* arg_value) {
  return status_of([&] { get<Kernel>(kernel)->set_argument(arg_index, arg_size, arg_value); });
}
