#include "supervisor/folder/slots.hpp"

#include <set>

#include "shared/base/checksum.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "shared/store/slot.hpp"
#include "supervisor/job/folder/parts.hpp"
#include "tests/unit/error_of.hpp"
#include "tests/unit/sample_plans.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint {
namespace {

class SlotBooks : public testing::Test {
 protected:
  void create(bool tiled = false) {
    if (tiled) plan.tiles = Tiles{.rows = 1000};
    Slots::create(slot_folder(run, plan), true);
    reopen();
  }
  void reopen() { slots.emplace(slot_folder(run, plan), loaded()); }

  Stored loaded() {
    faults.clear();
    return newest_sound(run, plan, faults);
  }

  // The worker's part: every byte is the checkpoint's number.
  Checkpoint fill(const JobCursor& cursor = {}) {
    const auto sequence = slots->newest().checkpoint.sequence + 1;
    const SlotLayout layout = slot_layout(plan, 0);
    SlotWriter writer(slots->lend(), layout);
    writer.write(layout.payloads.front(), 0, std::vector(100, static_cast<std::byte>(sequence)));
    return {.fingerprint = plan.fingerprint(),
            .sequence = sequence,
            .snapshot = {.cursor = cursor, .layout = layout, .digest = writer.digest()}};
  }
  Path commit(const JobCursor& cursor = {}) {
    slots->commit(fill(cursor));
    return slots->newest().slot;
  }
  void flush() {
    slots->start_flush([] {});
    slots->finish_flush(true);
  }
  void damage(const Path& slot) const {
    File(slot, File::Mode::update).write(slot_layout(plan, 0).payloads.front().offset + 50, bytes_of("?"));
  }

