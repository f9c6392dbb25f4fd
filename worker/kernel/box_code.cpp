#include "worker/kernel/box_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace stint {
namespace {

class BitString {
 public:
  void add(std::uint64_t value, unsigned width) {
    constexpr unsigned word_bits = 30;
    constexpr unsigned capacity = 89;
    constexpr unsigned most_width = 63;
    fits_ = fits_ && width <= most_width && value >> width == 0 && used_ + width <= capacity;
    for (unsigned bit = 0; fits_ && bit < width; ++bit, ++used_) {
      words_[used_ / word_bits] |= (value >> bit & 1) << used_ % word_bits;
    }
  }
  [[nodiscard]] unsigned used() const { return used_; }
  [[nodiscard]] std::optional<Extents> words() const { return fits_ ? std::optional(words_) : std::nullopt; }

 private:
  Extents words_{0, 0, box_mark};
  unsigned used_ = 0;
  bool fits_ = true;
};

unsigned width_of(std::uint64_t value) { return static_cast<unsigned>(std::bit_width(value)); }

std::optional<Extents> usual_code(const Range& range, const Extents& offset, const Box& box) {
  const auto last_of = [&](unsigned d) {
    return box.size[d] == range.global[d] ? 0 : range.global[d] / range.local[d] - 1;
  };
  const unsigned entry_bits = range.dimensions == 1 ? 6 : 5;
  BitString bits;
  bits.add(range.dimensions, 2);
  bits.add(range.has_local ? 1 : 0, 1);
  for (unsigned d = 0; d < range.dimensions; ++d) {
    bits.add(width_of(last_of(d)), entry_bits);
    if (d + 1 < range.dimensions) bits.add(width_of(offset[d]), entry_bits);
  }
  for (unsigned d = 0; d < range.dimensions; ++d) {
    bits.add(box.offset[d] / range.local[d], width_of(last_of(d)));
    bits.add(last_of(d), width_of(last_of(d)));
    bits.add(offset[d], width_of(offset[d]));
  }
  return bits.words();
}

}  // namespace

// A single work-group needs the most bits, since it covers no dimension in full.
bool is_too_wide_for_code(const Range& range, const Extents& offset) {
  return !usual_code(range, offset, {.size = range.local});
}

std::optional<BoxCode> box_code(const Range& range, const Extents& offset, const Box& box,
                                bool compiles_layout) {
  if (!compiles_layout && !is_too_wide_for_code(range, offset))
    return BoxCode{*usual_code(range, offset, box)};
  Extents last{};
  for (unsigned d = 0; d < 3; ++d) last[d] = range.global[d] / range.local[d] - 1;
  // The widths do not follow the range, so that few ranges need a build of their own.
  const unsigned width = range.dimensions == 1 && last[0] < box_mark ? 30 : 44 / range.dimensions;
  const bool has_room = width_of(std::ranges::max(last)) <= width;
  BitString bits;
  const auto field = [&](std::uint64_t value, unsigned its_width, std::uint64_t added) {
    bits.add(value, its_width);
    return fmt::format("{{{}, {}, {}ul}},", bits.used() - its_width, its_width, added);
  };
  std::string layout;
  for (unsigned d = 0; d < range.dimensions; ++d) {
    layout += '{' + field(box.offset[d] / range.local[d], has_room ? width : width_of(last[d]), 0);
    // An extent that looked like a constant would have the compiler round differently, so a zero is added to
    // it.
    layout += has_room ? field(last[d], width, 0) : field(0, 1, last[d]);
    layout += field(0, 0, offset[d]) + "},";
  }
  if (!bits.words()) return std::nullopt;
  return BoxCode{
      *bits.words(),
      fmt::format(
          "#define STINT_DIMENSIONS {}\n#define STINT_COUNTS_GROUPS {:d}\n#define STINT_LAYOUT {{{}}}\n",
          range.dimensions, range.has_local, layout)};
}

}  // namespace stint
