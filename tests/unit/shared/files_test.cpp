#include "shared/platform/files.hpp"

#include "shared/platform/machine/slow_close.hpp"
#include "tests/unit/error_of.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint {
namespace {

class Files : public testing::Test {
 protected:
  static void write_text(File& file, std::uint64_t offset, std::string_view text) {
    file.write(offset, std::as_bytes(std::span(text)));
  }

  TemporaryFolder folder;
};

TEST_F(Files, ThatAreFreedLateDoNotKeepTheirFolder) {
  make_folder(folder / "inner");
  File(folder / "inner/large", File::Mode::update).reserve(65 * mib);
  LateFreeing late;
  late.remove(folder / "inner/large");
  late.remove(folder / "inner/missing");
  remove_folder_if_empty(folder / "inner");
  EXPECT_FALSE(path_exists(folder / "inner"));
}

TEST_F(Files, ReadsAndWritesAtPositions) {
  File file(folder / "ü 日本", File::Mode::update);
  EXPECT_EQ(file.size(), 0U);
  write_text(file, 3, "def");
  write_text(file, 0, "abc");
  file.flush();
  std::string text(4, ' ');
  EXPECT_TRUE(file.read(2, std::as_writable_bytes(std::span(text))));
  EXPECT_EQ(text, "cdef");
  EXPECT_FALSE(file.read(3, std::as_writable_bytes(std::span(text))));
  EXPECT_EQ(folder.read("ü 日本"), "abcdef");
}

TEST_F(Files, ReservesZerosAndNeverShrinks) {
  File file(folder.write("a", "ab"), File::Mode::update);
  file.reserve(5);
  file.reserve(1);
  file.reserve(0);
  EXPECT_EQ(folder.read("a"), std::string("ab\0\0\0", 5));
  file.truncate(1);
  EXPECT_EQ(folder.read("a"), "a");
}

TEST_F(Files, FollowsAMoveAndARename) {
  File first(folder / "a", File::Mode::update);
  File second(folder / "b", File::Mode::update);
  second = std::move(first);
  EXPECT_EQ(second.path(), folder / "a");
  rename_path(folder / "a", folder / "b");
  write_text(second, 0, "x");
  EXPECT_EQ(folder.read("b"), "x");
}

TEST_F(Files, RenamesFoldersAndRemovesFiles) {
  folder.write("old/a", "x");
  rename_path(folder / "old", folder / "new");
  flush_folder(folder.path());
  EXPECT_EQ(folder.read("new/a"), "x");
  remove_file(folder / "new/a");
  remove_file(folder / "new/a");
  EXPECT_TRUE(std::filesystem::is_empty(folder / "new"));
}

TEST_F(Files, TellsKindsAndSameness) {
  const Path file = folder.write("a/b", "x");
  std::filesystem::create_hard_link(file, folder / "link");
  EXPECT_EQ(path_kind(file), PathKind::file);
  EXPECT_EQ(path_kind(folder / "a"), PathKind::folder);
  EXPECT_EQ(path_kind(folder / "c"), PathKind::missing);
  EXPECT_TRUE(is_same_file(file, folder / "link"));
  EXPECT_FALSE(is_same_file(file, folder.write("copy", "x")));
  EXPECT_FALSE(is_same_file(folder / "c", folder / "c"));
}

TEST_F(Files, MakesFoldersOnTheWay) {
  make_folder(folder / "a/b/c/");
  make_folder(folder / "a/b");
  EXPECT_TRUE(std::filesystem::is_directory(folder / "a/b/c"));
  EXPECT_EQ(folder_above(folder / "a/b/"), folder / "a");
  EXPECT_THAT(error_of([&] { make_folder(folder.write("file", "")); }, ExitCode::bad_input),
              HasSubstr("is a file"));
}

TEST_F(Files, RemovesATreeButNotWhatItLinksTo) {
  folder.write("kept/a", "x");
  const Path tree = make_temporary_folder();
  make_folder(tree / "b/c");
  std::filesystem::create_directory_symlink(folder / "kept", tree / "b/link");
  remove_folder_if_empty(tree);
  EXPECT_TRUE(is_folder(tree));
  remove_tree(tree);
  remove_tree(tree);
  EXPECT_FALSE(std::filesystem::exists(tree));
  EXPECT_EQ(folder.read("kept/a"), "x");
}

TEST_F(Files, TriesARenameButReportsOtherFailures) {
  EXPECT_TRUE(try_rename_path(folder.write("a", "x"), folder / "b"));
  EXPECT_EQ(folder.read("b"), "x");
  EXPECT_THAT(error_of([&] { try_rename_path(folder / "a", folder / "b"); }, ExitCode::storage),
              HasSubstr("Cannot rename"));
}

TEST_F(Files, StampsEveryChange) {
  const Path path = folder.write("a", "one");
  const auto first = file_stamp(path);
  EXPECT_EQ(file_stamp(path), first);
  const auto time = last_write_time(path);
  last_write_time(folder.write("b", "two"), time);
  rename_path(folder / "b", path);
  const auto replaced = file_stamp(path);
  EXPECT_NE(replaced, first);
  last_write_time(path, time - 1h);
  EXPECT_NE(file_stamp(path), replaced);
}

TEST_F(Files, NamesTheFileInEachFailure) {
  const Path absent = folder / "absent";
  EXPECT_THAT(error_of([&] { const File file(absent, File::Mode::read); }, ExitCode::storage),
              HasSubstr(to_text(absent)));
  EXPECT_THAT(error_of([&] { rename_path(absent, folder / "b"); }, ExitCode::storage),
              HasSubstr(to_text(absent)));
  EXPECT_THAT(error_of([&] { file_stamp(absent); }, ExitCode::storage), HasSubstr(to_text(absent)));
  File read_only(folder.write("a", "x"), File::Mode::read);
  EXPECT_THAT(error_of([&] { write_text(read_only, 0, "y"); }, ExitCode::storage),
              HasSubstr("Cannot write " + to_text(folder / "a")));
}

}  // namespace
}  // namespace stint
