#include "shared/platform/machine/shared_region.hpp"

// Windows has no regions, so all that processes share lies in mapped files.
namespace stint {

std::unique_ptr<SharedRegion> SharedRegion::try_make(std::uint64_t /*bytes*/) { return nullptr; }

std::unique_ptr<RegionView> RegionView::try_open(const RegionAddress& /*address*/) { return nullptr; }

RegionView::~RegionView() = default;

bool RegionView::try_populate(std::span<std::byte> /*part*/) { return false; }

}  // namespace stint
