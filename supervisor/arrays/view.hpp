#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shared/store/scratch.hpp"
#include "shared/store/slot.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "supervisor/job/folder/position.hpp"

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

// The first returns a checked copy of one payload. The second returns a buffer that is assembled from its
// parts.
Contents payload_contents(const Stored& stored, const Payload& payload);
Contents assembled_contents(const Plan& whole, std::span<const Part> parts, const Buffer& buffer);

// What a run's folder, a checkpoint file or a .npy file holds. A running job cannot change a view, because
// checkpoints are copied and checked at once. If a slot was reused meanwhile, the copy is made again.
struct View {
  Path file;
  // In a divided run, this is the newest of the shards' checkpoints.
  std::optional<Checkpoint> checkpoint;
  Position position;
  std::vector<Contents> buffers;
  std::vector<std::string> warnings;
  bool is_of_program = false;

  [[nodiscard]] bool is_before_first_checkpoint() const {
    return checkpoint && checkpoint->sequence == 0 && position.progress != 1.0;
  }
};

// With `only`, the view has just that buffer, and an unknown name is a bad-input error. A .npy file accepts
// any name.
View open_view(const Path& path, const std::optional<std::string>& only = {});

}  // namespace stint
