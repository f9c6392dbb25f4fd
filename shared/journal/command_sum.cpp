#include "shared/journal/command_sum.hpp"

#include <algorithm>

#include "shared/base/checksum.hpp"
#include "shared/journal/programs.hpp"

namespace stint::journal {
namespace {

constexpr std::uint64_t upper_half = ~std::uint64_t{0} << 32;

// These commands end with their one field of varying length.
std::size_t shape_bytes_of(std::uint16_t type, std::size_t all) {
  static const auto of_write = encoded_size(Write{});
  static const auto of_fill = encoded_size(Fill{});
  static const auto of_launch = encoded_size(Launch{});
  if (type == Write::type) return of_write;
  if (type == Fill::type) return of_fill;
  return type == Launch::type ? of_launch : all;
}

}  // namespace

bool CommandSum::is_like(const CommandSum& other) const {
  if (type != other.type || shape != other.shape) return false;
  return type == Write::type || (type == Launch::type && ((whole ^ other.whole) & upper_half) == 0);
}

std::uint64_t CommandSummer::sum_of_launch(Bytes body) {
  const auto all = checksum(body);
  decode_into(body, launch_);
  bool has_structs = false;
  for (auto& argument : launch_.arguments) {
    if (argument.value.size() <= sizeof(std::uint64_t)) continue;
    std::ranges::fill(argument.value, 0);
    has_structs = true;
  }
  const auto without_structs = has_structs ? checksum(view_bytes(encode(launch_))) : all;
  return (without_structs & upper_half) | (all & ~upper_half);
}

CommandSum CommandSummer::sum(std::uint16_t type, Wishes wishes, Bytes body) {
  if (type == Release::type) return {type, 0, decode<Release>(view_text(body)).object};
  if (type == Stage::type) {
    const auto part = decode<Stage>(view_text(body));
    if (!part.continues) staged_.clear();
    if (staged_.size() > most_staged_bytes) reject("a program is too large");
    staged_ += view_text(part.bytes);
    return {type};
  }
  const auto shape = checksum(body.first(std::min(shape_bytes_of(type, body.size()), body.size())));
  const auto whole = type == BuildProgram::type ? checksum(view_bytes(summed_bytes(decode<Recipe>(staged_))))
                     : type == Launch::type     ? sum_of_launch(body)
                                                : checksum(body);
  return {type, static_cast<std::uint32_t>(shape + (wishes.timing ? 1 : 0)), whole};
}

}  // namespace stint::journal
