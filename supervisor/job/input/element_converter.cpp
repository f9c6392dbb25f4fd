#include "supervisor/job/input/element_converter.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace stint {

ElementConverter::ElementConverter(ElementType type, ByteSink sink)
    : type_(type), element_bytes_(traits(type).bytes), sink_(std::move(sink)), piece_(mib) {}

bool ElementConverter::add(const Number& value) {
  std::byte* element = piece_.data() + used_;
  if (!store_element(type_, value, element)) return false;
  if (type_ == ElementType::f16 || type_ == ElementType::f32) {
    constexpr double largest_half = 65504;
    const double size = std::abs(as_double(value));
    const bool may_overflow = size > largest_half && std::isfinite(size);
    if (may_overflow && std::isinf(as_double(load_element(type_, element)))) return false;
  }
  used_ += element_bytes_;
  if (used_ == piece_.size()) flush();
  return true;
}

void ElementConverter::flush() {
  if (used_ > 0) sink_(std::span(piece_).first(std::exchange(used_, 0)));
}

std::string ElementConverter::misfit_text(const Number& value) const {
  return fmt::format("{}, which {} cannot hold.\nCorrect the value, or give the buffer a type that holds it.",
                     to_text(value), traits(type_).name);
}

}  // namespace stint
