#pragma once

#include "shared/format/stored_fields.hpp"
#include "shared/plan/plan.hpp"

namespace stint {

// These also appear in changes and in messages.
void fields(Fields& field, Expression& expression);
void fields(Fields& field, Plan& plan);

}  // namespace stint
