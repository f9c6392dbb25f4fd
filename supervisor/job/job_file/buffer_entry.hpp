#pragma once

#include <optional>

#include "supervisor/job/job_file/inputs.hpp"
#include "supervisor/job/job_file/names.hpp"

// These functions read one [buffers.NAME]. Read the shapes of all buffers first, since contents may use them.
namespace stint {

// The `format` of a buffer or of [tiles], if it has one.
std::optional<FileFormat> read_format(const Entry& entry);

// Works out a buffer's type and shape, and returns its file if it has one.
std::optional<CheckedInput> read_buffer_shape(const Job& job, const Entry& entry, Names& names,
                                              Buffer& buffer);
void read_buffer_contents(const Entry& entry, Names& names, Buffer& buffer);

}  // namespace stint
