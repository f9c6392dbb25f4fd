// When the device fails, and what it answers from then on.
#pragma once

#include <optional>

#include "tests/driver/layer.hpp"
#include "tests/driver/settings.hpp"

namespace stint::driver {

struct Fault {
  Kind kind;
  std::uint64_t draw;  // seeded bits for what is left to chance, such as the error code

  bool is_reset() const { return kind != Kind::drop && kind != Kind::flip; }
};

// The seeded fault that strikes this command, if any; it is already in the journal. The caller does the
// damage to the command and then, for a reset, calls `reset`. Stint's own kernels are never struck here, nor
// counted.
std::optional<Fault> strike(Place place, cl_command_queue queue, std::size_t bytes = 0);

void reset(Fault fault);

// Resets the device for a launch that overran the watchdog.
void reset_for_overrun(Milliseconds running);

// How the device has been dead since a reset. Does not return if it is by hanging.
std::optional<Kind> death();

// What a call that does not wait for the device returns, and what one that does. The latter may never return.
cl_int verdict_on_call();
cl_int verdict_on_wait();

// Does not return if this phase is to hang and the budget of hangs allows it.
void hang_if_asked(Phase phase);

}  // namespace stint::driver
