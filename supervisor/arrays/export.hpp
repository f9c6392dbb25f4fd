#pragma once

#include "shared/base/units.hpp"
#include "shared/store/slot.hpp"
#include "supervisor/arrays/array_set.hpp"

namespace stint {

// Writes a line for each row, with values that read back exactly.
void write_csv(const Contents& contents, const ByteSink& sink);

// The extension chooses the format. The file appears whole, so a viewer that follows it never reads half.
// While a viewer holds the old one, this returns false if `may_skip`, and waits otherwise.
bool export_file(const Contents& contents, const Path& path, bool may_skip);

}  // namespace stint
