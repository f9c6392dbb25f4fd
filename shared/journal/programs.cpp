#include "shared/journal/programs.hpp"

#include "shared/base/checksum.hpp"
#include "shared/journal/named.hpp"

namespace stint::journal {
namespace {

constexpr std::string_view container_mark = "STINTBIN";

struct Container {
  // The prelude is part of a stored binary, so a change to how it reads a box needs a new version too.
  static constexpr std::uint32_t this_version = 1;
  std::uint32_t version = this_version;
  std::uint64_t sum = 0;
  Bytes recipe;
  static auto fields(auto& s) { return std::tie(s.version, s.sum, s.recipe); }
};

}  // namespace

std::string to_answer(const BuildResult& result) { return encode_named(result); }

BuildResult from_answer(std::string_view answer) { return decode_named<BuildResult>(answer, "build_result"); }

std::string to_container(const Recipe& recipe) {
  const auto body = encode_named(recipe);
  return std::string(container_mark) +
         encode(Container{.sum = checksum(view_bytes(body)), .recipe = view_bytes(body)});
}

bool is_container(std::string_view binary) { return binary.starts_with(container_mark); }

std::optional<Recipe> from_container(std::string_view binary) {
  if (!is_container(binary)) return std::nullopt;
  try {
    // Programs that cache binaries as text add a zero byte, so more may follow.
    Container container;
    Decoder(view_bytes(binary.substr(container_mark.size()))).get(container);
    if (container.version != Container::this_version || container.sum != checksum(container.recipe)) {
      return std::nullopt;
    }
    return decode_named<Recipe>(view_text(container.recipe), "recipe");
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace stint::journal
