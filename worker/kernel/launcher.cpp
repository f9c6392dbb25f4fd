#include "worker/kernel/launcher.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "worker/kernel/box_code.hpp"
#include "worker/kernel/grouping.hpp"

namespace stint {

bool Launcher::needs_code(const Range& range, const Extents& offset, const Box& box) const {
  for (std::size_t d = 0; d < 3; ++d) {
    if (offset[d] + range.global[d] > 2 * box_mark) return true;  // NVIDIA's ids are wrong from 2^31 on.
  }
  const bool looks_like_code = module_.main().has_prelude && offset[2] + range.global[2] > box_mark;
  return looks_like_code || (module_.traits().asks_position && box.size != range.global);
}

const std::shared_ptr<Kernel>& Launcher::original(const std::function<void()>& before_build) {
  if (!original_) original_ = std::make_shared<Kernel>(module_.without_prelude(before_build), name_);
  return original_;
}

std::shared_ptr<Kernel> Launcher::with_prelude(const std::string& definitions, const Request& request) {
  if (const auto found = with_prelude_.find(definitions); found != with_prelude_.end()) return found->second;
  const Build& build = module_.with_prelude(definitions, request.before_build);
  constexpr std::size_t most_kernels = 16;
  if (with_prelude_.size() == most_kernels) with_prelude_.clear();
  return with_prelude_[definitions] =
             &build == &module_.main() ? main_ : std::make_shared<Kernel>(build, name_);
}

std::vector<LaunchPiece> Launcher::pieces(const Request& request, const DeviceInfo& device) {
  // The code of a box with uneven groups counts items.
  const Range range = request.uneven_global ? Range{request.part.range.dimensions, *request.uneven_global}
                                            : request.part.range;
  const Extents& offset = request.offset;
  const bool hides_groups =
      request.shown_group && !request.part.range.has_local && module_.traits().asks_group;
  std::vector<LaunchPiece> pieces;
  for (auto [box, local] : boxes_of(request.part, device, main_->most_group_items, request.is_brief)) {
    for (std::size_t d = 0; d < 3; ++d) box.size[d] = std::min(box.size[d], range.global[d] - box.offset[d]);
    const Box plain{{offset[0] + box.offset[0], offset[1] + box.offset[1], offset[2] + box.offset[2]},
                    box.size};
    const bool may_be_plain = !needs_code(range, offset, box);
    if (may_be_plain && !hides_groups) {
      pieces.push_back({main_, range.dimensions, plain, local});
      continue;
    }
    const auto shown = hides_groups ? fmt::format("#define STINT_SHOWN_GROUP {{{}}}\n",
                                                  fmt::join(*request.shown_group, ", "))
                                    : "";
    // Reading a code costs a light kernel about a tenth of its time, so a whole launch gets a build without
    // one.
    if (may_be_plain && request.compiles_layout && box.size == range.global) {
      pieces.push_back(
          {with_prelude("#define STINT_NEVER_CUT\n" + shown, request), range.dimensions, plain, local});
      continue;
    }
    const auto code = box_code(range, offset, box, request.compiles_layout);
    if (!code) throw CannotCut("its range and offset are too large");
    pieces.push_back({with_prelude(code->definitions + shown, request), 3, {code->offsets, box.size}, local});
  }
  return pieces;
}

}  // namespace stint
