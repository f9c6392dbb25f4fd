#include "client/objects/given_binaries.hpp"

#include <fmt/format.h>

#include "shared/base/checksum.hpp"
#include "shared/journal/meeting_place.hpp"
#include "shared/platform/files.hpp"

namespace stint::client {
namespace {

// A full folder of recent recipes replaces the folder of older ones, so those that are in use stay.
constexpr std::size_t most_recent_recipes = 4096;

Path recipes_folder() { return user_state_folder() / "binaries"; }

// Programs that cache binaries as text add or drop zero bytes at the end.
std::string recipe_name(const Device& device, std::string_view binary) {
  const auto driver = device.answers.text(CL_DEVICE_NAME) + device.answers.text(CL_DRIVER_VERSION);
  return fmt::format("{}-{}", checksum_text(checksum(bytes_of(driver))),
                     checksum_text(checksum(bytes_of(binary.substr(0, binary.find_last_not_of('\0') + 1)))));
}

void keep_recipe(const std::string& name, std::string_view container) {
  const Path recent = recipes_folder() / "recent";
  make_folder(user_state_folder());
  make_new_folder(recipes_folder(), Privacy::private_to_user);
  if (list_folder(recent).size() >= most_recent_recipes) {
    remove_tree(recipes_folder() / "older");
    rename_path(recent, recipes_folder() / "older");
  }
  make_folder(recent);
  replace_file(recent / name, container, Durability::unflushed);
}

}  // namespace

void remember_binary(const Device& device, std::string_view binary, const journal::Recipe& recipe) {
  if (recipe.step == journal::Recipe::Step::load_foreign ||
      recipe.step == journal::Recipe::Step::build_foreign)
    return;
  try {
    keep_recipe(recipe_name(device, binary), journal::to_container(recipe));
  } catch (const Error&) {
    return;
  }
}

std::optional<journal::Recipe> recipe_of_binary(const Device& device, std::string_view binary) {
  const auto name = recipe_name(device, binary);
  const Path recent = recipes_folder() / "recent" / name;
  const Path path = is_file(recent) ? recent : recipes_folder() / "older" / name;
  std::optional<journal::Recipe> recipe;
  try {
    recipe = journal::from_container(journal::read_private_file(path).value_or(""));
  } catch (const Error&) {
    return std::nullopt;
  }
  if (!recipe) return std::nullopt;
  if (path != recent) remember_binary(device, binary, *recipe);
  recipe->binary = binary;
  return recipe;
}

}  // namespace stint::client
