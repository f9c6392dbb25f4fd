#include "shared/platform/driver_search.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <memory>
#include <ranges>
#include <system_error>

#include "shared/base/error.hpp"
#include "shared/base/letter_case.hpp"
#include "shared/platform/files.hpp"

namespace stint {
namespace {

constexpr const char* usual_loader_name = "libOpenCL.so.1";

// Each holds a list of paths, with colons between them.
constexpr std::array driver_path_variables{"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH",
                                           "OPENCL_LAYERS",   "OPENCL_LAYER_PATH", "LD_LIBRARY_PATH",
                                           "LD_PRELOAD"};

// A bare name that is not in the current folder is one that the loader or the system searches for.
std::string with_absolute_paths(const std::string& list) {
  std::vector<std::string> entries;
  for (const auto part : std::views::split(list, ':')) {
    const std::string entry(part.begin(), part.end());
    const bool is_path = entry.find('/') != std::string::npos || entry.ends_with(".icd") || is_folder(entry);
    entries.push_back(is_path && path_exists(entry) ? (current_folder() / entry).string() : entry);
  }
  return fmt::format("{}", fmt::join(entries, ":"));
}

bool is_folder_of_system(std::string_view folder) {
  if (folder.starts_with("/usr/")) folder.remove_prefix(4);
  return folder == "/lib" || folder == "/lib64" ||
         (folder.starts_with("/lib/") && folder.ends_with("-linux-gnu"));
}

// These come from LD_LIBRARY_PATH as it was when the process began, and from the paths that are linked into
// the library, into those that have loaded it and into the program.
std::vector<std::string> folders_searched_by(void* library) {
  Dl_serinfo sizes{};
  if (::dlinfo(library, RTLD_DI_SERINFOSIZE, &sizes) != 0) return {};
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
  if (::dlinfo(library, RTLD_DI_SERINFO, room.data()) != 0) return {};
  const Dl_serpath* listed = room.front().dls_serpath;
  // The list ends with the system's folders. They must stay behind the paths that are linked into a driver.
  auto count = sizes.dls_cnt;
  while (count > 0 && is_folder_of_system(listed[count - 1].dls_name)) --count;

  std::vector<std::string> folders;
  for (const Dl_serpath& each : std::span(listed, count)) {
    if (!is_folder(each.dls_name)) continue;
    auto folder = real_path(each.dls_name).string();
    if (std::ranges::find(folders, folder) == folders.end()) folders.push_back(std::move(folder));
  }
  return folders;
}

Path file_of_library(void* library) {
  const link_map* map = nullptr;
  std::array<char, PATH_MAX> folder{};
  if (::dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0 ||
      ::dlinfo(library, RTLD_DI_ORIGIN, folder.data()) != 0)
    return {};
  return real_path(folder.data() / Path(map->l_name).filename());
}

// A wheel's copy of a loader has a checksum in its name, after the usual beginning.
const char* name_of_loader_at(const void* address) {
  Dl_info found{};
  if (address == nullptr || ::dladdr(address, &found) == 0) return nullptr;
  const bool is_loader = in_lower_case(Path(found.dli_fname).filename().string()).starts_with("libopencl");
  return is_loader ? found.dli_fname : nullptr;
}

}  // namespace

Environment driver_environment() {
  std::vector<std::string> entries;
  for (char** next = environ; next != nullptr && *next != nullptr; ++next) entries.emplace_back(*next);
  Environment environment = environment_from(entries);
  for (const char* name : driver_path_variables) {
    if (const auto found = environment.find(name); found != environment.end())
      found->second = with_absolute_paths(found->second);
  }
  return environment;
}

bool is_in_a_loader(const void* address) { return name_of_loader_at(address) != nullptr; }

DriverSearch driver_search(const void* address) {
  DriverSearch search{.environment = driver_environment()};
  const char* name = name_of_loader_at(address);
  const std::unique_ptr<void, int (*)(void*)> loader(
      ::dlopen(name != nullptr ? name : usual_loader_name, RTLD_LAZY | RTLD_LOCAL), ::dlclose);
  if (!loader) return search;
  search.loader = file_of_library(loader.get()).string();
  search.library_folders = folders_searched_by(loader.get());
  return search;
}

// A link with the usual name also leads to a renamed loader, and on a system that has no loader of its own.
Environment environment_to_search(const DriverSearch& search, const Path& private_folder) {
  if (search.loader.empty()) return search.environment;
  // The system would pass over a broken link, and take its own loader.
  if (!is_file(search.loader)) {
    fail(ExitCode::no_device, "Cannot find {}, the program's OpenCL loader.\nPut it back, and try again.",
         search.loader);
  }
  const Path links = private_folder / "loader";
  std::vector folders{links.string()};
  folders.insert(folders.end(), search.library_folders.begin(), search.library_folders.end());
  for (const auto& folder : folders) {
    if (folder.find_first_of(":;") == std::string::npos) continue;
    fail(ExitCode::no_device,
         "Cannot look for the program's OpenCL drivers in {}, because no library path can hold a colon or a "
         "semicolon.\nRename that folder.",
         folder);
  }
  make_folder(links);
  if (::symlink(search.loader.c_str(), (links / usual_loader_name).c_str()) != 0) {
    fail(ExitCode::storage, "Cannot make a link in {}: {}.", links.string(),
         std::generic_category().message(errno));
  }
  Environment environment = search.environment;
  environment["LD_LIBRARY_PATH"] = fmt::format("{}", fmt::join(folders, ":"));
  return environment;
}

}  // namespace stint
