#include "shared/plan/stored/row_file.hpp"

#include "shared/base/checksum.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/store/npy.hpp"
#include "supervisor/job/input/stream_store.hpp"
#include "tests/unit/error_of.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint {
namespace {

class RowFiles : public testing::Test {
 protected:
  RowFiles() { file.reserve(2); }

  RowCount append(const RowCount& after, std::string_view rows) {
    RowWriter writer(file, after);
    writer.append(bytes_of(rows));
    return writer.count();
  }
  std::string read(const RowCount& from, const RowCount& to) {
    file.read(from, to, sink);
    return std::exchange(received, {});
  }

  TemporaryFolder folder;
  RowFile file{folder / "rows.npy", folder / "rows.sum", ElementType::u16, {2}};
  std::string received;
  ByteSink sink = [this](std::span<const std::byte> bytes) {
    received.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  };
};

TEST_F(RowFiles, GrowAndEndAsANpyFile) {
  const auto first = append({}, "aaaabbbb");
  const auto second = append(first, "cccc");
  EXPECT_EQ(read({}, first), "aaaabbbb");
  EXPECT_EQ(read(first, second), "cccc");
  file.reserve(100);
  file.complete(second.rows);
  const auto header = read_npy_header(file.data);
  EXPECT_EQ(header.shape, (Shape{3, 2}));
  EXPECT_EQ(folder.read("rows.npy").substr(header.data_offset), "aaaabbbbcccc");
}

TEST_F(RowFiles, TakePiecesInAnyOrderAndSalvageOnlyWholeRows) {
  for (const auto method : {RowWriter::Method::mapping, RowWriter::Method::plain_writes}) {
    RowWriter writer(file, append({}, "aaaa"));
    File(file.data, File::Mode::update).truncate(page_bytes + 4);
    writer.begin(3, method);
    writer.write(6, bytes_of("ccdddd"));
    writer.write(0, bytes_of("bbbbcc"));
    writer.end();
    EXPECT_EQ(writer.count().rows, 4U);
    EXPECT_EQ(read({}, writer.count()), "aaaabbbbccccdddd");
  }
  File(file.data, File::Mode::update).truncate(page_bytes + 15);
  EXPECT_EQ(file.salvage(sink).rows, 1U);
  EXPECT_EQ(received, "aaaa");
}

TEST_F(RowFiles, ForgetWhatCameAfterTheCountThatAWriterStartsFrom) {
  const auto kept = append({}, "aaaa");
  append(append(kept, "bbbb"), "cccc");
  append(kept, "xxxx");
  EXPECT_EQ(file.salvage(sink).rows, 2U);
  EXPECT_EQ(received, "aaaaxxxx");
}

TEST_F(RowFiles, RefuseAnyChangedOrMissingByte) {
  const auto count = append(append({}, "aaaabbbb"), "cccc");
  for (const std::string name : {"rows.npy", "rows.sum"}) {
    const auto sound = folder.read(name);
    for (std::size_t at = name == "rows.npy" ? page_bytes : 0; at < sound.size(); ++at) {
      auto flipped = sound;
      flipped[at] ^= 4;
      for (const auto& damaged : {flipped, sound.substr(0, at)}) {
        folder.write(name, damaged);
        EXPECT_THAT(error_of([&] { read({}, count); }, ExitCode::storage), HasSubstr(name)) << at;
      }
    }
    folder.write(name, sound);
  }
}

// Two rows fill a segment.
class StreamStores : public testing::Test {
 protected:
  StreamStores() { std::filesystem::create_directory(run.stream()); }

  void append(StreamStore& store, char letter, std::size_t rows) {
    const std::string bytes(rows * buffer.row_bytes(), letter);
    store.append(bytes_of(bytes));
    digest.add(bytes_of(bytes).first(7));
    digest.add(bytes_of(bytes).subspan(7));
    EXPECT_EQ(store.digest(), digest.value());
  }

  TemporaryFolder folder;
  RunLayout run{folder.path()};
  Buffer buffer{.shape = {0, 11 * mib}, .initial = Initial::raw_stream};
  StreamDigest digest{buffer};
};

TEST_F(StreamStores, KeepOneDigestAcrossSegmentsDropsAndResumes) {
  ASSERT_EQ(segment_rows(buffer), 2U);
  StreamStore first(run, buffer, {});
  append(first, 'a', 1);
  append(first, 'b', 2);
  const Checkpoint at_row_3{.snapshot = {.cursor = JobCursor{.first_row = 3}},
                            .stream_seed = first.seed_at(3)};
  first.drop_before(3);
  EXPECT_EQ(first.held_rows(), 1U);
  EXPECT_FALSE(std::filesystem::exists(stream_segment(run, buffer, 0).data));

  StreamStore second(run, buffer, at_row_3);
  EXPECT_EQ(second.rows(), 3U);
  EXPECT_EQ(second.digest(), digest.value());
  append(second, 'c', 1);
}

TEST_F(StreamStores, LoseOnlyWhatLiesPastDamageAndRefuseIfThatIsNeeded) {
  StreamStore first(run, buffer, {});
  append(first, 'a', 1);
  const auto after_one_row = first.digest();
  append(first, 'b', 2);
  EXPECT_NE(first.digest(), after_one_row);
  File(stream_segment(run, buffer, 0).data, File::Mode::update)
      .write(page_bytes + buffer.row_bytes(), bytes_of("?"));

  EXPECT_THAT(error_of([&] { scan_stream(run, buffer, {.snapshot = {.cursor = JobCursor{.rows = 2}}}); },
                       ExitCode::storage),
              HasSubstr("disagree from row 1"));
  const StreamStore second(run, buffer, {});
  EXPECT_EQ(second.rows(), 1U);
  EXPECT_EQ(second.digest(), after_one_row);
  EXPECT_EQ(stream_segments(run, buffer, 0).size(), 1U);
}

}  // namespace
}  // namespace stint
