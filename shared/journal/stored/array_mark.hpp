#pragma once

#include "shared/base/units.hpp"

namespace stint::journal {

// While this file exists, clients compare each shared array before each of its uses.
inline Path changing_arrays_mark(const Path& meeting_folder) {
  return meeting_folder / "changing-arrays.txt";
}

}  // namespace stint::journal
