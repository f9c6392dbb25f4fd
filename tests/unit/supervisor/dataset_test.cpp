#include "supervisor/job/input/dataset.hpp"

#include <limits>
#include <numeric>

#include "tests/unit/error_of.hpp"
#include "tests/unit/npy_bytes.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint {
namespace {

class Datasets : public testing::Test {
 protected:
  Dataset read(std::string_view name, std::string_view contents,
               std::optional<ElementType> type = std::nullopt, const std::vector<std::string>& columns = {}) {
    bytes.clear();
    return read_dataset({folder.write(name, contents), type, columns},
                        [this](std::span<const std::byte> piece) {
                          bytes.append(reinterpret_cast<const char*>(piece.data()), piece.size());
                        });
  }
  std::string refusal(std::string_view name, std::string_view contents, std::optional<ElementType> type,
                      const std::vector<std::string>& columns = {}) {
    return error_of([&] { read(name, contents, type, columns); });
  }

  TemporaryFolder folder;
  std::string bytes;
};

TEST_F(Datasets, PassesPlainNpyOnAsItIs) {
  std::vector<std::uint32_t> values(600'000);
  std::iota(values.begin(), values.end(), 0);
  const auto file = npy_bytes("<u4", "(1000, 600)", bytes_of(values));
  const auto dataset = read("A.NPY", file);
  EXPECT_EQ(dataset.type, ElementType::u32);
  EXPECT_EQ(dataset.shape, (Shape{1000, 600}));
  EXPECT_EQ(dataset.plain_offset, file.size() - 4 * values.size());
  EXPECT_TRUE(bytes == bytes_of(values));
}

TEST_F(Datasets, SwapsReordersAndConverts) {
  const std::string big_endian{0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0};
  const auto dataset = read("a.npy", npy_bytes(">i2", "(2, 3)", big_endian, true), ElementType::f32);
  EXPECT_EQ(bytes, bytes_of<float>({1, 2, 3, 4, 5, 256}));
  EXPECT_EQ(dataset.type, ElementType::f32);
  EXPECT_EQ(dataset.plain_offset, std::nullopt);
  EXPECT_NE(read("a.npy", npy_bytes("|u1", "(3, 1)", "abc", true)).plain_offset, std::nullopt);
}

TEST_F(Datasets, ReordersFortranArraysLargerThanOnePiece) {
  for (const Shape& shape : {Shape{3, 4, 5}, Shape{1100, 250, 4}, Shape{2, 1030, 1020}}) {
    std::vector<std::uint64_t> stored(element_count(shape));
    std::uint64_t next = 0;
    for (std::uint64_t i = 0; i < shape[0]; ++i) {
      for (std::uint64_t j = 0; j < shape[1]; ++j) {
        for (std::uint64_t k = 0; k < shape[2]; ++k) stored[i + shape[0] * (j + shape[1] * k)] = next++;
      }
    }
    read("a.npy",
         npy_bytes("<u8", fmt::format("({}, {}, {})", shape[0], shape[1], shape[2]), bytes_of(stored), true));
    std::iota(stored.begin(), stored.end(), 0);
    EXPECT_TRUE(bytes == bytes_of(stored)) << to_text(shape);
  }
}

TEST_F(Datasets, RefusesValuesThatTheTypeCannotHold) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto file = npy_bytes("<f8", "(2, 2)", bytes_of<double>({1, 70000, 1e39, 0}));
  EXPECT_THAT(refusal("a.npy", file, ElementType::f32),
              HasSubstr("element [1, 0] is 1e+39, which float cannot"));
  EXPECT_THAT(refusal("a.npy", file, ElementType::f16), HasSubstr("element [0, 1]"));
  EXPECT_THAT(refusal("a.npy", file, ElementType::u16), HasSubstr("element [0, 1]"));
  read("a.npy", npy_bytes("<f8", "(1,)", bytes_of<double>({-infinity})), ElementType::f32);
  EXPECT_EQ(bytes, bytes_of<float>({static_cast<float>(-infinity)}));

  EXPECT_THAT(refusal("a.csv", "a,b\n1,2\n3,4.5\n", ElementType::i32),
              HasSubstr("a.csv:3: column 2 holds 4.5"));
  EXPECT_THAT(refusal("a.csv", "a,b\n1,-2\n", ElementType::u8, {"b"}),
              HasSubstr("a.csv:2: column 'b' holds -2"));
  EXPECT_THAT(refusal("a.csv", "9007199254740993.0\n", ElementType::i64), HasSubstr("digits alone"));
}

TEST_F(Datasets, GivesTablesTheirShape) {
  EXPECT_EQ(read("a.CSV", "1,2\n3,4\n5,6\n", ElementType::i16).shape, (Shape{3, 2}));
  EXPECT_EQ(bytes, bytes_of<std::int16_t>({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(read("a.txt", "18446744073709551615\n3.00E+03\n", ElementType::u64).shape, Shape{2});
  EXPECT_EQ(bytes, bytes_of<std::uint64_t>({18446744073709551615U, 3000}));
  EXPECT_EQ(read("a.tsv", "a\tb\n1\t-0\n", ElementType::f32, {"B"}).shape, Shape{1});
  EXPECT_EQ(bytes, bytes_of<float>({-0.0F}));
}

TEST_F(Datasets, ReadsRawValues) {
  const auto dataset = read("a.bin", bytes_of<float>({1, 2, 3}), ElementType::f32);
  EXPECT_EQ(dataset.shape, Shape{3});
  EXPECT_EQ(dataset.plain_offset, 0U);
  EXPECT_EQ(bytes, bytes_of<float>({1, 2, 3}));
}

TEST_F(Datasets, RefusesWhatIsNotRawValues) {
  EXPECT_THAT(refusal("a.bin", "12345", ElementType::f32), HasSubstr("5 bytes, which is not a whole number"));
  EXPECT_THAT(refusal("a.bin", "", ElementType::f32), HasSubstr("is empty"));
  EXPECT_THAT(refusal("a.bin", "1234", std::nullopt), HasSubstr("Give the buffer a type"));
  EXPECT_THAT(refusal("a.bin", "1234", ElementType::u8, {"x"}), HasSubstr("not a table"));
  EXPECT_THAT(refusal("a.bin", npy_bytes("|u1", "(1,)", "x"), ElementType::u8), HasSubstr("is a .npy file"));
  EXPECT_THAT(refusal("a.dat", "1.5 2.5\n3.5 4.5\n", ElementType::f32), HasSubstr("as text"));
  EXPECT_THAT(refusal("a.npz", "PK..", ElementType::u8), HasSubstr("numpy.save"));
  EXPECT_THAT(refusal("a.xlsx", "PK..", ElementType::u8), HasSubstr("Save it as CSV"));
}

TEST_F(Datasets, TellsTextFromRawValues) {
  using namespace std::string_literals;
  for (const auto& text : {"1.5\n"s, "1.5 2.5 3.5 "s, "# r in \xc5, first\n1.25\n2.5\n"s,
                           "\xd0\xb2\xd0\xb5\xd1\x81\n1\n"s, "\xff\xfe\x31\0\n\0\x32\0"s})
    EXPECT_THAT(refusal("a.dat", text, ElementType::f32), HasSubstr("format = \"table\"")) << text;
  for (const float value : {0.7F, 0.01F, 0.0F, 12.2F})
    EXPECT_EQ(read("a.dat", bytes_of(std::vector<float>(64, value)), ElementType::f32).notice, "");
  EXPECT_THAT(read("a.dat", "\x1f\x8b\x08\x01", ElementType::f32).notice, HasSubstr("gzip"));
}

TEST_F(Datasets, RefusesMissingFilesAndFolders) {
  const auto refusal_of = [](const Path& path) {
    return error_of([&] { read_dataset({path, ElementType::u8}, [](auto) {}); });
  };
  for (const std::string name : {"x.npy", "x.csv", "x.bin"}) {
    EXPECT_THAT(refusal_of(folder / name), HasSubstr("Cannot open " + to_text(folder / name)));
    std::filesystem::create_directory(folder / name);
    EXPECT_THAT(refusal_of(folder / name), HasSubstr(name + " is a folder"));
  }
}

TEST_F(Datasets, LeavesTheErrorsOfTheSinkAlone) {
  const auto full = [](auto) { fail(ExitCode::storage, "full"); };
  for (const auto* name : {"a.csv", "a.bin"}) {
    const DatasetFile file{folder.write(name, "1\n"), ElementType::u8};
    EXPECT_EQ(error_of([&] { read_dataset(file, full); }, ExitCode::storage), "full");
  }
}

}  // namespace
}  // namespace stint
