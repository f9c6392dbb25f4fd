#include "client/objects/program.hpp"

#include <algorithm>

#include "client/core/device.hpp"
#include "client/objects/given_binaries.hpp"
#include "shared/journal/builds/included_files.hpp"
#include "shared/platform/files.hpp"

namespace stint::client {
namespace {

using journal::Recipe;
using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

// The owner is a context or a program. An empty list stands for all of its devices.
std::vector<std::uint32_t> device_indices(const auto& owner, cl_uint count, const cl_device_id* devices) {
  require((count == 0) == (devices == nullptr), CL_INVALID_VALUE);
  std::vector<std::uint32_t> indices(count == 0 ? owner.devices.size() : count);
  for (std::uint32_t i = 0; i < indices.size(); ++i) indices[i] = count == 0 ? i : owner.index_of(devices[i]);
  return indices;
}

Recipe new_recipe(Recipe::Step step, const char* options) {
  return {.step = step, .options = options == nullptr ? "" : options, .folder = to_text(current_folder())};
}

const Device& device_of(const Program& program, const Program::OnDevice& target) {
  return *program.context->devices[target.device];
}

// The worker first sees a binary with a known recipe when it is built or linked.
cl_int take_binary(Program& program, Program::OnDevice& target, std::string_view binary)
    STINT_REQUIRES(program.mutex) {
  target.binary = binary;
  const bool is_container = journal::is_container(binary);
  target.given =
      is_container ? journal::from_container(binary) : recipe_of_binary(device_of(program, target), binary);
  if (target.given) {
    target.type = target.given->binary_type;
    return CL_SUCCESS;
  }
  if (is_container) return CL_INVALID_BINARY;
  target.given = Recipe{.step = Recipe::Step::load_foreign, .binary = target.binary};
  const cl_int status = program.make(target, *target.given);
  target.status = CL_BUILD_NONE;
  return status;
}

cl_int build_from_binary(Program& program, Program::OnDevice& target, const char* options)
    STINT_REQUIRES(program.mutex) {
  if (target.given->step == Recipe::Step::load_foreign) {
    auto recipe = new_recipe(Recipe::Step::build_foreign, options);
    recipe.binary = target.given->binary;
    return program.make(target, recipe);
  }
  cl_int status = program.make(target, *target.given);
  if (status == CL_SUCCESS && target.type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    const auto object = target.built;
    status = program.make(target, new_recipe(Recipe::Step::link, nullptr), {object->id});
  }
  target.options = options == nullptr ? "" : options;
  return status == CL_LINK_PROGRAM_FAILURE ? CL_BUILD_PROGRAM_FAILURE : status;
}

// Null where the program has neither a compiled object nor a library for this device.
std::shared_ptr<BuiltProgram> object_to_link(Program& program, std::uint32_t device) {
  const Lock lock(program.mutex);
  const auto target = std::ranges::find(program.on_devices, device, &Program::OnDevice::device);
  if (target == program.on_devices.end() || (target->type != CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT &&
                                             target->type != CL_PROGRAM_BINARY_TYPE_LIBRARY)) {
    return nullptr;
  }
  if (!target->built) program.make(*target, *target->given);
  return target->built;
}

// What clBuildProgram and clCompileProgram share. Both wait, and call the callback before they return.
void build_on_devices(Program& program, Recipe::Step step, const char* options,
                      const std::vector<journal::Header>& headers, cl_uint count, const cl_device_id* devices,
                      BuildCallback callback, void* user_data) {
  require(callback != nullptr || user_data == nullptr, CL_INVALID_VALUE);
  const auto places = device_indices(program, count, devices);
  const auto from_source = [&] {
    require(program.source.has_value(), CL_INVALID_OPERATION);
    auto recipe = new_recipe(step, options);
    recipe.source = *program.source;
    recipe.headers = headers;
    return recipe;
  };
  Lock lock(program.mutex);
  require(program.kernel_count == 0, CL_INVALID_OPERATION);
  cl_int first_failure = CL_SUCCESS;
  for (const auto place : places) {
    auto& target = program.on_devices[place];
    target.has_options = options != nullptr;
    const cl_int status =
        target.given ? build_from_binary(program, target, options) : program.make(target, from_source());
    if (first_failure == CL_SUCCESS) first_failure = status;
  }
  lock.unlock();
  if (callback != nullptr) callback(program.handle(), user_data);
  require(first_failure == CL_SUCCESS, first_failure);
}

const std::string& binary_of(Program& program, Program::OnDevice& target) {
  if (!target.binary.empty() || !target.built) return target.binary;
  target.binary = program.context->connection.ask(journal::ExportProgram{target.built->id});
  // Where the driver has given no binary, the container itself serves as one.
  if (auto recipe = journal::from_container(target.binary); recipe && !recipe->binary.empty()) {
    target.binary = std::exchange(recipe->binary, {});
    remember_binary(device_of(program, target), target.binary, *recipe);
  }
  return target.binary;
}

// Unlike any other query, this one is given an array of pointers to write through.
void give_binaries(Program& program, const Info& info) STINT_REQUIRES(program.mutex) {
  const auto size = program.on_devices.size() * sizeof(char*);
  if (info.size_out != nullptr) *info.size_out = size;
  if (info.to == nullptr) return;
  require(info.capacity >= size, CL_INVALID_VALUE);
  auto* const* place = static_cast<char* const*>(info.to);
  for (auto& target : program.on_devices) {
    if (char* to = *place++) binary_of(program, target).copy(to, std::string::npos);
  }
}

}  // namespace

Program::Program(std::shared_ptr<Context> its_context, std::optional<std::string> its_source,
                 std::vector<std::uint32_t> its_devices)
    : context(std::move(its_context)), source(std::move(its_source)), devices(std::move(its_devices)) {
  for (const auto device : devices) on_devices.push_back({.device = device});
}

std::uint32_t Program::index_of(cl_device_id device) const {
  const auto found = std::ranges::find(devices, context->index_of(device));
  require(found != devices.end(), CL_INVALID_DEVICE);
  return static_cast<std::uint32_t>(found - devices.begin());
}

const std::vector<journal::KernelDescription>& Program::kernels() const {
  const auto found = std::ranges::find_if(on_devices, &OnDevice::is_executable);
  require(found != on_devices.end(), CL_INVALID_PROGRAM_EXECUTABLE);
  return found->built->result.kernels;
}

cl_int Program::make(OnDevice& target, const Recipe& recipe, const std::vector<ObjectId>& inputs) {
  auto& connection = context->connection;
  auto summed = recipe;
  if (!recipe.is_complete) summed.included_sum = journal::find_included_files(recipe).sum;
  const auto encoded = journal::encode(summed);
  const auto answer = std::make_shared<std::string>();
  Lock turn(connection.turn);
  for (std::size_t at = 0; at < encoded.size(); at += journal::piece_bytes) {
    const auto piece = std::string_view(encoded).substr(at, journal::piece_bytes);
    connection.send(journal::Stage{journal::view_bytes(piece), at > 0});
  }
  const auto id = connection.new_object();
  const auto number = connection.send(journal::BuildProgram{id, target.device, inputs}, {.answer = answer});
  turn.unlock();
  connection.wait_for(number);
  const auto result = journal::from_answer(*answer);

  const bool succeeded = result.status == CL_SUCCESS;
  target.status = succeeded ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  target.type = result.binary_type;
  target.options = recipe.options;
  target.log = result.log;
  target.binary.clear();
  target.built = succeeded ? std::make_shared<BuiltProgram>(context, id, result) : nullptr;
  return result.status;
}

}  // namespace stint::client

