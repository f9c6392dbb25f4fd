#pragma once

#include <deque>
#include <memory>

#include "supervisor/job/binding/sharding.hpp"
#include "supervisor/job/run/open_run.hpp"

namespace stint {

// A run that is divided into shards for several devices. Each shard has its own checkpoints, under shards/.
// The ledger is the file that says which rows, steps or items each shard has. It changes by one rename, so
// all work always belongs to exactly one shard.
class LocalShards {
 public:
  // A run that has only been on one device becomes its own first shard. The plan, the settings and the
  // monitor must outlive this object.
  LocalShards(RunLayout run, const Plan& plan, const Settings& settings, Monitor& monitor);

  [[nodiscard]] std::size_t size() const { return parts_.size(); }
  [[nodiscard]] OpenRun& operator[](std::size_t index) { return *parts_[index]; }
  [[nodiscard]] const Shard& shard(std::size_t index) const { return ledger_[index]; }

  // Splits a shard that no worker is running. It keeps about the fraction `kept` of the work that it has not
  // touched, and a new shard gets the rest. Returns the new shard's index, or nothing if there is no rest.
  std::optional<std::size_t> split(std::size_t index, double kept);

  // The first returns how much work a shard at `cursor` has not touched. The second returns where split()
  // would cut that shard.
  [[nodiscard]] std::uint64_t untouched(std::size_t index, const Cursor& cursor) const;
  [[nodiscard]] std::optional<std::uint64_t> cut(std::size_t index, const Cursor& cursor, double kept) const;

  void sync();
  // Writes the whole run's results, and returns what publish_results returns.
  bool publish();

 private:
  void adopt_own_checkpoints();
  void open(const Shard& shard);

  RunLayout run_;
  const Plan& plan_;
  const Settings& settings_;
  Monitor& monitor_;
  Divisible axis_;
  std::vector<Shard> ledger_;
  std::deque<std::unique_ptr<OpenRun>> parts_;
};

}  // namespace stint
