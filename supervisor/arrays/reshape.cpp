#include "supervisor/arrays/reshape.hpp"

#include <algorithm>
#include <array>

#include "shared/base/error.hpp"
#include "shared/base/list_of.hpp"

namespace stint {
namespace {

constexpr std::array<std::uint64_t, 5> vector_widths{2, 3, 4, 8, 16};

struct VectorType {
  ElementType element;
  std::uint64_t width = 1;

  // OpenCL gives a vector of three the room of four.
  [[nodiscard]] std::uint64_t stride() const { return (width == 3 ? 4 : width) * traits(element).bytes; }
};

// NumPy's names go first, as in a job file, so uint8 is a byte.
VectorType vector_type_named(const std::string& name) {
  if (const auto element = element_type_named(name)) return {*element};
  for (const auto& element : element_types()) {
    for (const auto width : vector_widths) {
      if (name == fmt::format("{}{}", element.name, width)) return {element.type, width};
    }
  }
  refuse("--type cannot be \"{}\". It takes one of {}, or a vector such as float4.", name,
         fmt::join(list_of(element_types(), &ElementTraits::name), ", "));
}

[[noreturn]] void refuse_shape(const Contents& contents, const Shape& shape, const std::string& type,
                               std::uint64_t bytes) {
  const auto width = contents.bytes() % bytes == 0 ? contents.bytes() / bytes : 0;
  refuse("'{}' has {}, but {} of {} has {}.\n{}", contents.name, count_text(contents.bytes(), "byte"),
         to_text(shape), type, count_text(bytes),
         std::ranges::count(vector_widths, width) > 0
             ? fmt::format("If it holds vectors, give their type, or add their width: --shape {},{}",
                           fmt::join(shape, ","), width)
             : "Give the --shape and the --type that the kernels use.");
}

}  // namespace

Contents reshaped(const Contents& contents, const std::optional<Shape>& shape,
                  const std::optional<std::string>& type) {
  if (!shape && !type) return contents;
  const VectorType item = type ? vector_type_named(*type) : VectorType{contents.type};
  const auto type_name = type.value_or(std::string(traits(contents.type).name));
  if (!shape && contents.bytes() % item.stride() != 0) {
    refuse("'{}' has {}, which is no whole number of {}.", contents.name,
           count_text(contents.bytes(), "byte"), type_name);
  }
  Contents result{contents.name, item.element, shape.value_or(Shape{contents.bytes() / item.stride()})};
  result.number = contents.number;
  const auto items = element_count(result.shape);
  if (const auto bytes = element_count(std::array{items, item.stride()}); bytes != contents.bytes())
    refuse_shape(contents, result.shape, type_name, bytes);
  if (item.width > 1) result.shape.push_back(item.width);
  return held_contents(std::move(result), [&](std::span<std::byte> to) {
    const auto from = contents.copy();
    const auto used = item.width * traits(item.element).bytes;
    if (used == item.stride()) return void(std::ranges::copy(from->bytes(), to.begin()));
    for (std::uint64_t i = 0; i < items; ++i)
      std::ranges::copy(from->bytes().subspan(i * item.stride(), used), to.subspan(i * used).begin());
  });
}

}  // namespace stint
