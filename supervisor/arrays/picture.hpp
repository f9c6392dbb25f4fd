#pragma once

#include "shared/base/element_type.hpp"
#include "shared/store/slot.hpp"

namespace stint {

struct Contents;

// A picture has the shape [height, width], with or without a last extent of 1, 3 or 4.
bool is_picture(const Shape& shape);
// One channel goes through a colour map, from its least value to its greatest. The scale is logarithmic if
// the mean lies in the lowest twentieth of that range. Three or four channels are RGB or RGBA. Their bytes,
// and floats up to 1, are used as they are. Other values are scaled to the greatest one. NaN is grey.
void write_png(const Contents& contents, const ByteSink& sink);

}  // namespace stint
