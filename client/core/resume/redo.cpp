#include "client/core/resume/redo.hpp"

#include <algorithm>
#include <deque>

#include "shared/base/checksum.hpp"
#include "shared/journal/builds/included_files.hpp"

namespace stint::client {
namespace {

constexpr std::uint64_t most_unchecked_bytes = 8 * mib;
constexpr std::size_t most_unchecked_reads = 4096;

// Later commands name a kernel by its place in the list. The log may hold times and temporary paths.
std::uint64_t sum_of_build(std::string_view answer) {
  const auto result = journal::from_answer(answer);
  std::string text = std::to_string(result.status);
  for (const auto& kernel : result.kernels) text.append(" ").append(kernel.name);
  return checksum(bytes_of(text));
}

class Redo {
 public:
  Redo(const Replay::Handover& handover, LiveTransport& live, const Append& append)
      : handover_(handover), live_(live), append_(append) {}

  void send(const KeptCommand& kept) {
    if (kept.type == journal::Release::type && handover_.releases) return;
    if (kept.type == journal::Stage::type) return stage(kept);
    if (kept.type == journal::BuildProgram::type) return build(kept);
    if (kept.data_bytes > 0) return read(kept);
    append(kept, {});
  }

  void check_reads() {
    if (!reads_.empty()) live_.await_worker(reads_.back().command);
    for (; !reads_.empty(); reads_.pop_front()) {
      const Read& read = reads_.front();
      if (checksum(bytes_of(*read.data)) == read.sum) continue;
      const journal::ResumeTable table(meeting_folder());
      if (table.notes().is_inexact == 0) {
        give_up(
            fmt::format("buffer {} then held other bytes than the program had read from the history, as "
                        "happens when kernels race",
                        read.memory));
      }
      table.notes().met_other_read = 1;
    }
    unchecked_bytes_ = 0;
  }

 private:
  struct Read {
    CommandNumber command;
    ObjectId memory;
    std::uint64_t sum;
    std::shared_ptr<std::string> data;
  };

  [[noreturn]] void give_up(std::string_view what) const {
    journal::ResumeTable(meeting_folder()).notes().has_failed_to_redo = 1;
    throw Replay::Obstacle{fmt::format("{}\nStint began to do its commands again on the device, but {}.",
                                       handover_.cause, what)};
  }

  CommandNumber append(const KeptCommand& kept, Expectation&& expectation) {
    const auto copy = [&](std::byte* to) { std::ranges::copy(kept.body, to); };
    const auto number = append_({kept.type, kept.wishes, kept.body.size(), copy}, std::move(expectation));
    if (!kept.wishes.verdict) return number;
    const cl_int verdict = status_of([&] { live_.await_verdict(number); });
    require(!live_.has_failed(), CL_OUT_OF_RESOURCES);
    if (verdict != kept.verdict)
      give_up(fmt::format("the driver gave one the status {}, where it had given {}", verdict, kept.verdict));
    return number;
  }

  void stage(const KeptCommand& kept) {
    const auto part = journal::decode<journal::Stage>(journal::view_text(kept.body));
    if (!part.continues) staged_.clear();
    staged_ += journal::view_text(part.bytes);
    append(kept, {});
  }

  void build(const KeptCommand& kept) {
    const auto recipe = journal::decode<journal::Recipe>(staged_);
    if (!recipe.is_complete && journal::find_included_files(recipe).sum != recipe.included_sum)
      give_up("the files that one of its builds includes have changed since that build");
    const auto answer = std::make_shared<std::string>();
    live_.await_worker(append(kept, {.answer = answer}));
    if (sum_of_build(*answer) != kept.answer_sum)
      give_up("one of its builds had another outcome than before");
  }

  void read(const KeptCommand& kept) {
    const auto data = std::make_shared<std::string>(kept.data_bytes, '\0');
    const auto number = append(kept, {.data = host_bytes(data->data(), data->size()), .data_owner = data});
    if (kept.verdict != CL_SUCCESS) return;
    const auto memory = journal::decode<journal::Read>(journal::view_text(kept.body)).from.memory;
    reads_.push_back({number, memory, kept.answer_sum, data});
    unchecked_bytes_ += data->size();
    if (unchecked_bytes_ > most_unchecked_bytes || reads_.size() > most_unchecked_reads) check_reads();
  }

  const Replay::Handover& handover_;
  LiveTransport& live_;
  const Append& append_;
  std::string staged_;
  std::deque<Read> reads_;
  std::uint64_t unchecked_bytes_ = 0;
};

}  // namespace

std::uint64_t answer_sum(const journal::HistoryEntry& entry) {
  if (entry.sum.type == journal::BuildProgram::type) return sum_of_build(entry.answer());
  return entry.sum.type == journal::Read::type ? checksum(bytes_of(entry.data())) : 0;
}

void redo(const Replay::Handover& handover, LiveTransport& live, const Append& append) {
  live.leave_out_printed(handover.printed_bytes);
  Redo sender(handover, live, append);
  handover.kept->for_each(handover.first_kept, [&](const KeptCommand& kept) { sender.send(kept); });
  sender.check_reads();
}

}  // namespace stint::client
