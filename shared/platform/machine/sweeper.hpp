#pragma once

#include <memory>

#include "shared/base/units.hpp"

namespace stint {

// Has the folder removed if this process ends, however that comes about, while the result lives. It does
// nothing where that cannot be arranged, as on Windows.
std::shared_ptr<void> sweep_at_death(const Path& folder);

}  // namespace stint
