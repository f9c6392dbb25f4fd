// Every loader on Windows finds the drivers in the registry and in variables, so the system's stands for all.
#include "shared/platform/driver_search.hpp"

#include <cwchar>

#include "shared/platform/windows/handle.hpp"

namespace stint {

Environment driver_environment() {
  std::vector<std::string> entries;
  wchar_t* own = GetEnvironmentStringsW();
  for (const wchar_t* next = own; *next != L'\0'; next += std::wcslen(next) + 1) {
    auto& entry = entries.emplace_back(to_text(Path(next)));
    for (std::size_t i = 0; i < entry.size() && (i == 0 || entry[i] != '='); ++i) {
      if (entry[i] >= 'a' && entry[i] <= 'z') entry[i] = static_cast<char>(entry[i] - 'a' + 'A');
    }
  }
  FreeEnvironmentStringsW(own);
  return environment_from(entries);
}

bool is_in_a_loader(const void* /*address*/) { return true; }

DriverSearch driver_search(const void* /*address*/) { return {"OpenCL.dll", {}, driver_environment()}; }

Environment environment_to_search(const DriverSearch& search, const Path& /*private_folder*/) {
  return search.environment;
}

}  // namespace stint
