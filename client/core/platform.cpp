#include "client/core/platform.hpp"

#include "client/core/device.hpp"
#include "client/core/hidden_features.hpp"
#include "shared/platform/driver_search.hpp"
#include "shared/platform/host_process.hpp"

namespace stint::client {
namespace {

journal::Visit describe_search() {
  const DriverSearch search = driver_search(program_loader().code);
  return {0, search.loader, search.library_folders, entries_of(search.environment),
          !is_in_a_loader(program_loader().code)};
}

std::optional<journal::Welcome> visit_supervisor(const std::vector<std::string>& hidden_platforms = {}) {
  if (meeting_folder().empty()) return std::nullopt;
  journal::MeetingPlace place(meeting_folder());
  const ProgramLoader& loader = program_loader();
  // Such a process has real drivers beside the client, unless its loader goes on to start the layer.
  if (!loader.has_client_as_driver || environment_variable("OCL_ICD_FILENAMES").empty()) place.note_visited();
  static const auto* const first = new journal::Visit(describe_search());
  journal::Visit visit = *first;
  visit.process = own_process_id();
  visit.platforms = hidden_platforms;
  return place.visit(visit);
}

journal::Catalogue await_catalogue() {
  const auto& answer = welcome();
  if (!answer) return {};
  return journal::MeetingPlace(meeting_folder()).catalogue(answer->drivers).value_or(journal::Catalogue());
}

// Programs also take such a function's presence as a sign of its extension.
void* extension_function(const Platform& platform, std::string_view name) {
  const auto has = [&](std::string_view extension) {
    return platform.has_extension(extension) || platform.answers.has_word(CL_PLATFORM_EXTENSIONS, extension);
  };
  if (name == "clGetKernelSubGroupInfoKHR") return reinterpret_cast<void*>(&clGetKernelSubGroupInfoKHR);
  if (name == "clGetKernelSuggestedLocalWorkSizeKHR" && has("cl_khr_suggested_local_work_size"))
    return reinterpret_cast<void*>(&clGetKernelSuggestedLocalWorkSizeKHR);
  if (name == "clCreateCommandQueueWithPropertiesKHR" && has("cl_khr_create_command_queue"))
    return reinterpret_cast<void*>(&clCreateCommandQueueWithProperties);
  return nullptr;
}

}  // namespace

const Path& meeting_folder() {
  static const Path* const folder = new Path(to_path(environment_variable(meeting_place_variable)));
  return *folder;
}

ProgramLoader& program_loader() {
  static auto* const loader = new ProgramLoader;
  return *loader;
}

const std::optional<journal::Welcome>& welcome() {
  static const auto* const answer = new std::optional(visit_supervisor());
  return *answer;
}

void tell_of_hidden_platforms(const std::vector<std::string>& names) { visit_supervisor(names); }

Answers::Answers(const std::vector<journal::QueryAnswer>& real) {
  for (const auto& answer : real) answers_[answer.query] = answer.bytes;
}

void Answers::give(cl_uint query, const Info& info) const {
  const auto found = answers_.find(query);
  require(found != answers_.end(), CL_INVALID_VALUE);
  info.bytes(found->second.data(), found->second.size());
}

std::string Answers::text(cl_uint query) const {
  const auto found = answers_.find(query);
  return found == answers_.end() ? "" : found->second.substr(0, found->second.find('\0'));
}

bool Answers::has_word(cl_uint query, std::string_view word) const {
  return fmt::format(" {} ", text(query)).find(fmt::format(" {} ", word)) != std::string::npos;
}

Platform::Platform(std::uint32_t index_in_catalogue, const journal::CataloguePlatform& real)
    : ObjectOf(true), index(index_in_catalogue), answers(real.answers) {
  hide_platform_features(answers);
  // A loader takes no driver without these two, and Wine's loader shows neither.
  if (!answers.has_word(CL_PLATFORM_EXTENSIONS, "cl_khr_icd"))
    answers.set_text(CL_PLATFORM_EXTENSIONS, "cl_khr_icd " + answers.text(CL_PLATFORM_EXTENSIONS));
  if (!answers.has(CL_PLATFORM_ICD_SUFFIX_KHR)) answers.set_text(CL_PLATFORM_ICD_SUFFIX_KHR, "STINT");
  for (const auto& device : real.devices) {
    devices_.push_back(std::make_shared<Device>(*this, static_cast<std::uint32_t>(devices_.size()), device));
    Object::hand_out(devices_.back());
  }
}

const std::vector<std::shared_ptr<Platform>>& Platform::all() {
  static const auto* const platforms = [] {
    const auto catalogue = await_catalogue();
    auto* made = new std::vector<std::shared_ptr<Platform>>;
    for (const auto& real : catalogue.platforms) {
      made->push_back(std::make_shared<Platform>(static_cast<std::uint32_t>(made->size()), real));
      Object::hand_out(made->back());
    }
    return made;
  }();
  return *platforms;
}

std::shared_ptr<Platform> Platform::named(cl_platform_id handle) {
  return handle == nullptr && !all().empty() ? all().front() : get<Platform>(handle);
}

std::vector<std::shared_ptr<Device>> Platform::devices_of_type(cl_device_type type) const {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                   CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require((type & known) != 0, CL_INVALID_DEVICE_TYPE);
  std::vector<std::shared_ptr<Device>> found;
  for (const auto& device : devices_) {
    const auto own =
        device->answers.value<cl_device_type>(CL_DEVICE_TYPE) & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT};
    if ((type & (device->index == 0 ? own | CL_DEVICE_TYPE_DEFAULT : own)) != 0) found.push_back(device);
  }
  require(!found.empty(), CL_DEVICE_NOT_FOUND);
  return found;
}

bool Platform::has_extension(std::string_view name) const {
  return std::ranges::any_of(devices_, [&](const auto& device) { return device->has_extension(name); });
}

}  // namespace stint::client

using namespace stint::client;

cl_int CL_API_CALL clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  return status_of([&] {
    require(platforms != nullptr ? num_entries > 0 : num_platforms != nullptr, CL_INVALID_VALUE);
    give_list(handles_of(Platform::all()), num_entries, platforms, num_platforms);
    require(!Platform::all().empty(), CL_PLATFORM_NOT_FOUND_KHR);
  });
}

cl_int CL_API_CALL clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id* platforms,
                                          cl_uint* num_platforms) {
  program_loader().code = STINT_CALLER;
  program_loader().has_client_as_driver = true;
  return clGetPlatformIDs(num_entries, platforms, num_platforms);
}

cl_int CL_API_CALL clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                                     size_t param_value_size, void* param_value,
                                     size_t* param_value_size_ret) {
  return status_of([&] {
    Platform::named(platform)->answers.give(param_name,
                                            {param_value_size, param_value, param_value_size_ret});
  });
}

void* CL_API_CALL clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name == nullptr ? "" : func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(&clIcdGetPlatformIDsKHR);
  // The ocl-icd loader asks for this one here too.
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(&clGetPlatformInfo);
  return nullptr;
}

void* CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* func_name) {
  return result_of(nullptr, [&]() -> void* {
    void* function = extension_function(*get<Platform>(platform), func_name == nullptr ? "" : func_name);
    return function != nullptr ? function : clGetExtensionFunctionAddress(func_name);
  });
}

cl_int CL_API_CALL clUnloadPlatformCompiler(cl_platform_id platform) {
  return status_of([&] { get<Platform>(platform); });
}

cl_int CL_API_CALL clUnloadCompiler() { return CL_SUCCESS; }
