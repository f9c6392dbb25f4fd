#pragma once

namespace stint {

// Returns a function of a library that this executable is linked with, or null where the installed version of
// that library lacks it. Only Windows needs to be told the library.
void* linked_function(const char* windows_library, const char* name);

}  // namespace stint
