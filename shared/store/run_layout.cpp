#include "shared/store/run_layout.hpp"

#include <algorithm>
#include <array>

namespace stint {

bool RunLayout::is_done() const { return is_folder(results()) && !path_exists(pending()); }

bool RunLayout::is_merged() const {
  return path_exists(manifest()) &&
         std::ranges::none_of(std::array{plan(), settings(), checkpoints()}, path_exists);
}

}  // namespace stint
