#pragma once

#include <memory>
#include <optional>

#include "shared/base/error.hpp"
#include "shared/plan/schedule.hpp"
#include "supervisor/job/input/stream_store.hpp"

namespace stint {

// Reads standard input into a StreamStore, on a thread of its own. It stops reading while the store is full,
// which holds the producer back.
class StreamFeed {
 public:
  // With `replay`, the input starts from its first row: those already stored are compared and skipped.
  StreamFeed(StreamStore store, bool replay, std::optional<std::uint64_t> expect_rows);
  ~StreamFeed();

  [[nodiscard]] std::uint64_t rows_at_start() const;
  // Stores the rows that have gathered, and says what there is to work on. Call it often.
  RowSupply poll();
  // Returns why the input cannot go on, if it cannot. The cause is a dead producer (exit 75), a bad row or a
  // full disk.
  [[nodiscard]] std::optional<Error> fault() const;
  // Treats the rows so far as all there are.
  void end_early();
  // Takes no more rows. Returns how many are stored.
  std::uint64_t close();

  [[nodiscard]] bool is_short_of_room() const;
  [[nodiscard]] std::uint64_t seed_at(std::uint64_t row) const;
  void drop_before(std::uint64_t row);

 private:
  // The thread may be blocked in a read for ever, so the destructor does not wait for it. The thread shares
  // this state, which keeps the state alive.
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace stint
