#include "shared/journal/offered_memory.hpp"

#include <algorithm>
#include <atomic>

#include "shared/journal/journal.hpp"
#include "shared/journal/meeting_place.hpp"
#include "shared/journal/replies.hpp"

namespace stint::journal {
namespace {

// Unlike a file's pages, the system cannot take these back. So the first context gets a small share of all
// memory, and each further one gets less.
constexpr std::uint64_t memory_per_offered_byte = 16;
constexpr std::uint64_t most_offered_for_journal = 2 * gib;
constexpr std::uint64_t most_offered_for_replies = 256 * mib;
constexpr std::uint64_t least_offered = 128 * mib;
// Each takes two of the supervisor's descriptors.
constexpr unsigned most_offers = 16;
std::atomic<unsigned> live_offers = 0;

}  // namespace

OfferedMemory::OfferedMemory(const Path& context_folder, std::uint64_t memory) {
  const SharedFile journal(journal_file(context_folder));
  const SharedFile replies(replies_file(context_folder));
  BulkOffer& to_journal = journal_control(journal).bulk;
  BulkOffer& to_replies = reply_control(replies).bulk;
  const unsigned offers = ++live_offers;
  const auto share = memory / memory_per_offered_byte / offers;
  if (offers > most_offers || share < least_offered) return;
  const auto for_replies = std::min(share / 2, most_offered_for_replies);
  for_replies_ = offer_bulk_memory(to_replies, for_replies);
  for_journal_ = offer_bulk_memory(to_journal, std::min(share - for_replies, most_offered_for_journal));
}

OfferedMemory::~OfferedMemory() { --live_offers; }

}  // namespace stint::journal
