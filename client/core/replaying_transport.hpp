#pragma once

#include "client/core/resume/replay.hpp"
#include "client/core/transport.hpp"

namespace stint::client {

// Gives a resumed program the stored replies to each command as it is sent, until the history ends or the
// program differs from it.
//
// The commands are counted anew here, since their real numbers are not known yet. This count stays behind
// those numbers, as it leaves out the commands that are not compared.
class ReplayingTransport final : public Transport {
 public:
  ReplayingTransport(SupervisorLink& supervisor, std::uint64_t devices)
      : Transport(supervisor, 0), replay_(std::in_place, meeting_folder(), devices) {}
  ~ReplayingTransport() override;

  std::optional<CommandNumber> send(const Outgoing& command, Expectation& expectation) override;
  [[nodiscard]] CommandNumber last_sent() const override { return last_sent_; }
  CommandNumber receive() override { return finished_; }
  journal::Bell& bell() override { return supervisor_.place.bell(); }

  // Once send() has returned nothing, this says how the context goes on.
  Replay::Handover take_handover() { return std::move(*handover_); }
  // Has the supervisor end the program. A call that failed instead would let it write over its results.
  [[noreturn]] void await_end(const std::string& obstacle);

 private:
  void give(const journal::HistoryEntry& entry, const Expectation& expectation);
  void add_time(journal::Timing& timing, const journal::Timing& stored);

  std::optional<Replay> replay_;  // It ends at the handover.
  std::optional<Replay::Handover> handover_;
  Replay::Command encoded_;          // Its memory serves one command after another.
  std::uint64_t replayed_time_ = 0;  // The replayed commands had all ended then, as timing_now() counts.
  std::uint64_t stored_time_ = 0;    // They had ended then the first time.
  std::uint64_t overlap_began_ = 0;  // The last one that overlapped no earlier one began then.
  std::atomic<CommandNumber> last_sent_ = 0;
};

}  // namespace stint::client
