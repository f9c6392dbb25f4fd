#pragma once

#include <string_view>
#include <vector>

#include "client/objects/memory.hpp"

namespace stint::client {

// A kernel's buffer, which the real driver would leave at this place in the program's memory.
struct ArrayArgument {
  const Memory* buffer = nullptr;
  const std::byte* start = nullptr;
  bool is_written = false;
};

// Sends a launch. Where arguments lie over the same bytes and one is written, the kernel must see that write
// through the others too. So it gets parts of one temporary buffer, which is copied back afterwards. This
// throws an Error if the driver makes no such parts. The caller has the connection's turn.
void send_with_joined_arrays(const Sender& sender, const journal::Launch& launch, bool judged,
                             std::string_view kernel, std::vector<ArrayArgument> arrays);

}  // namespace stint::client
