#include "client/core/replaying_transport.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace stint::client {

ReplayingTransport::~ReplayingTransport() {
  if (replay_) status_of([&] { replay_->close(); });
}

std::optional<CommandNumber> ReplayingTransport::send(const Outgoing& command, Expectation& expectation) {
  if (command.type == journal::Marker::type) {
    if (expectation.timing)
      add_time(*expectation.timing, replay_->next_marker_time().value_or(journal::Timing{stored_time_}));
    return last_sent();
  }
  encoded_.type = command.type;
  encoded_.wishes = command.wishes;
  encoded_.body.resize(command.bytes);
  command.encode(reinterpret_cast<std::byte*>(encoded_.body.data()));
  cl_int verdict = CL_SUCCESS;
  const auto answer = [&](const journal::HistoryEntry& entry) {
    verdict = entry.verdict;
    give(entry, expectation);
  };
  try {
    handover_ = replay_->answer(encoded_, std::ref(answer));
  } catch (const Replay::Obstacle& obstacle) {
    await_end(obstacle.text);
  } catch (const Error& error) {
    await_end(fmt::format("cannot go on. {}", error.what()));
  }
  require(verdict == CL_SUCCESS, verdict);
  if (!handover_) return last_sent();
  replay_.reset();
  std::string().swap(encoded_.body);
  return std::nullopt;
}

void ReplayingTransport::give(const journal::HistoryEntry& entry, const Expectation& expectation) {
  ++last_sent_;
  using Kind = journal::ReplyKind;
  bool lacks_data = expectation.data.start != nullptr;
  for (const auto& [kind, bytes] : entry.replies) {
    if (kind == Kind::printed) continue;
    if (kind == Kind::data && std::exchange(lacks_data, false) && bytes.size() == expectation.data.bytes()) {
      expectation.data.scatter(bytes.data());
    } else if (kind == Kind::answer && expectation.answer) {
      expectation.answer->append(journal::view_text(bytes));
    } else if (kind == Kind::timing && expectation.timing) {
      add_time(*expectation.timing, journal::decode<journal::Timing>(journal::view_text(bytes)));
    } else {
      journal::reject("a stored reply does not fit its command");
    }
  }
  if (lacks_data) journal::reject("a stored read has no data");
  finished_ = last_sent();
}

// The duration, and the pause or overlap before it, are the stored ones. So a program that tunes by them
// makes the same choices again.
void ReplayingTransport::add_time(journal::Timing& timing, const journal::Timing& stored) {
  // A start that lies much further back than the commands beside it is from the clock of another boot.
  constexpr std::uint64_t most_lead_ns = 1'000'000'000;
  if (stored.start >= stored_time_ || stored.start + most_lead_ns < overlap_began_) {
    const auto pause = stored_time_ == 0 ? 0 : std::max(stored.start, stored_time_) - stored_time_;
    replayed_time_ = std::max(replayed_time_ + pause, journal::timing_now());
    overlap_began_ = stored_time_ = stored.start;
  }
  if (timing.start == 0) timing.start = replayed_time_ - (stored_time_ - stored.start);
  timing.duration += stored.duration;
  const auto further = std::max(stored.start + stored.duration, stored_time_) - stored_time_;
  stored_time_ += further;
  replayed_time_ += further;
}

void ReplayingTransport::await_end(const std::string& obstacle) {
  journal::ResumeTable(meeting_folder()).notes().obstacle.write(obstacle);
  bell().ring();
  while (supervisor_.place.supervisor_lives()) std::this_thread::sleep_for(SupervisorLink::check_interval);
  supervisor_.is_lost = true;
  throw CallError{CL_OUT_OF_RESOURCES};
}

}  // namespace stint::client
