#include "shared/platform/machine/sweeper.hpp"

namespace stint {

std::shared_ptr<void> sweep_at_death(const Path& /*folder*/) { return nullptr; }

}  // namespace stint
