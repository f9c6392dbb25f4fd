#pragma once

#include "worker/exec/object_table.hpp"

namespace stint::exec {

// Tries out which of a program's memory the context's first device works in directly. No query tells that.
journal::DriverAnswer answer_to(const journal::AskSharing& question, ObjectTable& objects);

}  // namespace stint::exec
