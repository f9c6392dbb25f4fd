#include <algorithm>

#include "shared/journal/command_sum.hpp"
#include "shared/journal/journal.hpp"
#include "shared/journal/programs.hpp"
#include "shared/journal/replies.hpp"
#include "shared/platform/files.hpp"
#include "tests/fuzz/targets.hpp"

namespace stint::fuzz {
namespace {

constexpr std::size_t fuzzed_control_bytes = 256;
constexpr std::size_t fuzzed_record_bytes = 2 * page_bytes;

// Puts the input's start over the control part of a mapped file, and the rest over the first records.
void overwrite(const SharedFile& file, std::span<std::byte> records, std::string_view input) {
  std::string padded(input);
  padded.resize(fuzzed_control_bytes + fuzzed_record_bytes);
  const auto bytes = journal::view_bytes(padded);
  std::ranges::copy(bytes.first(fuzzed_control_bytes), file.bytes().begin());
  std::ranges::copy(bytes.subspan(fuzzed_control_bytes), records.begin());
}

Path unused_name(std::string_view name) {
  Path path = file_with(name, "");
  remove_file(path);
  return path;
}

void read_commands(std::string_view input) {
  static const Path path = unused_name("journal");
  static const journal::JournalWriter writer(path, 0);
  static const SharedFile file(path);
  static const SharedFile block(unused_name("journal-0"), journal::block_bytes);
  overwrite(file, block.bytes(), input);
  for (const journal::CommandNumber first : {1U, 3U}) {
    accepts([&] {
      journal::CommandSummer summer;
      for (journal::JournalReader reader(path, first); const auto* record = reader.peek(); reader.advance()) {
        require(record->number == reader.next_number() && record->body.size() < journal::block_bytes);
        std::visit(
            [&](const auto& command) { require(journal::encoded_size(command) == record->body.size()); },
            record->command);
        require(summer.sum(record->type, record->wishes, record->body).type == record->type);
      }
    });
  }
}

void read_replies(std::string_view input) {
  static const Path path = unused_name("replies");
  static const journal::ReplyReader reader(path);
  static const SharedFile file(path);
  overwrite(file, file.bytes().subspan(page_bytes), input);
  // A ring of zeros is a million paddings, which would only slow the search.
  std::ranges::fill(file.bytes().subspan(page_bytes + fuzzed_record_bytes, 16), std::byte{0xff});
  accepts([&] {
    for (journal::ReplyFollower follower(path); const auto reply = follower.next();)
      require(reply->bytes.size() < journal::reply_ring_bytes);
  });
}

}  // namespace

// A program can write anything to its journal and its replies. The input is read as each, and as the answer
// to a build, with keys and without.
void journal_file(std::string_view input) {
  read_commands(input);
  read_replies(input);
  for (const char* mark : {"", "STNTKEYS"}) accepts([&] { journal::from_answer(mark + std::string(input)); });
}

}  // namespace stint::fuzz
