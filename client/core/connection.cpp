#include "client/core/connection.hpp"

#include "client/core/resume/redo.hpp"
#include "shared/platform/host_process.hpp"

namespace stint::client {
namespace {

// The supervisor tells a process that has finished from one that was killed by its exit status, which older
// systems give only to that process's parent.
void arrange_to_tell_exit_status() {
  static std::atomic<std::uint32_t> process_with_context;
  if (process_with_context.exchange(own_process_id()) != 0) return;
  on_orderly_exit([](int status) {
    try {
      if (process_with_context == own_process_id()) journal::note_exit_status(meeting_folder(), status);
    } catch (const std::exception&) {
      // At worst, the run is kept although it is done.
    }
  });
}

}  // namespace

Connection::Connection(journal::ContextRequest request) : request_(std::move(request)) {
  request_.process = own_process_id();
  request_.is_of_worker = host_program().stem() == "stint-worker";
  arrange_to_tell_exit_status();
  if (journal::ResumeTable::exists_in(meeting_folder())) {
    transport_ = &replaying_.emplace(supervisor_, request_.identity);
    return;
  }
  const auto context = supervisor_.place.claim_context();
  transport_ = &live_.emplace(supervisor_, supervisor_.place.context_folder(context), 1, 0);
  supervisor_.place.write_request(context, request_);
}

// The history could not answer this command. A worker gets it, after those that its checkpoint lacks.
CommandNumber Connection::go_live(const Outgoing& command, Expectation&& expectation) {
  const auto handover = replaying_->take_handover();
  auto& place = supervisor_.place;
  CommandNumber number = 0;
  try {
    const auto context = handover.context ? *handover.context : place.claim_context();
    auto& live =
        live_.emplace(supervisor_, place.context_folder(context), handover.first, replaying_->finished());
    transport_ = &live;
    place.bell().ring();
    const Append append = [&](const Outgoing& next, Expectation&& its_expectation) {
      const auto appended = live.append(next, std::move(its_expectation));
      // A worker that starts within a launch must find that launch in the journal.
      if (appended == handover.first) place.write_request(context, request_);
      return appended;
    };
    redo(handover, live, append);
    number = append(command, std::move(expectation));
    for (const auto& [object, count] : handover.releases.value_or(FollowedHistory::Releases())) {
      if (count > 0) released_before_.insert(object);
      if (count < 0) live.append(outgoing(journal::Release{object}), {});
    }
  } catch (const Replay::Obstacle& obstacle) {
    replaying_->await_end(obstacle.text);
  } catch (const std::exception& error) {
    replaying_->await_end(fmt::format("cannot go on. {}", error.what()));
  }
  if (command.wishes.verdict) live_->await_verdict(number);
  return number;
}

void Connection::release(ObjectId object) noexcept {
  if (object == 0) return;
  status_of([&] {
    const Lock lock(turn);
    if (released_before_.erase(object) == 0) send(journal::Release{object});
  });
}

void Connection::wait_for(CommandNumber command) {
  if (transport().finished() >= command) return;
  transport().hurry(command);
  wait_until([&] { return transport().finished() >= command; });
}

}  // namespace stint::client
