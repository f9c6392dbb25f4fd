#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "shared/platform/shared_file.hpp"
#include "worker/exec/object_table.hpp"
#include "worker/queue/slice_queue.hpp"

namespace stint::exec {

// Kernels whose work-items race give other bytes when they are run again. So before the program reads after
// such a kernel, the memory that the device has written since then is saved in a file. A new worker does the
// journal again up to that command, and then puts this memory back. Program and device then agree, whatever
// the second run gave.
//
// Two files take turns, so that a worker may die at any point. They last no longer than the journal does.
class RaceResults {
 public:
  // `first` is the first command after the checkpoint, and the program has heard of those up to `told`.
  RaceResults(const Path& context_folder, ObjectTable& objects, cl::CommandQueue transfer_queue,
              CommandNumber first, CommandNumber told);

  // Call this for each command in turn: for a launch after its last piece, and for any other before it.
  void note(const journal::Command& command, CommandNumber number, bool is_repeat);
  // No worker will do the commands before this one again.
  void trim(CommandNumber next);

  // Call this at the end of each slice, before its proof. It returns whether a download was needed and
  // affordable, and has been enqueued. Nothing more may then be enqueued until commit() has been called.
  // `fetched` is a read that the proof will do, or null. If that has all that is to be saved, nothing is
  // enqueued, and it costs nothing.
  bool try_download(CommandNumber last, SliceQueue& queue, const journal::Read* fetched);
  // After a download, this says where the proof puts the bytes of that read.
  void note_fetched(std::span<const std::byte> place);
  // Call this before the program hears of the commands up to `proven`.
  void commit(CommandNumber proven);

  // Returns the command after which an earlier worker's results are still to be put back, or 0.
  [[nodiscard]] CommandNumber awaited() const { return awaited_; }
  // Enqueues the uploads. All commands up to that one must be complete, and no later one enqueued.
  void put_back(SliceQueue& queue);

 private:
  struct Part {
    ObjectId memory = 0;
    std::uint64_t bytes = 0;
  };

  [[nodiscard]] Path path_of(std::size_t side) const;
  [[nodiscard]] bool may_race(const journal::Launch& launch);
  void note_written_arguments(const journal::Launch& launch, CommandNumber number);
  [[nodiscard]] bool is_affordable(std::size_t parts, std::uint64_t bytes);
  [[nodiscard]] bool try_make_room(std::size_t side, std::uint64_t bytes);

  Path folder_;
  ObjectTable& objects_;
  cl::CommandQueue transfer_queue_;  // Pinning memory on this one does not wait for the slices.
  std::array<std::optional<SharedFile>, 2> files_;
  std::size_t newest_ = 0;  // This file must stay as it is.
  CommandNumber awaited_ = 0;

  CommandNumber last_race_ = 0;  // It is 0 if there has been none since the checkpoint.
  bool has_unsaved_race_ = false;
  bool is_needed_ = false;
  // The device has written this memory since the first of those races, and last at these commands.
  std::map<ObjectId, CommandNumber> written_;

  CommandNumber downloading_ = 0;
  std::optional<PinnedMemory> staging_;
  std::span<const std::byte> staged_;  // This is copied into the file, to `destination_`.
  std::byte* destination_ = nullptr;
  bool is_fetched_ = false;

  Seconds credit_;
  Clock::time_point credited_ = Clock::now();
  bool is_over_budget_ = false;
};

}  // namespace stint::exec
