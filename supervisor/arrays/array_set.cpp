#include "supervisor/arrays/array_set.hpp"

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/base/nearest.hpp"
#include "supervisor/arrays/npy_elements.hpp"

namespace stint {

std::shared_ptr<Scratch> Contents::copy() const {
  auto scratch = std::make_shared<Scratch>(bytes());
  auto end = scratch->bytes().begin();
  read([&](std::span<const std::byte> piece) { end = std::ranges::copy(piece, end).out; });
  return scratch;
}

Contents held_contents(Contents contents, const std::function<void(std::span<std::byte>)>& fill) {
  auto scratch = std::make_shared<Scratch>(contents.bytes());
  if (contents.bytes() > 0) fill(scratch->bytes());
  contents.read = [scratch](const ByteSink& sink) { sink(scratch->bytes()); };
  return contents;
}

Contents payload_contents(const Stored& stored, const Payload& payload) {
  const SlotReader reader(stored.slot, stored.snapshot());
  return held_contents({payload.name, payload.type, payload.shape},
                       [&](auto to) { reader.read(payload, 0, to); });
}

Contents npy_contents(const Path& file) {
  const NpyHeader header = read_npy_header(file);
  const auto read = [file](const ByteSink& sink) { read_npy_elements(file, read_npy_header(file), sink); };
  return {to_text(file.stem()), header.type, header.shape, read, {}, header.item};
}

void ArraySet::warn_of_newer(const std::vector<Fault>& faults) {
  for (const auto& fault : faults)
    warnings.push_back(fault.problem + " This is the newest checkpoint that is sound.");
}

void require_known(const Path& path, const std::optional<std::string>& name,
                   const std::vector<std::string>& known) {
  if (!name || std::ranges::find(known, *name) != known.end()) return;
  refuse("{} holds no buffer '{}'. {}", to_text(path), *name, suggestion(*name, known));
}

}  // namespace stint
