// The files in tests/fixtures/format-N/structs hold the samples below, as a Stint of that format wrote them.
#include <fstream>
#include <iterator>

#include "shared/journal/command_sum.hpp"
#include "shared/journal/named.hpp"
#include "tests/unit/error_of.hpp"
#include "worker/exec/saved_memory.hpp"

namespace stint::exec {
namespace {

// The members' values differ, so that one that is read in another's place shows.
journal::KernelDescription sample_kernel() {
  const journal::Parameter parameter{journal::Parameter::Kind::image, 1, "picture", "image2d_t", 2, 3, 4};
  return {"blur", "vec_type_hint(float)", {parameter, {}}, {5, 6, 7}, 8, 9, 10, 11};
}

journal::Recipe sample_recipe() {
  using Step = journal::Recipe::Step;
  const journal::Recipe compiled{.step = Step::compile,
                                 .source = "kernel void blur() {}",
                                 .options = "-DA",
                                 .folder = "/home",
                                 .headers = {{"a.h", "#define B"}},
                                 .included_sum = 12,
                                 .has_prelude = true};
  const journal::Recipe foreign{.step = Step::load_foreign, .binary = std::string("\0\xff", 2)};
  return {.step = Step::link,
          .options = "-cl-no-signed-zeros",
          .inputs = {compiled, foreign},
          .is_complete = true,
          .binary_type = 13,
          .binary = "linked",
          .kernels = {sample_kernel()}};
}

journal::BuildResult sample_result() { return {-11, "a warning", 14, {sample_kernel()}, true}; }

SavedContext sample_context() {
  const StorageDescription buffer{{17, 18, 19, true}, {}, 20, "blur.sums", "float*", 21, 22, 23};
  const StorageDescription image{{}, {24, 25, 26, 27, 28, 29, {30, 31, 32}}, 33};
  const ObjectsDescription objects{.programs = {{15, 16, sample_recipe()}},
                                   .storage = {buffer, image},
                                   .sub_buffers = {{34, 35, 36, 37, 38}},
                                   .buffer_images = {{{39, 40, 41, 42, 43, 44, {45, 46, 47}}}},
                                   .samplers = {{48, false, 49, 50}}};
  return {{51, objects, "staged", "printed"}, {52, 53}};
}

// This is a BuildResult that has gained, lost, renamed and reordered members.
struct LaterResult {
  std::uint32_t added = 7;
  bool renamed = false;
  std::string log;
  static auto fields(auto& s) {
    return std::tuple(keyed("added", s.added), keyed("may_print", s.renamed), keyed("log", s.log));
  }
};

class StoredStructs : public testing::TestWithParam<const char*> {
 protected:
  static std::string stored(const std::string& name) {
    std::ifstream file(fmt::format("{}/{}/structs/{}", STINT_FIXTURES, GetParam(), name), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
};

TEST_P(StoredStructs, AreReadWhole) {
  using journal::encode;
  EXPECT_EQ(encode(journal::decode_named<SavedContext>(stored("context"), "context")),
            encode(sample_context()));
  EXPECT_EQ(encode(journal::from_answer(stored("build-result"))), encode(sample_result()));
  const auto recipe = journal::from_container(stored("program-binary"));
  EXPECT_EQ(encode(recipe.value_or(journal::Recipe())), encode(sample_recipe()));
}

TEST_P(StoredStructs, AreReadIntoStructsThatHaveChanged) {
  const auto later = journal::decode_named<LaterResult>(stored("build-result"), "build_result");
  EXPECT_EQ(later.added, 7U);
  EXPECT_TRUE(later.renamed);
  EXPECT_EQ(later.log, "a warning");
}

TEST_P(StoredStructs, AreRefusedIfCutShortOrTooLong) {
  const auto whole = stored("context");
  for (const auto& damaged : {whole.substr(0, whole.size() - 1), whole + '\0'}) {
    EXPECT_THAT(error_of([&] { journal::decode_named<SavedContext>(damaged, "context"); }, ExitCode::storage),
                HasSubstr("damaged"));
  }
}

INSTANTIATE_TEST_SUITE_P(Formats, StoredStructs, testing::Values("format-1", "format-3"));

TEST(StoredRecipe, HasTheSumThatFormat1GaveItInAHistory) {
  const auto recipe = journal::encode(sample_recipe());
  journal::CommandSummer summer;
  const auto sum_of = [&]<typename Command>(const Command& command) {
    return summer.sum(Command::type, {}, journal::view_bytes(journal::encode(command))).whole;
  };
  sum_of(journal::Stage{journal::view_bytes(recipe)});
  EXPECT_EQ(sum_of(journal::BuildProgram{}), 0xc8651f8b0144d905U);
}

TEST(StoredRecipe, IsRefusedIfNestedTooDeeply) {
  journal::Recipe recipe;
  for (int depth = 0; depth < 200; ++depth) recipe = {.inputs = {recipe}};
  for (const auto& stored : {journal::encode(recipe), journal::encode_named(recipe)}) {
    EXPECT_THAT(
        error_of([&] { journal::decode_named<journal::Recipe>(stored, "recipe"); }, ExitCode::storage),
        HasSubstr("nested too deeply"));
  }
}

}  // namespace
}  // namespace stint::exec