using namespace stint::client;

cl_program CL_API_CALL clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings,
                                                 const size_t* lengths, cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto owner = get<Context>(context);
    require(count > 0 && strings != nullptr, CL_INVALID_VALUE);
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
      require(strings[i] != nullptr, CL_INVALID_VALUE);
      // Many programs count the closing zero.
      const auto part = lengths == nullptr || lengths[i] == 0 ? std::string_view(strings[i])
                                                              : std::string_view(strings[i], lengths[i]);
      source += part.substr(0, part.find_last_not_of('\0') + 1);
    }
    return hand_out(std::make_shared<Program>(owner, std::move(source), device_indices(*owner, 0, nullptr)));
  });
}

cl_program CL_API_CALL clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                                 const cl_device_id* device_list, const size_t* lengths,
                                                 const unsigned char** binaries, cl_int* binary_status,
                                                 cl_int* errcode_ret) {
  return result_of(errcode_ret, [&] {
    const auto owner = get<Context>(context);
    require(num_devices > 0 && lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE);
    const auto self =
        std::make_shared<Program>(owner, std::nullopt, device_indices(*owner, num_devices, device_list));
    const Lock lock(self->mutex);
    cl_int first_failure = CL_SUCCESS;
    for (cl_uint i = 0; i < num_devices; ++i) {
      const cl_int status = lengths[i] == 0 || binaries[i] == nullptr
                                ? CL_INVALID_VALUE
                                : take_binary(*self, self->on_devices[i],
                                              {reinterpret_cast<const char*>(binaries[i]), lengths[i]});
      if (binary_status != nullptr) binary_status[i] = status;
      if (first_failure == CL_SUCCESS) first_failure = status;
    }
    require(first_failure == CL_SUCCESS, first_failure);
    return hand_out(self);
  });
}

cl_int CL_API_CALL clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                                  const char* options, BuildCallback pfn_notify, void* user_data) {
  return status_of([&] {
    build_on_devices(*get<Program>(program), Recipe::Step::build, options, {}, num_devices, device_list,
                     pfn_notify, user_data);
  });
}

