#include "supervisor/arrays/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#include "shared/base/error.hpp"
#include "supervisor/arrays/statistics.hpp"

namespace stint {
namespace {

constexpr std::uint8_t nan_grey = 128;

// The colours grow steadily brighter, so the picture also reads in grey and to the colour-blind.
std::array<std::uint8_t, 3> map_colour(double share) {
  constexpr std::array<std::array<double, 3>, 6> stops{
      {{4, 4, 24}, {48, 24, 112}, {140, 40, 132}, {220, 80, 80}, {250, 164, 48}, {255, 250, 200}}};
  const double place = share * (stops.size() - 1);
  const auto below = std::min(stops.size() - 2, static_cast<std::size_t>(place));
  std::array<std::uint8_t, 3> colour{};
  for (std::size_t c = 0; c < 3; ++c) {
    colour.at(c) = static_cast<std::uint8_t>(std::lround(
        std::lerp(stops.at(below).at(c), stops.at(below + 1).at(c), place - static_cast<double>(below))));
  }
  return colour;
}

}  // namespace

bool is_picture(const Shape& shape) {
  return shape.size() == 2 || (shape.size() == 3 && (shape[2] == 1 || shape[2] == 3 || shape[2] == 4));
}

void write_png(const Contents& contents, const ByteSink& sink) {
  constexpr std::uint64_t most_pixels = std::uint64_t{1} << 27;
  const Shape& shape = contents.shape;
  if (!is_picture(shape)) {
    refuse(
        "'{}' has the shape {}, and a picture needs [height, width], or that with 3 or 4 channels.\n"
        "Give it one with --shape, or export it as .npy or .csv.",
        contents.name, to_text(shape));
  }
  if (shape[0] * shape[1] == 0 || shape[0] * shape[1] > most_pixels) {
    refuse("'{}' has {}, and a picture has from 1 to {}.", contents.name,
           count_text(shape[0] * shape[1], "pixel"), count_text(most_pixels));
  }
  const bool mapped = shape.size() == 2 || shape[2] == 1;
  const Statistics range = statistics_of(contents);
  const bool is_float = traits(contents.type).kind == 'f';
  const double low = mapped ? range.low : std::min(0.0, range.low);
  const double high = mapped ? range.high : std::max(is_float ? 1.0 : 255.0, range.high);

  // If a few values are far above the rest, a linear scale would show little but black.
  const double mean = range.mean && std::isfinite(*range.mean) ? *range.mean : high;
  const double typical = std::max(1e-6, (mean / 2 - low / 2) / (high / 2 - low / 2));
  const auto bent = [&](double share) {
    return typical < 0.05 ? std::log1p(share / typical) / std::log1p(1 / typical) : share;
  };

  // Alpha is scaled by itself, so that one bright colour does not make the whole picture transparent.
  const bool has_alpha = !mapped && shape[2] == 4;
  double opaque = is_float ? 1 : 255;
  std::uint64_t position = 0;
  if (has_alpha)
    each_element(contents, [&](const std::byte* element) {
      if (position++ % 4 == 3) opaque = std::max(opaque, as_double(load_element(contents.type, element)));
    });

  std::vector<std::uint8_t> pixels;
  each_element(contents, [&](const std::byte* element) {
    const double value = as_double(load_element(contents.type, element));
    const auto [from, to] =
        has_alpha && pixels.size() % 4 == 3 ? std::pair(0.0, opaque) : std::pair(low, high);
    const double share = value > from ? std::min(1.0, (value / 2 - from / 2) / (to / 2 - from / 2)) : 0;
    if (std::isnan(value)) {
      pixels.insert(pixels.end(), mapped ? 3 : 1, nan_grey);
    } else if (mapped) {
      std::ranges::copy(map_colour(bent(share)), std::back_inserter(pixels));
    } else {
      pixels.push_back(static_cast<std::uint8_t>(std::lround(255 * share)));
    }
  });

  std::vector<std::byte> file;
  const auto collect = [](void* to, void* data, int size) {
    static_cast<std::vector<std::byte>*>(to)->assign(static_cast<std::byte*>(data),
                                                     static_cast<std::byte*>(data) + size);
  };
  const int channels = mapped ? 3 : static_cast<int>(shape[2]);
  if (stbi_write_png_to_func(collect, &file, static_cast<int>(shape[1]), static_cast<int>(shape[0]), channels,
                             pixels.data(), 0) == 0) {
    throw std::bad_alloc();
  }
  sink(file);
}

}  // namespace stint
