#include "worker/exec/delivery/reply_queue.hpp"

#include <algorithm>
#include <array>

#include "shared/base/checksum.hpp"
#include "shared/journal/meeting_place.hpp"

namespace stint::exec {

using journal::ReplyKind;

ReplyQueue::ReplyQueue(const Path& context_folder, CommandNumber first, std::string printed)
    : writer_(journal::replies_file(context_folder)),
      output_(context_folder / "printed"),
      repeats_until_(writer_.finished()),
      delivered_(first - 1),
      printed_(std::move(printed)) {
  if (delivered_ > repeats_until_) {
    fail(ExitCode::bug,
         "A checkpoint at command {} was committed before the replies up to it were delivered.", first);
  }
}

// What repeated launches print is dropped at the last repeat, so no new launch may have printed by then.
bool ReplyQueue::must_finish_before(CommandNumber next) const {
  return is_overdue_ || !answer_.empty() || (next == repeats_until_ + 1 && delivered_ < repeats_until_) ||
         repeated_bytes_ > journal::reply_ring_bytes;
}

bool ReplyQueue::has_room(std::uint64_t bytes) const {
  return writer_.has_room(bytes + sizeof(journal::Timing));
}

std::span<std::byte> ReplyQueue::add_read(const journal::Record& record, std::uint64_t bytes,
                                          const std::string& memory_name,
                                          std::span<const std::byte> downloaded) {
  Held held{.command = record.number, .receipt = record.receipt, .downloaded = downloaded};
  if (is_repeat(record.number)) {
    held.memory_name = memory_name;
    held.repeated.resize(bytes);
    held.place = held.repeated;
    repeated_bytes_ += bytes + sizeof held;
  } else {
    held.place = writer_.add_data(record.number, bytes);
    held.end = writer_.end();
  }
  return held_.emplace_back(std::move(held)).place;
}

void ReplyQueue::add_answer(const journal::Record& record, std::string answer) {
  answer_ = std::move(answer);
  answered_command_ = record.number;
}

void ReplyQueue::add_timing(CommandNumber command, CommandTimes times) {
  const auto place = writer_.add(ReplyKind::timing, command, journal::encoded_size(journal::Timing{}));
  held_.push_back({.command = command, .end = writer_.end(), .place = place, .times = std::move(times)});
}

const std::string& ReplyQueue::printed_so_far() { return printed_ += output_.take(); }

// A large read is summed in parts, so that several threads can share even one.
void ReplyQueue::sum_large_reads(CommandNumber last) {
  constexpr std::size_t part_bytes = 128 * kib;
  struct Part {
    Held* read;
    std::size_t offset;
    std::uint64_t sum = 0;
  };
  std::vector<Part> parts;
  for (auto held = held_.begin(); held != held_.end() && held->command <= last; ++held) {
    if (held->place.size() <= part_bytes || !held->downloaded.empty() || held->sum) continue;
    for (std::size_t offset = 0; offset < held->place.size(); offset += part_bytes)
      parts.push_back({&*held, offset});
  }
  if (parts.empty()) return;
  constexpr std::size_t least_shared_parts = 4;
  journal::share_out(parts.size(), parts.size() < least_shared_parts ? 0 : journal::helpers_for_copies(),
                     [&](std::size_t i) {
                       const auto rest = parts[i].read->place.subspan(parts[i].offset);
                       parts[i].sum = checksum(rest.first(std::min(part_bytes, rest.size())));
                     });
  for (const Part& part : parts) {
    const std::array sums{part.read->sum.value_or(0), part.sum};
    part.read->sum = checksum(std::as_bytes(std::span(sums)));
  }
}

// Returns false for a read that differs from its first time.
bool ReplyQueue::complete(Held& held) {
  if (held.receipt == nullptr) {
    journal::Encoder(held.place.data()).put(timeline_.timing_of(held.times));
    return true;
  }
  std::copy(held.downloaded.begin(), held.downloaded.end(), held.place.begin());
  const auto sum = held.sum ? *held.sum : checksum(held.place);
  if (!is_repeat(held.command)) {
    *held.receipt = sum;
    return true;
  }
  repeated_bytes_ -= held.repeated.size() + sizeof held;
  return *held.receipt == sum;
}

// Returns whether all of the text has been added, and keeps the rest.
bool ReplyQueue::add_parts(ReplyKind kind, CommandNumber command, std::string& text) {
  std::size_t added = 0;
  while (added < text.size()) {
    const auto bytes = std::min<std::uint64_t>(text.size() - added, journal::piece_bytes);
    if (!writer_.has_room(bytes)) break;
    std::memcpy(writer_.add(kind, command, bytes).data(), &text[added], bytes);
    added += bytes;
  }
  text.erase(0, added);
  return text.empty();
}

std::optional<Difference> ReplyQueue::deliver(CommandNumber last, bool is_idle) {
  if (last <= delivered_) return std::nullopt;
  // Only while the device is idle is it known which commands the printed text belongs to.
  if (is_repeat(last)) {
    if (is_idle) {
      output_.take();
      printed_.clear();
    }
  } else if (awaits_printing() && is_idle) {
    printed_ += output_.take();
  } else if (awaits_printing() && (!printed_.empty() || !output_.is_empty())) {
    is_overdue_ = true;
    return std::nullopt;
  }

  sum_large_reads(last);
  std::uint64_t end = 0;
  while (!held_.empty() && held_.front().command <= last) {
    auto held = std::move(held_.front());
    held_.pop_front();
    // Repeats come before all else and have no place among the replies, so nothing is left unpublished.
    if (!complete(held)) return Difference{held.command, held.memory_name};
    end = std::max(end, held.end);
  }
  bool is_whole = true;
  if (is_idle) {
    is_whole = add_parts(ReplyKind::printed, last, printed_) &&
               add_parts(ReplyKind::answer, answered_command_, answer_);
    end = writer_.end();
    is_overdue_ = !is_whole;
  }
  if (is_whole) delivered_ = last;
  writer_.publish(end, delivered_);
  return std::nullopt;
}

}  // namespace stint::exec
