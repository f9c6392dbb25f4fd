#include "client/core/replaying_transport.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "shared/platform/host_process.hpp"

namespace stint::client {

ReplayingTransport::~ReplayingTransport() {
  if (replay_) status_of([&] { replay_->close(); });
}

std::optional<CommandNumber> ReplayingTransport::send(const Outgoing& command, Expectation& expectation) {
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
  } catch (const Replay::Difference& difference) {
    await_end("differs from its history " + difference.text);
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
  if (entry.kind == journal::HistoryEntry::Kind::unanswered) return unanswered_since_.store(Clock::now());
  using Kind = journal::ReplyKind;
  bool lacks_data = expectation.data.start != nullptr;
  for (const auto& [kind, bytes] : entry.replies) {
    if (kind == Kind::printed) {
      write_standard_output(journal::view_text(bytes));
    } else if (kind == Kind::data && std::exchange(lacks_data, false) &&
               bytes.size() == expectation.data.bytes()) {
      expectation.data.scatter(bytes.data());
    } else if (kind == Kind::answer && expectation.answer) {
      expectation.answer->append(journal::view_text(bytes));
    } else if (kind == Kind::timing && expectation.timing) {
      // The duration is the stored one, so that a program that tunes by it makes the same choices again.
      const auto duration = journal::decode<journal::Timing>(journal::view_text(bytes)).duration;
      replayed_time_ = std::max(replayed_time_, journal::timing_now());
      if (expectation.timing->start == 0) expectation.timing->start = replayed_time_;
      expectation.timing->duration += duration;
      replayed_time_ += duration;
    } else {
      journal::reject("a stored reply does not fit its command");
    }
  }
  if (lacks_data) journal::reject("a stored read has no data");
  finished_ = last_sent();
}

CommandNumber ReplayingTransport::receive() {
  // A program may look whether such a command has finished, but one that keeps looking would never go on.
  if (const auto sent = unanswered_since_.load(); sent != Clock::time_point() && since(sent) > 10s) {
    await_end(
        "differs from its history: it waits for a command that had not finished when its process ended.\nThe "
        "likely cause is a process that was killed the first time.");
  }
  return finished_;
}

void ReplayingTransport::await_end(const std::string& obstacle) {
  journal::ResumeTable(meeting_folder()).report_obstacle(obstacle);
  bell().ring();
  while (supervisor_.place.supervisor_lives()) std::this_thread::sleep_for(SupervisorLink::check_interval);
  supervisor_.is_lost = true;
  throw CallError{CL_OUT_OF_RESOURCES};
}

}  // namespace stint::client
