#pragma once

#include <functional>

#include "client/core/live_transport.hpp"
#include "client/core/resume/replay.hpp"

namespace stint::client {

// Returns KeptCommand::answer_sum for the command that this entry has answered.
std::uint64_t answer_sum(const journal::HistoryEntry& entry);

// This puts a command into the live transport's journal, and returns its number.
using Append = std::function<CommandNumber(const Outgoing&, Expectation&&)>;

// Has a worker do the commands that a history has answered. The program has acted on those answers, so this
// waits for each that matters, and throws a Replay::Obstacle if the device gives another.
void redo(const Replay::Handover& handover, LiveTransport& live, const Append& append);

}  // namespace stint::client
