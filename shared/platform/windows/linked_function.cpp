#include "shared/platform/linked_function.hpp"

#include "shared/platform/windows/library.hpp"

namespace stint {

void* linked_function(const char* windows_library, const char* name) {
  void* function = nullptr;
  Library(windows_library).find(name, function);
  return function;
}

}  // namespace stint