  TemporaryFolder folder;
  RunLayout run{folder.path()};
  Plan plan{.buffers = {{.name = "state", .shape = {100}, .writable = true}}};
  std::optional<Slots> slots;
  std::vector<Fault> faults;
};

TEST_F(SlotBooks, AHeldCheckpointOutlastsAnyNumberOfLaterOnes) {
  create();
  const auto at_step = [](std::uint64_t step) { return JobCursor{.step = step}; };
  const auto is_wanted = [&](const Cursor& cursor) { return cursor.before(at_step(3)); };
  for (std::uint64_t step = 1; step < 20; ++step) {
    slots->hold(is_wanted);
    commit(at_step(step));
    flush();
  }
  slots->go_back(is_wanted);
  EXPECT_EQ(loaded().checkpoint.sequence, 2U);
}

TEST_F(SlotBooks, ReadBackAHeaderOfAnyLengthThatTheyWrote) {
  create();
  // As much text as it takes to describe 200,000 buffers.
  const Payload payload{.name = std::string(20 * mib, 'n'), .shape = {100}};
  const SlotLayout layout = lay_out_slot({payload}, header_bytes_for(payload.name, payload.shape));
  const Path slot = slots->lend();
  const SlotWriter writer(slot, layout);
  write_slot_header(slot, {.snapshot = {.layout = layout}}, format_version);
  EXPECT_EQ(read_slot_header(slot).value().snapshot.layout.payloads.at(0).name.size(), 20 * mib);
}

TEST_F(SlotBooks, NeverLendWhatIsKeptAndNeedOnlyFourFiles) {
  create();
  Dice dice(1);
  Path newest = slots->newest().slot;
  Path flushed = newest;
  Path flushing;
  for (int turn = 0; turn < 40; ++turn) {
    ASSERT_THAT(slots->lend(), testing::Not(testing::AnyOf(newest, flushing, flushed)));
    newest = commit();
    ASSERT_EQ(loaded().slot, newest);
    if (!dice.one_in(4)) continue;
    if (slots->finish_flush(true)) flushed = std::exchange(flushing, {});
    slots->start_flush([] {});
    flushing = newest;
  }
  EXPECT_EQ(files_in(run.checkpoints(), ".ckpt").size(), 4U);
}

TEST_F(SlotBooks, RotateSoThatAReaderHasTheMostTime) {
  create();
  const std::vector<Path> first{commit(), commit(), commit()};
  EXPECT_EQ(std::set(first.begin(), first.end()).size(), 3U);
  reopen();
  for (int turn = 0; turn < 2; ++turn) EXPECT_NE(commit(), first.back());
}

TEST_F(SlotBooks, ALentSlotHasNoHeaderUntilItIsCommitted) {
  create();
  for (int turn = 0; turn < 5; ++turn) commit();
  const auto checkpoint = fill();
  EXPECT_FALSE(read_slot_header(slots->lend()));
  EXPECT_EQ(loaded().checkpoint.sequence, 5U);
  EXPECT_TRUE(faults.empty());
  slots->commit(checkpoint);
  EXPECT_EQ(loaded().checkpoint.sequence, 6U);
}

TEST_F(SlotBooks, ALateWriteToAnAbandonedSlotHarmsNothing) {
  create();
  const SlotLayout layout = slot_layout(plan, 0);
  SlotWriter zombie(slots->lend(), layout);
  slots->abandon_lent();
  for (std::uint64_t sequence = 1; sequence < 8; ++sequence) {
    commit();
    zombie.write(layout.payloads.front(), 0, std::vector(100, static_cast<std::byte>(100 + sequence)));
    EXPECT_EQ(loaded().checkpoint.sequence, sequence);
    EXPECT_TRUE(faults.empty());
  }
}

TEST_F(SlotBooks, RollingBackPastDamageInvalidatesWhatIsNewer) {
  create();
  const Path sound = commit();
  const Path damaged = commit();
  damage(damaged);
  reopen();
  EXPECT_EQ(slots->newest().slot, sound);
  ASSERT_EQ(faults.size(), 1U);
  EXPECT_EQ(faults.front().file, damaged);
  EXPECT_FALSE(read_slot_header(damaged));
}

TEST_F(SlotBooks, AfterAFlushDamageDoesNotLeadBackToTheStart) {
  for (const bool resumed : {false, true}) {
    std::filesystem::remove_all(run.checkpoints());
    create();
    const Path only = commit();
    if (resumed) reopen();
    flush();
    damage(only);
    EXPECT_THAT(error_of([&] { loaded(); }, ExitCode::storage), HasSubstr("no usable checkpoint")) << resumed;
  }
}

TEST_F(SlotBooks, AFailedFlushIsThrownAndFreesNothing) {
  create();
  const Path flushed = commit();
  flush();
  commit();
  slots->start_flush([] { fail(ExitCode::storage, "The disk is full."); });
  EXPECT_EQ(error_of([&] { slots->finish_flush(true); }, ExitCode::storage), "The disk is full.");
  EXPECT_FALSE(slots->newest_is_flushed());
  for (int turn = 0; turn < 5; ++turn) EXPECT_NE(commit(), flushed);
}

TEST_F(SlotBooks, FallBackToTheLastCheckpointBetweenTiles) {
  create(true);
  const Path between = commit({.first_row = 10});
  for (std::uint64_t step = 1; step < 7; ++step) {
    commit({.first_row = 10, .rows = 10, .step = step});
    if (step == 2) flush();
  }
  reopen();
  EXPECT_EQ(slots->oldest_kept().slot, between);
  EXPECT_TRUE(slots->fall_back(false));
  EXPECT_EQ(slots->newest().slot, between);
  EXPECT_EQ(loaded().slot, between);
}

TEST_F(SlotBooks, FallBackToTheStartFromTheFirstTile) {
  create(true);
  commit({.rows = 10, .step = 1});
  flush();
  EXPECT_TRUE(slots->fall_back(true));
  EXPECT_EQ(loaded().checkpoint.sequence, 0U);
}

TEST_F(SlotBooks, ATornChunkIsWrittenAgainThoughItsOldChecksumMatches) {
  create();
  fill();
  damage(slots->lend());
  commit();
  EXPECT_EQ(loaded().checkpoint.sequence, 1U);
}

}  // namespace
}  // namespace stint
