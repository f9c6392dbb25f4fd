#include "client/core/live_transport.hpp"

#include <algorithm>

#include "shared/platform/host_process.hpp"

namespace stint::client {

LiveTransport::LiveTransport(SupervisorLink& supervisor, const Path& folder, CommandNumber first,
                             CommandNumber done)
    : Transport(supervisor, done),
      journal_(journal::journal_file(folder), supervisor.place.journal_capacity(), first),
      replies_(journal::replies_file(folder), first) {}

LiveTransport::~LiveTransport() {
  const CommandNumber last = expected_.empty() ? 0 : expected_.back().command;
  hurry(last);
  status_of([&] { wait_until([&] { return finished_ >= last; }); });
  journal_.close();
}

std::optional<CommandNumber> LiveTransport::send(const Outgoing& command, Expectation& expectation) {
  const auto number = append(command, std::move(expectation));
  if (command.wishes.verdict) await_verdict(number);
  return number;
}

CommandNumber LiveTransport::append(const Outgoing& command, Expectation&& expectation) {
  const auto try_write = [&] {
    const auto body = journal_.try_begin(command.type, command.wishes, command.bytes, command.predecessors);
    if (body) command.encode(body->data());
    return body.has_value();
  };
  try {
    if (!try_write()) wait_until(try_write);
  } catch (const Error& error) {
    // The cause may be that the program has used up its descriptors, so no file is opened to report it.
    fail_run(supervisor_.place, error.what());
    supervisor_.is_lost = true;
    throw CallError{CL_OUT_OF_RESOURCES};
  }
  if (expectation.data.start != nullptr || expectation.answer || expectation.timing) {
    const Lock lock(mutex_);
    if (expectation.data.start != nullptr && !expectation.data.is_merged()) {
      const auto begin = reinterpret_cast<std::uintptr_t>(expectation.data.start);
      reads_begin_ = reads_end_ == 0 ? begin : std::min(reads_begin_, begin);
      reads_end_ = std::max<std::uintptr_t>(reads_end_, begin + expectation.data.extent());
    }
    replies_.expect_read(expectation.data.bytes());
    expected_bytes_ += expectation.data.bytes() + reply_overhead;
    expected_.push_back({journal_.last() + 1, std::move(expectation)});
  }
  return journal_.publish();
}

void LiveTransport::await_verdict(CommandNumber command) {
  wait_until([&] { return replies_.last_verdict().command >= command; });
  const cl_int status = replies_.last_verdict().status;
  require(status == CL_SUCCESS, status);
}

void LiveTransport::await_worker(CommandNumber command) {
  hurry(command);
  wait_until([&] { return replies_.finished() >= command; });
  receive();
  require(!has_failed(), CL_OUT_OF_RESOURCES);
}

void LiveTransport::leave_out_printed(std::uint64_t bytes) {
  const Lock lock(mutex_);
  printed_before_ = bytes;
}

void LiveTransport::take(const journal::Reply& reply) {
  using Kind = journal::ReplyKind;
  if (reply.kind == Kind::printed)
    return printed_.push_back({reply.command, std::string(journal::view_text(reply.bytes))});
  if (reply.kind == Kind::restart) {
    std::erase_if(printed_, [&](const Printed& part) { return part.command > reply.command; });
    for (auto& entry : expected_) {
      if (entry.command > reply.command && entry.expectation.answer) entry.expectation.answer->clear();
    }
    return;
  }
  const auto entry = std::ranges::lower_bound(expected_, reply.command, {}, &Expected::command);
  if (entry == expected_.end() || entry->command != reply.command) return;
  const auto& expectation = entry->expectation;
  if (reply.kind == Kind::data && reply.bytes.size() == expectation.data.bytes()) {
    expectation.data.scatter(reply.bytes.data());
  } else if (reply.kind == Kind::answer && expectation.answer) {
    expectation.answer->append(journal::view_text(reply.bytes));
  } else if (reply.kind == Kind::timing) {
    journal::decode_into(reply.bytes, entry->timing);
  } else {
    journal::reject("a reply does not fit its command");
  }
}

void LiveTransport::finish_up_to(CommandNumber last) {
  for (; !printed_.empty() && printed_.front().command <= last; printed_.pop_front()) {
    const std::string_view text = printed_.front().text;
    const auto repeated = std::min<std::uint64_t>(printed_before_, text.size());
    printed_before_ -= repeated;
    write_standard_output(text.substr(repeated));
  }
  for (; !expected_.empty() && expected_.front().command <= last; expected_.pop_front()) {
    const auto& entry = expected_.front();
    if (const auto& sum = entry.expectation.timing) {
      if (sum->start == 0) sum->start = entry.timing.start;
      sum->duration += entry.timing.duration;
    }
    expected_bytes_ -= entry.expectation.data.bytes() + reply_overhead;
  }
  if (expected_.empty()) reads_end_ = 0;
  finished_ = std::max<CommandNumber>(finished_, last);
}

CommandNumber LiveTransport::receive() {
  journal_.delete_idle_blocks(Clock::now());
  const Lock lock(mutex_);
  // After a failure the program is told that its reads have ended, and may free their memory.
  if (has_failed()) return finished_;
  const auto last = replies_.finished();
  for (; const auto reply = replies_.peek(); replies_.advance()) take(*reply);
  finish_up_to(last);
  return finished_;
}

CommandNumber LiveTransport::last_read_into(const HostRegion& region) {
  const Lock lock(mutex_);
  const auto begin = reinterpret_cast<std::uintptr_t>(region.start);
  if (begin >= reads_end_ || begin + region.extent() <= reads_begin_) return 0;
  CommandNumber last = 0;
  for (const auto& entry : expected_) {
    if (!entry.expectation.data.is_merged() && entry.expectation.data.may_overlap(region))
      last = entry.command;
  }
  return last;
}

}  // namespace stint::client
