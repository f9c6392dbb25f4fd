#include "supervisor/exec/recorder.hpp"

#include "shared/journal/meeting_place.hpp"
#include "tests/unit/journal_writes.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint {
namespace {

TEST(Recorder, CoversACheckpointWhenItsTurnEndsAmongLargeUploads) {
  const TemporaryFolder folder;
  const RunLayout run{folder.path()};
  const Path context = run.contexts() / "0";
  std::filesystem::create_directories(context);
  Monitor monitor(false, std::nullopt);
  Histories histories(run, std::nullopt, 1s, monitor);
  journal::JournalWriter commands(journal::journal_file(context), 0);
  const journal::ReplyReader program(journal::replies_file(context));
  Recorder recorder(histories, context, {}, {}, std::nullopt, 0s);
  recorder.stop();  // Its thread would soon write whatever a turn has left.

  // The recorder writes once it has 256 KiB. After this read, that is in the middle of the uploads.
  const std::uint64_t read_bytes = 256 * kib - 300;
  journal::ReplyWriter worker(journal::replies_file(context));
  ASSERT_TRUE(try_write(commands, journal::Read{.size = {read_bytes, 1, 1}}));
  worker.add_data(commands.publish(), read_bytes);
  const std::string upload(300 * kib, 'x');
  for (int i = 0; i < 16; ++i) {
    ASSERT_TRUE(try_write(
        commands, journal::Write{.size = {upload.size(), 1, 1}, .data = journal::view_bytes(upload)}));
    commands.publish();
  }
  worker.publish(worker.end(), commands.last());

  recorder.catch_up({.command = 18});
  EXPECT_EQ(recorder.written().done, 17U);
  EXPECT_EQ(journal::measure_history(journal::history_file(context), 0).done, 17U);
}

}  // namespace
}  // namespace stint
