#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/element_type.hpp"
#include "shared/format/encoding.hpp"
#include "shared/slicing/tuning.hpp"

// These structs are the contents of a slot's header. docs/contributors/formats.md describes the file.
namespace stint {

// A payload has one checksum for each chunk.
constexpr std::uint64_t chunk_bytes = mib;

// A payload is one writable buffer, in C order. For a tiled buffer it holds the rows of the tile in progress.
struct Payload {
  std::string name;
  ElementType type = ElementType::u8;
  Shape shape;
  std::uint64_t offset = 0;  // This offset in the slot is page-aligned.
  std::uint64_t first_chunk = 0;
  // Unless this is 0, the bytes lie in the payload file of this number, which several checkpoints may share.
  // They then take no room in the slot.
  std::uint64_t file = 0;
  std::uint64_t version = 0;  // This tells a later worker whether that file holds what it would write.

  [[nodiscard]] std::uint64_t bytes() const { return element_count(shape) * traits(type).bytes; }
};

// Says where the payloads and their checksums lie in a slot, after its header.
struct SlotLayout {
  std::vector<Payload> payloads;
  std::uint64_t checksums_offset = 0;
  std::uint64_t chunks = 0;
  // These hold the engine's rewritten kernels and stopped work-items, and lie after the others.
  std::vector<Payload> own_payloads;

  [[nodiscard]] std::uint64_t file_bytes() const { return checksums_offset + chunks * 8; }
  [[nodiscard]] std::vector<Payload> all_payloads() const;
  [[nodiscard]] std::vector<std::uint64_t> payload_files() const;
  [[nodiscard]] const Payload* find(std::string_view name) const;
};

// Returns the room that a slot's header needs to describe one array, as a payload and as a row file.
std::uint64_t header_bytes_for(std::string_view name, const Shape& shape);
// Places the payloads one after another, behind a header that has `array_header_bytes` for its arrays.
SlotLayout lay_out_slot(std::vector<Payload> payloads, std::uint64_t array_header_bytes);

// Places further payloads after those of a layout, and makes room for them in its header.
SlotLayout with_more_payloads(const SlotLayout& layout, const std::vector<Payload>& more);

// A kernel whose work-items can stop inside their loops. It needs no Clang and no file in order to be built.
struct RewrittenKernel {
  static constexpr bool is_private = true;  // It has the user's source in it.

  std::uint64_t key = 0;  // This identifies the original's source, options, name and device.
  std::string made_by;    // This names the driver whose macros it has, and the worker that wrote it.
  std::string text;       // It is empty if the kernel has no loop that could be long.
  std::string options;
  // These are as in suspend::Rewritten.
  bool has_group_functions = false;
  bool has_sub_groups = false;
  bool has_loose_groups = false;
  std::string doubtful_product;
};

// Describes the state of the work at one cursor, as a worker wrote it into a slot.
struct Snapshot {
  Cursor cursor;
  std::optional<double> progress;
  SlotLayout layout;
  std::uint64_t digest = 0;  // This is the checksum of the chunks' checksums.
  std::vector<SlowRange> slow_ranges;
  // Only the source of the work reads this. It is empty, or a JSON object whose keys are stored beside the
  // others.
  std::string source_state;
  double launch_s = 0;  // Within a launch, that has had this much time on the device.
};

// Counts over a run's whole life, or over one worker's.
struct Counters {
  std::uint64_t restarts = 0;
  std::uint64_t checkpoints = 0;
  std::uint64_t slices = 0;
  std::uint64_t uploaded_bytes = 0;
  double longest_slice_ms = 0;
  double elapsed_s = 0;
  double kernel_s = 0;
  double upload_s = 0;
  double download_s = 0;

  Counters& operator+=(const Counters& other);
};

// A checkpoint is a snapshot that the supervisor has committed. Sequence 0 is the start of the run. It has no
// payloads, and stands for the initial contents.
struct Checkpoint {
  std::string fingerprint;
  std::uint64_t sequence = 0;
  double time = 0;
  std::string device;
  Snapshot snapshot;
  // This is the checksum of a stream, up to the segment that holds the cursor.
  std::uint64_t stream_seed = 0;
  Counters counters;
  std::uint64_t changes = 0;  // This many of the run's changes have been applied.
};

}  // namespace stint
