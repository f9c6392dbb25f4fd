#pragma once

namespace stint {

// Ends one of this user's processes at once, as a crash would. Returns false if there is no such process.
bool kill_process(int id);

}  // namespace stint
