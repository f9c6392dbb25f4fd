#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "shared/plan/stored/change_log.hpp"
#include "shared/store/run_layout.hpp"

namespace stint {

// Errors end with this where the user may want more than a change can do.
constexpr std::string_view advice_on_more_logic =
    "Logic beyond this belongs in a host program, which `stint exec` runs.";

// Adds a change to a run, whether or not it is running, and returns once the change is on the disk.
//
// `prepare` gets the run's first plan, and a change that describes the run as it is. It checks and fills in
// the change, and must write nothing. It is called again if another command adds a change meanwhile.
// `store_files` may then write into the change's own folder.
Change add_change(const RunLayout& run, const std::string& command,
                  const std::function<void(const Plan& first, Change&)>& prepare,
                  const std::function<void(Change&)>& store_files = {});

// Refuses a finished run, which has no next step.
void require_unfinished(const RunLayout& run);

// Returns whether the buffer's contents are the run's state, so that its initial contents no longer matter.
inline bool is_carried_on(const Buffer& buffer) { return buffer.writable && !buffer.reset && !buffer.tiled; }

}  // namespace stint
