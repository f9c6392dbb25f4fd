#pragma once

#include <cstddef>

#include "shared/format/user_state.hpp"
#include "shared/protocol/messages.hpp"

// The user's state folder lists the drivers on which this Stint has passed its check. A failure is not
// stored, because it may have come from a reset, and the next run then tries again. Any thread may call these
// functions.
namespace stint {

CheckedDriver driver_of(const report::Devices& listed, std::size_t number);

bool has_passed_check(const CheckedDriver& driver);
// Returns false where the user's state folder cannot be written. The pass then counts in this process only.
bool remember_pass(const CheckedDriver& driver);
void forget_pass(const CheckedDriver& driver);

}  // namespace stint
