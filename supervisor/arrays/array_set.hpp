#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/format/status.hpp"
#include "shared/store/scratch.hpp"
#include "shared/store/slot.hpp"
#include "supervisor/folder/slot_files.hpp"

namespace stint {

// Tells a program's buffers apart, since several may have the same name.
struct BufferNumber {
  std::uint32_t context = 0;
  std::uint64_t in_context = 0;
  std::string text;  // This is "7", or "1:7" where there are several contexts.

  bool operator==(const BufferNumber&) const = default;
};

// An array that can be read any number of times, in pieces of whole elements, and is the same each time.
struct Contents {
  std::string name;
  ElementType type = ElementType::u8;
  Shape shape;
  std::function<void(const ByteSink&)> read;
  std::optional<BufferNumber> number;
  std::string item;  // This is as in NpyHeader.

  [[nodiscard]] std::uint64_t bytes() const { return element_count(shape) * traits(type).bytes; }
  [[nodiscard]] std::shared_ptr<Scratch> copy() const;
};

// Gives `contents` bytes of its own, which `fill` writes at once.
Contents held_contents(Contents contents, const std::function<void(std::span<std::byte>)>& fill);
// Returns a checked copy of one payload.
Contents payload_contents(const Stored& stored, const Payload& payload);
Contents npy_contents(const Path& file);

// What a run's folder, a checkpoint file or a .npy file holds. A run that is running cannot change the set,
// because checkpoints are copied and checked at once.
struct ArraySet {
  Path file;
  // Where a run has several shards or contexts, this is the newest of their checkpoints.
  std::optional<Checkpoint> checkpoint;
  Position position;
  std::string position_text;
  std::vector<Contents> buffers;
  std::vector<std::string> warnings;
  // Before the first checkpoint, the first text follows "There is no checkpoint", and the second follows
  // "RUN has no checkpoint".
  std::string why_empty;
  std::string when_filled;

  [[nodiscard]] bool is_before_first_checkpoint() const {
    return checkpoint && checkpoint->sequence == 0 && position.progress != 1.0;
  }
  void warn_of_newer(const std::vector<Fault>& faults);
};

// Refuses a buffer's name that is not among those that `path` holds.
void require_known(const Path& path, const std::optional<std::string>& name,
                   const std::vector<std::string>& known);

}  // namespace stint
