#include "shared/platform/linked_function.hpp"

#include <dlfcn.h>

namespace stint {

void* linked_function(const char* /*windows_library*/, const char* name) { return dlsym(RTLD_DEFAULT, name); }

}  // namespace stint
