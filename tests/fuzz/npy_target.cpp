#include <string>

#include "shared/store/npy.hpp"
#include "supervisor/job/input/dataset.hpp"
#include "tests/fuzz/targets.hpp"

namespace stint::fuzz {

// The input is the file. Its last byte also chooses a type to convert to.
void npy(std::string_view input) {
  const Path path = file_with("data.npy", input);
  const auto read = [&](std::optional<ElementType> type) {
    std::string bytes;
    const auto dataset = read_dataset({path, type}, [&](std::span<const std::byte> piece) {
      bytes.append(reinterpret_cast<const char*>(piece.data()), piece.size());
    });
    require(!dataset.shape.empty() && type.value_or(dataset.type) == dataset.type);
    require(bytes.size() == element_count(dataset.shape) * traits(dataset.type).bytes);
    if (dataset.plain_offset) require(input.substr(*dataset.plain_offset).starts_with(bytes));

    const auto copy =
        read_npy_header(file_with("copy.npy", npy_header(dataset.type, dataset.shape, dataset.item) + bytes));
    require(copy.type == dataset.type && copy.shape == dataset.shape && copy.item == dataset.item);
  };
  if (!accepts([&] { read(std::nullopt); })) return;
  const auto choice = static_cast<unsigned char>(input.back()) % element_types().size();
  accepts([&] { read(element_types()[choice].type); });
}

}  // namespace stint::fuzz
