#include "supervisor/job/input/png_dataset.hpp"

#include <boost/crc.hpp>
#include <boost/endian/conversion.hpp>
#include <memory>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_NO_THREAD_LOCALS
#include <stb_image.h>

#include "shared/base/error.hpp"
#include "shared/store/input_file.hpp"
#include "supervisor/job/input/element_converter.hpp"

namespace stint {
namespace {

// stb_image skips the checksums, so it would give wrong pixels for a damaged file.
bool png_checksums_hold(std::string_view chunks) {
  const auto number_at = [&](std::size_t at) {
    return boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(&chunks[at]));
  };
  // A chunk is its data's length, a type, the data and a checksum of the two.
  while (chunks.size() >= 12 && number_at(0) <= chunks.size() - 12) {
    const std::size_t length = number_at(0);
    boost::crc_32_type sum;
    sum.process_bytes(&chunks[4], 4 + length);
    if (sum.checksum() != number_at(8 + length)) return false;
    if (chunks.substr(4, 4) == "IEND") return true;
    chunks.remove_prefix(12 + length);
  }
  return false;
}

}  // namespace

Dataset read_png_dataset(const DatasetFile& file, const ByteSink& sink) {
  const InputFile input(file.path);
  if (input.size() > gib)
    refuse("{} is larger than the limit of 1 GiB for a PNG.\nSave it as .npy.", input.name());
  const auto bytes = input.text_at(0, input.size());
  if (!bytes.starts_with("\x89PNG\r\n\x1a\n"))
    refuse("{} is not a PNG picture.\nSave it as one, or change `format`.", input.name());
  if (!png_checksums_hold(std::string_view(bytes).substr(8)))
    refuse("{} is damaged or cut short.\nCopy or save it again.", input.name());

  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  const auto own_type = stbi_is_16_bit_from_memory(data, size) != 0 ? ElementType::u16 : ElementType::u8;
  int width = 0;
  int height = 0;
  int channels = 0;
  const int wanted = file.format == FileFormat::rgba ? 4 : 0;
  const std::unique_ptr<void, void (*)(void*)> pixels(
      own_type == ElementType::u16
          ? static_cast<void*>(stbi_load_16_from_memory(data, size, &width, &height, &channels, wanted))
          : stbi_load_from_memory(data, size, &width, &height, &channels, wanted),
      stbi_image_free);
  if (!pixels) {
    const char* reason = stbi_failure_reason();
    refuse("{} cannot be decoded: {}.\nSave it again, or as .npy.", input.name(),
           reason != nullptr ? reason : "it is damaged");
  }

  Dataset dataset{file.type.value_or(own_type),
                  {static_cast<std::uint64_t>(height), static_cast<std::uint64_t>(width)}};
  if (wanted != 0) channels = wanted;
  if (channels > 1) dataset.shape.push_back(static_cast<std::uint64_t>(channels));
  ElementConverter converter(dataset.type, sink);
  const auto* sample = static_cast<const std::byte*>(pixels.get());
  const auto count = element_count(dataset.shape);
  for (std::uint64_t at = 0; at < count; ++at, sample += traits(own_type).bytes) {
    const Number value = load_element(own_type, sample);
    if (converter.add(value)) continue;
    refuse("{}: element {} is {}", input.name(), to_text(index_in(dataset.shape, at)),
           converter.misfit_text(value));
  }
  converter.flush();
  return dataset;
}

}  // namespace stint
