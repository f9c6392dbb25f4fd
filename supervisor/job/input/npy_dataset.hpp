#pragma once

#include "supervisor/job/input/dataset.hpp"

namespace stint {

// Does the work of read_dataset for a .npy file.
Dataset read_npy_dataset(const DatasetFile& file, const ElementSink& sink);

}  // namespace stint
