#pragma once

#include "supervisor/job/input/dataset.hpp"

namespace stint {

// Does the work of read_dataset for a PNG picture. Unlike the other readers, it holds the whole picture in
// memory.
Dataset read_png_dataset(const DatasetFile& file, const ByteSink& sink);

}  // namespace stint