cl_int CL_API_CALL clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list,
                                    const char* options, cl_uint num_input_headers,
                                    const cl_program* input_headers, const char** header_include_names,
                                    BuildCallback pfn_notify, void* user_data) {
  return status_for<Program>(program, [&](Program& self) {
    require((num_input_headers == 0) == (input_headers == nullptr) &&
                (num_input_headers == 0) == (header_include_names == nullptr),
            CL_INVALID_VALUE);
    require(self.source.has_value(), CL_INVALID_OPERATION);
    std::vector<stint::journal::Header> headers;
    for (cl_uint i = 0; i < num_input_headers; ++i) {
      const auto header = get<Program>(input_headers[i]);
      require(header_include_names[i] != nullptr, CL_INVALID_VALUE);
      require(header->source.has_value(), CL_INVALID_OPERATION);
      headers.push_back({header_include_names[i], *header->source});
    }
    build_on_devices(self, Recipe::Step::compile, options, headers, num_devices, device_list, pfn_notify,
                     user_data);
  });
}

// A link that fails still returns its program, which has the log.
cl_program CL_API_CALL clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id* device_list,
                                     const char* options, cl_uint num_input_programs,
                                     const cl_program* input_programs, BuildCallback pfn_notify,
                                     void* user_data, cl_int* errcode_ret) {
  cl_program linked = nullptr;
  const cl_int outcome = status_of([&] {
    const auto owner = get<Context>(context);
    require(num_input_programs > 0 && input_programs != nullptr &&
                (pfn_notify != nullptr || user_data == nullptr),
            CL_INVALID_VALUE);
    const auto self =
        std::make_shared<Program>(owner, std::nullopt, device_indices(*owner, num_devices, device_list));
    Lock lock(self->mutex);
    bool failed = false;
    for (auto& target : self->on_devices) {
      std::vector<std::shared_ptr<BuiltProgram>> objects;
      for (cl_program handle : std::span(input_programs, num_input_programs)) {
        const auto input = get<Program>(handle);
        require(input->context == owner, CL_INVALID_PROGRAM);
        if (auto object = object_to_link(*input, target.device)) objects.push_back(std::move(object));
      }
      if (objects.empty()) continue;
      target.has_options = options != nullptr;
      require(objects.size() == num_input_programs, CL_INVALID_OPERATION);
      const cl_int status = self->make(target, new_recipe(Recipe::Step::link, options),
                                       stint::list_of(objects, &BuiltProgram::id));
      require(status == CL_SUCCESS || status == CL_LINK_PROGRAM_FAILURE, status);
      failed |= status != CL_SUCCESS;
    }
    require(std::ranges::any_of(self->on_devices,
                                [](const auto& target) { return target.status != CL_BUILD_NONE; }),
            CL_INVALID_OPERATION);
    lock.unlock();
    linked = hand_out(self);
    if (pfn_notify != nullptr) pfn_notify(linked, user_data);
    require(!failed, CL_LINK_PROGRAM_FAILURE);
  });
  if (errcode_ret != nullptr) *errcode_ret = outcome;
  return linked;
}

cl_int CL_API_CALL clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                                    void* param_value, size_t* param_value_size_ret) {
  return status_for<Program>(program, [&](Program& self) {
    const Info info{param_value_size, param_value, param_value_size_ret};
    const Lock lock(self.mutex);
    auto& targets = self.on_devices;
    switch (param_name) {
      case CL_PROGRAM_REFERENCE_COUNT: return info.value<cl_uint>(self.references());
      case CL_PROGRAM_CONTEXT: return info.value<cl_context>(self.context->handle());
      case CL_PROGRAM_NUM_DEVICES: return info.value<cl_uint>(static_cast<cl_uint>(targets.size()));
      case CL_PROGRAM_DEVICES:
        return info.list(stint::list_of(
            targets, [&](auto& target) { return self.context->devices[target.device]->handle(); }));
      case CL_PROGRAM_SOURCE: return info.text(self.source.value_or(""));
      case CL_PROGRAM_IL: return info.bytes(nullptr, 0);
      case CL_PROGRAM_BINARY_SIZES:
        return info.list(
            stint::list_of(targets, [&](auto& target) { return binary_of(self, target).size(); }));
      case CL_PROGRAM_BINARIES: return give_binaries(self, info);
      case CL_PROGRAM_NUM_KERNELS: return info.value<size_t>(self.kernels().size());
      case CL_PROGRAM_KERNEL_NAMES:
        return info.text(fmt::format(
            "{}", fmt::join(stint::list_of(self.kernels(), &stint::KernelDescription::name), ";")));
      case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return info.value<cl_bool>(CL_FALSE);
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}

cl_int CL_API_CALL clGetProgramBuildInfo(cl_program program, cl_device_id device,
                                         cl_program_build_info param_name, size_t param_value_size,
                                         void* param_value, size_t* param_value_size_ret) {
  return status_for<Program>(program, [&](Program& self) {
    const Info info{param_value_size, param_value, param_value_size_ret};
    const Lock lock(self.mutex);
    const auto& target = self.on_devices[self.index_of(device)];
    switch (param_name) {
      case CL_PROGRAM_BUILD_STATUS: return info.value<cl_build_status>(target.status);
      case CL_PROGRAM_BUILD_OPTIONS: return info.text(target.options);
      case CL_PROGRAM_BUILD_LOG: return info.text(target.log);
      case CL_PROGRAM_BINARY_TYPE: return info.value<cl_program_binary_type>(target.type);
      case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return info.value<size_t>(0);
      default: throw CallError{CL_INVALID_VALUE};
    }
  });
}
