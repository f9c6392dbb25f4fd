#include "shared/journal/journal.hpp"

#include <random>
#include <thread>

#include "shared/journal/meeting_place.hpp"
#include "shared/journal/offered_memory.hpp"
#include "shared/journal/programs.hpp"
#include "shared/journal/replies.hpp"
#include "shared/platform/files.hpp"
#include "tests/unit/error_of.hpp"
#include "tests/unit/journal_writes.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint::journal {
namespace {

class Journal : public testing::Test {
 protected:
  // Each piece is filled with its command's number.
  bool append_piece() {
    const std::string data(piece_bytes, static_cast<char>(writer.last() + 1));
    return try_write(writer, Stage{view_bytes(data)}) && writer.publish() != 0;
  }
  static void expect_pieces(JournalReader& reader, CommandNumber last) {
    for (; reader.next_number() <= last; reader.advance()) {
      const auto* record = reader.peek();
      ASSERT_NE(record, nullptr);
      EXPECT_TRUE(view_text(std::get<Stage>(record->command).bytes) ==
                  std::string(piece_bytes, static_cast<char>(reader.next_number())));
    }
    EXPECT_EQ(reader.peek(), nullptr);
  }

  TemporaryFolder folder;
  Path file = folder / "journal";
  JournalWriter writer{file, 0};
};

TEST(JournalEncoding, IsLittleEndianWithoutPadding) {
  using namespace std::string_literals;
  EXPECT_EQ(encode(CreateSampler{0x0102, true, 3, 4}), "\2\1\0\0\0\0\0\0\1\3\0\0\0\4\0\0\0"s);
  EXPECT_EQ(encode(Argument{Argument::Kind::value, 0, "ab"}), "\1\0\0\0\0\0\0\0\0\2\0\0\0ab"s);
}

TEST(JournalEncoding, RefusesFalseCountsAndLengths) {
  EXPECT_THAT(error_of([] { decode<Catalogue>("\xff\xff\xff\xff"); }, ExitCode::storage),
              HasSubstr("cut short"));
  EXPECT_THAT(error_of([] { decode<Release>("123456789"); }, ExitCode::storage), HasSubstr("too long"));
}

TEST(JournalEncoding, NoticesAnyChangeToAContainer) {
  const auto container = to_container({.source = "kernel void k() {}", .options = "-DX"});
  EXPECT_EQ(from_container(container + '\0')->options, "-DX");
  for (std::size_t at = 0; at < container.size(); ++at) {
    auto changed = container;
    changed[at] ^= 1;
    EXPECT_FALSE(from_container(changed)) << at;
  }
}

TEST_F(Journal, OnlyItsOwnerCanOpenIt) {
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(file).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(Journal, ShowsACommandOnlyOnceItIsPublished) {
  JournalReader reader(file, 1);
  ASSERT_TRUE(try_write(writer, Release{7}, {.timing = true}));
  EXPECT_EQ(reader.peek(), nullptr);
  EXPECT_EQ(writer.publish(), 1U);
  EXPECT_EQ(std::get<Release>(reader.peek()->command).object, 7U);
  EXPECT_TRUE(reader.peek()->wishes.timing);
}

TEST(JournalPredecessors, HoldAllThatWasAddedWhateverTheirNumberAndDistance) {
  const TemporaryFolder folder;
  JournalWriter writer(folder / "journal", 0, 100'000);
  JournalReader reader(folder / "journal", 100'000);
  const auto sent = [&](const std::vector<CommandNumber>& commands) {
    Predecessors given;
    for (const CommandNumber command : commands) given.add(command);
    writer.try_begin(Marker::type, {}, 0, given);
    writer.publish();
    const Predecessors got = reader.peek()->predecessors.value();
    reader.advance();
    for (const CommandNumber command : commands)
      EXPECT_TRUE(command <= got.all_until || std::ranges::count(got.others, command) > 0) << command;
    return got.all_until;
  };
  EXPECT_LT(sent({99'990, 99'999, 99'995}), 99'000U);
  EXPECT_LT(sent({7, 99'999}), 99'000U);
  EXPECT_EQ(sent({99'995, 99'991, 99'999, 99'990, 99'993}), 99'991U);
  ASSERT_TRUE(try_write(writer, Release{7}));
  writer.publish();
  EXPECT_FALSE(reader.peek()->predecessors);
}

TEST_F(Journal, AsksForACheckpointWhenFullAndThenReusesItsBlocks) {
  JournalReader reader(file, 1);
  for (int round = 0; round < 4; ++round) {
    const auto before = writer.last();
    while (append_piece()) continue;
    EXPECT_GE(writer.last() - before, 8U);
    EXPECT_FALSE(reader.is_full());
    expect_pieces(reader, writer.last());
    EXPECT_TRUE(reader.is_full());
    reader.trim(reader.next_number());
    EXPECT_FALSE(reader.is_full());
  }
  EXPECT_THAT(error_of([&] { JournalReader(file, 1); }, ExitCode::storage),
              HasSubstr("does not hold command 1"));
}

TEST(JournalBlocks, AreMadeAsTheyAreNeededAndWithoutRoomTheJournalIsFull) {
  const TemporaryFolder folder;
  JournalWriter writer(folder / "journal", gib);
  const std::string piece(piece_bytes, 'x');
  const auto append = [&] { return try_write(writer, Stage{view_bytes(piece)}) && writer.publish() != 0; };
  // A file under the next block's name makes one attempt at that block fail.
  const auto obstruct = [&](std::uint64_t index) {
    replace_file(block_file(folder / "journal", index), "", Durability::unflushed);
  };
  ASSERT_TRUE(append());
  EXPECT_THAT(list_folder(folder.path()), testing::UnorderedElementsAre("journal", "journal-0"));
  obstruct(1);
  const auto fill = [&] {
    while (append()) continue;
  };
  EXPECT_THAT(error_of(fill, ExitCode::storage), HasSubstr("journal-1"));
  obstruct(least_blocks);
  fill();
  EXPECT_EQ(writer.last(), 4 * least_blocks);
  EXPECT_TRUE(JournalReader(folder / "journal", writer.last() + 1).is_full());
  EXPECT_TRUE(append());
}

TEST(JournalBlocks, GoWhenTheyHaveLainFreeAndAreMadeAgainUnderOtherNames) {
  const TemporaryFolder folder;
  JournalWriter writer(folder / "journal", gib);
  JournalReader reader(folder / "journal", 1);
  const auto send_and_trim = [&](char letter) {
    const std::string piece(piece_bytes, letter);
    for (int i = 0; i < 4 * 6; ++i)
      ASSERT_TRUE(try_write(writer, Stage{view_bytes(piece)}) && writer.publish() != 0);
    for (; const auto* record = reader.peek(); reader.advance())
      ASSERT_TRUE(view_text(std::get<Stage>(record->command).bytes) == piece) << record->number;
    reader.trim(reader.next_number());
  };
  const auto blocks_at = [&, start = Clock::now()](std::chrono::milliseconds time) {
    writer.delete_idle_blocks(start + time);
    return list_folder(folder.path()).size() - 1;
  };
  send_and_trim('a');
  EXPECT_EQ(blocks_at(0s), 6U);
  EXPECT_EQ(blocks_at(1s), 6U);
  EXPECT_EQ(blocks_at(3s), least_blocks + 1);
  // The reader still has the deleted files mapped, and must not take them for the new ones.
  send_and_trim('b');
  reader.let_go_of_deleted_blocks();
  EXPECT_EQ(blocks_at(4s), 7U);
  EXPECT_EQ(blocks_at(7s), 7U);
  EXPECT_EQ(blocks_at(9s), least_blocks + 1);
  send_and_trim('c');
}

TEST_F(Journal, ANewReaderStartsAtAnyKeptCommandAndFindsItsReceipt) {
  for (int i = 0; i < 6; ++i) ASSERT_TRUE(append_piece());
  *JournalReader(file, 5).peek()->receipt = 42;
  for (CommandNumber first = 1; first <= 7; ++first) {
    JournalReader reader(file, first);
    expect_pieces(reader, 6);
  }
  EXPECT_EQ(*JournalReader(file, 5).peek()->receipt, 42U);
}

TEST_F(Journal, DamageIsAnErrorAndNeverACrash) {
  for (int i = 0; i < 4; ++i) {
    try_write(writer, Launch{.arguments = {{Argument::Kind::value, 0, "abcd"}}});
    writer.publish();
  }
  const SharedFile control(file);
  const SharedFile block(block_file(file, 0));
  std::mt19937 random(1);
  int noticed = 0;
  for (int round = 0; round < 500; ++round) {
    auto& byte = (round % 2 == 0 ? block : control).bytes()[random() % 512];
    const auto before = std::exchange(byte, static_cast<std::byte>(random()));
    try {
      for (JournalReader reader(file, 1); reader.peek() != nullptr;) reader.advance();
    } catch (const Error&) {
      ++noticed;
    }
    byte = before;
  }
  EXPECT_GT(noticed, 20);
}

TEST_F(Journal, ASleepingReaderIsWoken) {
  JournalReader reader(file, 1);
  const auto seen = reader.bell().rings();
  const std::jthread closer([&] {
    std::this_thread::sleep_for(20ms);
    writer.close();
  });
  EXPECT_TRUE(reader.bell().wait(seen, 600s));
  EXPECT_TRUE(reader.is_closed());
}

TEST(JournalReplies, ANewWorkerDropsWhatWasNotPublishedAndSaysSo) {
  const TemporaryFolder folder;
  ReplyReader reader(folder / "replies");
  {
    ReplyWriter first(folder / "replies");
    first.add(ReplyKind::data, 1, 4);
    const auto end = first.end();
    first.add(ReplyKind::data, 2, 4);
    first.publish(end, 1);
    first.publish(Verdict{2, -54});
  }
  const ReplyWriter second(folder / "replies");
  EXPECT_EQ(second.finished(), 1U);
  EXPECT_EQ(second.judged(), 2U);
  EXPECT_EQ(reader.last_verdict().status, -54);
  using Seen = std::vector<std::pair<ReplyKind, CommandNumber>>;
  Seen seen;
  for (; const auto reply = reader.peek(); reader.advance()) seen.emplace_back(reply->kind, reply->command);
  EXPECT_EQ(seen, (Seen{{ReplyKind::restart, 0}, {ReplyKind::data, 1}, {ReplyKind::restart, 1}}));
  fail_context(folder / "replies");
  EXPECT_TRUE(reader.has_failed());
}

TEST(JournalReplies, WrapAroundWithoutOverwritingWhatIsUnread) {
  const TemporaryFolder folder;
  ReplyReader reader(folder / "replies");
  ReplyWriter writer(folder / "replies");
  constexpr auto bytes = piece_bytes - 1000;
  CommandNumber sent = 0;
  CommandNumber taken = 0;
  while (sent < 40) {
    for (; writer.has_room(bytes); ++sent)
      std::memset(writer.add(ReplyKind::data, sent, bytes).data(), static_cast<int>(sent), bytes);
    writer.publish(writer.end(), sent);
    for (; const auto reply = reader.peek(); reader.advance()) {
      if (reply->kind != ReplyKind::data) continue;
      EXPECT_TRUE(view_text(reply->bytes) == std::string(bytes, static_cast<char>(taken++)));
    }
  }
  EXPECT_EQ(taken, sent);
}

// A context's files and its client's sides of them, with an offer of bulk memory.
class BulkContext : public testing::Test {
 protected:
  static std::string piece_of(CommandNumber command) {
    return std::string(piece_bytes, static_cast<char>(command));
  }

  bool append_piece() {
    return try_write(writer, Stage{view_bytes(piece_of(writer.last() + 1))}) && writer.publish() != 0;
  }
  void expect_every_piece() {
    JournalReader reader(journal_file(folder.path()), 1);
    for (; reader.peek() != nullptr; reader.advance())
      EXPECT_TRUE(view_text(std::get<Stage>(reader.peek()->command).bytes) == piece_of(reader.next_number()));
    EXPECT_EQ(reader.next_number(), writer.last() + 1);
  }
  void send_piece(ReplyWriter& worker) {
    replies.expect_read(piece_bytes);
    ++sent;
    std::memset(worker.add_data(sent, piece_bytes).data(), static_cast<int>(sent), piece_bytes);
    worker.publish(worker.end(), sent);
  }
  static void expect_piece(const Reply& reply, CommandNumber& last) {
    if (reply.kind != ReplyKind::data) return;
    EXPECT_EQ(reply.command, ++last);
    EXPECT_TRUE(view_text(reply.bytes) == piece_of(last));
  }
  void take_pieces() {
    for (; const auto reply = replies.peek(); replies.advance()) expect_piece(*reply, taken);
  }

  static void wait_briefly(ReplyWriter& worker) { worker.wait_for_room(worker.room_bell().rings(), 500us); }
  // The follower stands still until the worker has waited for it. This returns the bytes that it was behind.
  std::uint64_t fall_behind(ReplyFollower& follower, ReplyWriter& worker) {
    const auto before = sent;
    for (; worker.has_room(piece_bytes); take_pieces()) send_piece(worker);
    wait_briefly(worker);
    while (follower.next()) continue;
    follower.let_go(follower.position());
    return (sent - before) * piece_bytes;
  }

  TemporaryFolder folder;
  JournalWriter writer{journal_file(folder.path()), 5 * block_bytes};
  ReplyReader replies{replies_file(folder.path())};
  OfferedMemory memory{folder.path(), 2 * gib};
  CommandNumber sent = 0;
  CommandNumber taken = 0;
};

TEST_F(BulkContext, KeepsLaterBlocksOffTheDiskAndGrowsWithTheContextsMemory) {
  while (append_piece()) continue;
  EXPECT_EQ(writer.last(), 4 * 5U);
  JournalReader(journal_file(folder.path()), 1).note_context_bytes(2 * block_bytes);
  while (append_piece()) continue;
  EXPECT_EQ(writer.last(), 4 * 7U);
  EXPECT_FALSE(path_exists(block_file(journal_file(folder.path()), least_blocks)));
  expect_every_piece();
}

TEST_F(BulkContext, UsesFilesWhereTheOfferLeadsToAnotherFile) {
  ++journal_control(SharedFile(journal_file(folder.path()))).bulk.address.identity;
  while (append_piece()) continue;
  EXPECT_TRUE(path_exists(block_file(journal_file(folder.path()), least_blocks)));
  expect_every_piece();
}

TEST_F(BulkContext, KeepsEachReadForAFollowerThatIsFarBehindAlsoUnderANewWorker) {
  ReplyFollower follower(replies_file(folder.path()));
  CommandNumber followed = 0;
  {
    ReplyWriter first(replies_file(folder.path()));
    for (int i = 0; i < 8; ++i) fall_behind(follower, first);
    for (followed = sent; first.has_room(piece_bytes); take_pieces()) send_piece(first);
    EXPECT_GT((sent - followed) * piece_bytes, 2 * reply_ring_bytes);
  }
  ReplyWriter second(replies_file(folder.path()));
  for (int i = 0; i < 4; ++i) send_piece(second);
  take_pieces();
  while (const auto reply = follower.next()) expect_piece(*reply, followed);
  EXPECT_EQ(followed, sent);

  // Now the program is the one that is behind.
  for (follower.leave(); second.has_room(piece_bytes);) send_piece(second);
  const Seconds delay = follower.delay();
  wait_briefly(second);
  EXPECT_EQ(follower.delay(), delay);
  take_pieces();
  EXPECT_EQ(taken, sent);
}

TEST_F(BulkContext, TakesMoreMemoryOnlyAsReadsGoOnAndForgivesAFollowerThatCatchesUpMeanwhile) {
  ReplyFollower follower(replies_file(folder.path()));
  ReplyWriter worker(replies_file(folder.path()));
  EXPECT_EQ(fall_behind(follower, worker), 16 * mib);
  for (int i = 0; i < 2; ++i) EXPECT_EQ(fall_behind(follower, worker), 16 * mib);
  while (fall_behind(follower, worker) < 60 * mib) ASSERT_EQ(follower.delay(), 0s);
  EXPECT_GT(sent * piece_bytes, 220 * mib);
  EXPECT_GT(follower.delay(), 0s);
  EXPECT_LE(follower.delay(), 1ms);
}

TEST_F(BulkContext, BlamesAFollowerThatNeverCatchesUpForEveryWaitOnceAllMemoryIsInUse) {
  ReplyFollower follower(replies_file(folder.path()));
  ReplyWriter worker(replies_file(folder.path()));
  while (follower.delay() == 0s) {
    for (; worker.has_room(piece_bytes); take_pieces()) send_piece(worker);
    wait_briefly(worker);
    for (int i = 0; i < 8; ++i) follower.next();
    follower.let_go(follower.position());
  }
  EXPECT_GT(sent * piece_bytes, 220 * mib);
  EXPECT_GT(follower.delay(), 5ms);
}

TEST_F(BulkContext, TakesAllMemoryAtOnceForAFollowerThatIsVerySlow) {
  const ReplyFollower follower(replies_file(folder.path()));
  ReplyWriter worker(replies_file(folder.path()));
  for (int waits = 0; waits < 100 && follower.delay() == 0s; ++waits) {
    for (; worker.has_room(piece_bytes); take_pieces()) send_piece(worker);
    wait_briefly(worker);
  }
  EXPECT_EQ(sent * piece_bytes, 60 * mib);
}

TEST_F(BulkContext, BlamesTheFollowerOnlyForAFullRingWhileBulkMemoryMayGrow) {
  ReplyFollower follower(replies_file(folder.path()));
  ReplyWriter worker(replies_file(folder.path()));
  for (int i = 0; i < 3; ++i) fall_behind(follower, worker);
  for (; worker.has_room(piece_bytes); discard_replies(replies_file(folder.path()))) {
    worker.add_data(++sent, largest_ring_read);
    worker.publish(worker.end(), sent);
  }
  wait_briefly(worker);
  EXPECT_GT(follower.delay(), 0s);
  EXPECT_LE(follower.delay(), 1ms);
}

TEST(JournalMeetingPlace, GivesEachContextItsOwnFolder) {
  const TemporaryFolder folder;
  const MeetingPlace supervisor(folder / "place", gib);
  MeetingPlace client(folder / "place");
  EXPECT_EQ(client.journal_capacity(), gib);
  EXPECT_EQ(client.claim_context(), 0U);
  EXPECT_EQ(client.claim_context(), 1U);
  client.write_request(1, {.devices = {2, 0}});
  EXPECT_EQ(supervisor.claimed_contexts(), 2U);
  EXPECT_FALSE(supervisor.request(0));
  EXPECT_THAT(supervisor.request(1)->devices, testing::ElementsAre(2U, 0U));
}

}  // namespace
}  // namespace stint::journal
