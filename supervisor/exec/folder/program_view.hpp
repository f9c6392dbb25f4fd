#pragma once

#include "supervisor/arrays/view.hpp"

// These functions show the buffers of a program. `only` is a buffer's KERNEL.ARGUMENT, its number, or
// CONTEXT:NUMBER. It must fit exactly one buffer.
namespace stint {

// Shows the newest checkpoint of every context. With `past_damage`, it falls back on older ones.
View program_view(const RunLayout& run, const std::optional<std::string>& only, bool past_damage);
View context_slot_view(const Stored& stored, const std::optional<std::string>& only);

}  // namespace stint
