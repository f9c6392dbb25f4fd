#include "shared/store/slot.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/base/pipeline.hpp"
#include "shared/format/encoding.hpp"

namespace stint {
namespace {

struct Preamble {
  std::array<char, 8> magic{'S', 'T', 'I', 'N', 'T', 'C', 'K', '\n'};
  std::uint32_t version = format_version;
  std::uint32_t header_bytes = 0;  // 0 in a slot that holds no checkpoint
  std::uint64_t header_checksum = 0;
  std::uint64_t own_checksum = 0;  // of the fields above

  [[nodiscard]] std::uint64_t computed_checksum() const {
    return checksum(std::as_bytes(std::span(this, 1)).first(offsetof(Preamble, own_checksum)));
  }
};
static_assert(sizeof(Preamble) == 32);

[[noreturn]] void slot_damaged(const Path& slot, std::string_view how) {
  fail(ExitCode::storage, "{} is damaged: {}.", to_text(slot), how);
}

// The preamble is written last, so a reader sees either the old preamble or all of the new header.
void write_header_text(const Path& slot, std::string_view header, std::uint32_t version) {
  Preamble preamble{.version = version,
                    .header_bytes = static_cast<std::uint32_t>(header.size()),
                    .header_checksum = checksum(bytes_of(header))};
  preamble.own_checksum = preamble.computed_checksum();
  File file(slot, File::Mode::update);
  file.write(sizeof preamble, bytes_of(header));
  file.write(0, std::as_bytes(std::span(&preamble, 1)));
}

}  // namespace

Path payload_file(const Path& slot_folder, std::uint64_t number) {
  return slot_folder / (checksum_text(number) += payload_file_extension);
}

std::optional<Checkpoint> read_slot_header(const Path& slot) {
  const File file(slot, File::Mode::read);
  Preamble preamble;
  if (!file.read(0, std::as_writable_bytes(std::span(&preamble, 1)))) slot_damaged(slot, "it is cut short");
  if (preamble.magic != Preamble{}.magic) slot_damaged(slot, "it does not start as a checkpoint does");
  if (preamble.own_checksum != preamble.computed_checksum())
    slot_damaged(slot, "its preamble fails its checksum");
  require_known_format(slot, preamble.version);
  if (preamble.header_bytes == 0) return std::nullopt;
  if (preamble.header_bytes > file.size()) slot_damaged(slot, "it is cut short");

  std::string header(preamble.header_bytes, '\0');
  if (!file.read(sizeof preamble, std::as_writable_bytes(std::span(header))))
    slot_damaged(slot, "it is cut short");
  if (checksum(bytes_of(header)) != preamble.header_checksum)
    slot_damaged(slot, "its header fails its checksum");
  return decode<Checkpoint>(header, to_text(slot));
}

void invalidate_slot(const Path& slot) { write_header_text(slot, "", format_version); }

void write_slot_header(const Path& slot, const Checkpoint& checkpoint, std::uint32_t least_version) {
  const auto header = encode(checkpoint);
  const auto& layout = checkpoint.snapshot.layout;
  const auto payloads = layout.all_payloads();
  const auto room = payloads.empty() ? layout.checksums_offset : payloads.front().offset;
  if (sizeof(Preamble) + header.size() > room) fail(ExitCode::bug, "A checkpoint's header outgrew its room.");
  if (header.size() > UINT32_MAX)
    fail(ExitCode::storage, "A checkpoint cannot describe as many as {} buffers.", payloads.size());
  if (checkpoint.snapshot.cursor.fuel > 0) least_version = std::max(least_version, stopped_items_version);
  if (!layout.payload_files().empty()) least_version = std::max(least_version, payload_files_version);
  write_header_text(slot, header,
                    std::max(least_version, checkpoint.changes > 0 ? changed_run_version : format_version));
}

SlotReader::SlotReader(const Path& slot, const Snapshot& snapshot) : file_(slot, File::Mode::read) {
  const auto& layout = snapshot.layout;
  if (layout.chunks > file_.size() / 8) slot_damaged(slot, "it is cut short");
  checksums_.resize(layout.chunks);
  const auto table = std::as_writable_bytes(std::span(checksums_));
  if (!file_.read(layout.checksums_offset, table)) slot_damaged(slot, "it is cut short");
  if (checksum(table) != snapshot.digest) slot_damaged(slot, "its table of checksums fails its own");
  for (const auto& payload : layout.all_payloads()) {
    const bool inside = !payload.shape.empty() && payload.first_chunk <= layout.chunks &&
                        (payload.file != 0 || payload.bytes() <= file_.size()) &&
                        payload.offset <= file_.size() &&
                        divide_up(payload.bytes(), chunk_bytes) <= layout.chunks - payload.first_chunk;
    if (!inside) slot_damaged(slot, "its header describes more than it holds");
  }
}

void SlotReader::read(const Payload& payload, std::uint64_t offset, std::span<std::byte> to) const {
  std::optional<File> own;
  if (payload.file != 0) {
    const Path path = payload_file(file_.path().parent_path(), payload.file);
    if (!is_file(path))
      slot_damaged(file_.path(), fmt::format("it needs {} beside it, which holds '{}'",
                                             to_text(path.filename()), payload.name));
    own.emplace(path, File::Mode::read);
  }
  const File& file = own ? *own : file_;
  const auto start = own ? offset : payload.offset + offset;
  const auto read_chunk = [&](std::uint64_t number, std::vector<std::byte>& /*buffer*/) {
    const auto done = number * chunk_bytes;
    const auto chunk = to.subspan(done, std::min<std::uint64_t>(chunk_bytes, to.size() - done));
    if (!file.read(start + done, chunk)) slot_damaged(file.path(), "it is cut short");
    if (checksum(chunk) != checksums_[payload.first_chunk + (offset + done) / chunk_bytes]) {
      slot_damaged(file.path(),
                   fmt::format("'{}' fails its checksum from byte {}", payload.name, offset + done));
    }
  };
  run_pipeline(divide_up(to.size(), chunk_bytes), read_chunk, [](auto&&...) {});
}

void SlotReader::read(const Payload& payload, const ByteSink& sink) const {
  run_pipeline(
      divide_up(payload.bytes(), chunk_bytes),
      [&](std::uint64_t chunk, std::vector<std::byte>& copy) {
        copy.resize(std::min(chunk_bytes, payload.bytes() - chunk * chunk_bytes));
        read(payload, chunk * chunk_bytes, copy);
      },
      [&](std::uint64_t /*chunk*/, const std::vector<std::byte>& copy) { sink(copy); });
}

std::vector<std::byte> SlotReader::checksums_of(const Payload& payload) const {
  const auto entries = std::as_bytes(
      std::span(checksums_).subspan(payload.first_chunk, divide_up(payload.bytes(), chunk_bytes)));
  return {entries.begin(), entries.end()};
}

SlotWriter::SlotWriter(const Path& slot, const SlotLayout& layout, bool will_be_flushed)
    : file_(slot, File::Mode::update), will_be_flushed_(will_be_flushed) {
  // The room of a payload that has moved into a file of its own is given back.
  if (!layout.payload_files().empty() && file_.size() > layout.file_bytes() + 8 * mib)
    file_.truncate(layout.file_bytes());
  file_.reserve(layout.file_bytes());
  mapping_ = Mapping(slot, Mapping::Access::write, 0, layout.file_bytes());
  table_ = mapping_.bytes().subspan(layout.checksums_offset);
}

void SlotWriter::make_file(const Payload& payload) {
  const Path path = payload_file(file_.path().parent_path(), payload.file);
  File(path, File::Mode::update).reserve(payload.bytes());
  new_files_[payload.file] = Mapping(path, Mapping::Access::write, 0, payload.bytes());
}

void SlotWriter::write(const Payload& payload, std::uint64_t offset, std::span<const std::byte> from) {
  const auto whole =
      payload.file != 0 ? new_files_.at(payload.file).bytes() : mapping_.bytes().subspan(payload.offset);
  for (std::uint64_t done = 0; done < from.size(); done += chunk_bytes) {
    const auto chunk = from.subspan(done, std::min<std::uint64_t>(chunk_bytes, from.size() - done));
    const auto place = whole.subspan(offset + done, chunk.size());
    const auto entry = table_.subspan(8 * (payload.first_chunk + (offset + done) / chunk_bytes), 8);
    const auto sum = checksum(chunk);
    // The old checksum only says where a comparison is worthwhile: the bytes may have been torn since.
    if (std::memcmp(entry.data(), &sum, 8) == 0 &&
        std::memcmp(place.data(), chunk.data(), chunk.size()) == 0) {
      continue;
    }
    prefault(place, true);
    std::memcpy(place.data(), chunk.data(), chunk.size());
    std::memcpy(entry.data(), &sum, 8);
  }
  if (will_be_flushed_ && payload.file == 0 && from.size() >= chunk_bytes)
    file_.start_writing_back(payload.offset + offset, from.size());
}

std::vector<std::byte> SlotWriter::checksums_of(const Payload& payload) const {
  const auto entries = table_.subspan(8 * payload.first_chunk, 8 * divide_up(payload.bytes(), chunk_bytes));
  return {entries.begin(), entries.end()};
}

void SlotWriter::keep(const Payload& payload, std::span<const std::byte> checksums) {
  std::ranges::copy(checksums, table_.subspan(8 * payload.first_chunk).begin());
}

std::uint64_t SlotWriter::digest(std::uint64_t begin, std::uint64_t end) const {
  return checksum(table_.first(8 * end).subspan(8 * begin));
}

}  // namespace stint
