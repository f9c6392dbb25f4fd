#pragma once

#include <map>
#include <vector>

#include "shared/plan/schedule.hpp"
#include "worker/engine/turn_runner.hpp"
#include "worker/job/buffers.hpp"
#include "worker/kernel/launcher.hpp"

namespace stint {

// Enqueues a job's stages with their arguments. What the constructor takes by reference must outlive the
// runner.
class StageRunner {
 public:
  StageRunner(const Device& device, Module& module, SliceQueue& queue, const Buffers& buffers,
              const JobOrder& job, std::optional<Cursor> until);

  void launch(const Move& move, const Variables& variables, Seconds predicted);
  // Describes a launch whose work-items are to stop inside their loops. The variables must outlive the
  // result.
  LongLaunchOrder order_turns(const Move& move, const Variables& variables);

 private:
  struct Held {
    std::vector<std::byte> bytes;
    bool is_final = false;
  };
  // Remembers a stage's last launch. With short steps the next launch is usually the same, and preparing it
  // again would make the host the bottleneck.
  struct Prepared {
    std::optional<Launcher> launcher;
    std::map<std::shared_ptr<Kernel>, std::vector<Held>> held;  // These arguments are set on each kernel.
    // prepare() was given these values.
    std::tuple<Extents, Extents, std::uint64_t, std::uint64_t, bool> covered;
    std::vector<LaunchPiece> pieces;
  };

  void prepare(std::size_t stage, const Range& range, std::uint64_t begin, std::uint64_t end, bool is_brief);
  void set_arguments(const Stage& stage, Kernel& kernel, std::vector<Held>& all_held,
                     const Variables& variables);
  void check_local_memory(const Stage& stage, const Kernel& kernel) const;

  const Device& device_;
  Module& module_;
  SliceQueue& queue_;
  const Buffers& buffers_;
  const JobOrder& job_;
  std::optional<Cursor> until_;
  // Each stage has two entries, for odd and even steps. Each entry has its own kernel, so a swap of buffers
  // sets no argument.
  std::vector<Prepared> stages_;
  Samplers samplers_{device_.context};
  std::vector<Held> held_by_turn_;
  std::vector<std::byte> value_;
};

}  // namespace stint
