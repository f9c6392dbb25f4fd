// Every stored key is part of the format. Never change or reuse one. A new key needs a default.
#include "shared/journal/stored/context_driver.hpp"

#include "shared/format/encodable.hpp"

namespace stint {

void fields(Fields& field, ContextDriver& driver) { field("driver", driver.driver, std::string()); }

STINT_ENCODABLE(ContextDriver)

}  // namespace stint
