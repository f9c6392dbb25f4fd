#include "worker/exec/memory/previews.hpp"

#include <algorithm>

#include "shared/journal/journal.hpp"
#include "worker/exec/memory_commands.hpp"

namespace stint::exec {
namespace {

constexpr Seconds least_between_previews = 100ms;
// A preview is given whole or not at all, since a flag in one part may say that another is ready.
constexpr std::uint64_t most_preview_bytes = journal::reply_ring_bytes / 3;

// Previews take about a twentieth of the time at most.
Seconds between_previews(std::uint64_t stored_bytes) {
  constexpr double saved_bytes_per_second = 2e9;
  return least_between_previews + 20 * Seconds(static_cast<double>(stored_bytes) / saved_bytes_per_second);
}

}  // namespace

std::vector<Previews::Preview> Previews::wanted_after(CommandNumber launch, ObjectTable& objects) const {
  std::vector<Preview> wanted;
  std::uint64_t all_bytes = 0;
  for (journal::JournalReader reader(journal_file_, launch + 1); const auto* record = reader.peek();
       reader.advance()) {
    const auto* read = std::get_if<journal::Read>(&record->command);
    if (read == nullptr || !record->wishes.previews) break;
    const auto bytes = piece_size(objects.memory(read->from.memory), read->size);
    all_bytes += bytes;
    if (all_bytes > most_preview_bytes) return {};
    wanted.push_back({record->number, *read, std::vector<std::byte>(bytes)});
  }
  return wanted;
}

bool Previews::are_due(CommandNumber launch, ObjectTable& objects) {
  if (std::exchange(launch_, launch) != launch) {
    looked_ = Clock::now();
    is_due_ = false;
  }
  if (is_due_ || since(looked_) < least_between_previews ||
      since(looked_) < between_previews(objects.stored_bytes()))
    return is_due_;
  looked_ = Clock::now();
  return is_due_ = !wanted_after(launch, objects).empty();
}

void Previews::download(CommandNumber launch, ObjectTable& objects, SliceQueue& queue, Transfer& down) {
  launch_ = launch;
  looked_ = Clock::now();
  is_due_ = false;
  downloaded_ = wanted_after(launch, objects);
  if (downloaded_.empty()) return;
  for (auto& [command, read, data] : downloaded_)
    enqueue_read(queue.queues.ordered(), objects.memory(read.from.memory), read.from, read.size, data.data());
  queue.wait_for(down.tasks.add([done = queue.queues.mark()] { sleep_until_complete(done); }),
                 "writing a checkpoint");
}

void Previews::publish(CommandNumber launch, journal::ReplyWriter& writer) {
  const auto previews = std::exchange(downloaded_, {});
  // Once the launch has ended, the reads themselves are on their way.
  if (previews.empty() || previews.front().command != launch + 1 || launch <= writer.finished()) return;
  std::uint64_t bytes = 0;
  for (const Preview& preview : previews) bytes += preview.data.size() + 64;
  if (!writer.has_room(bytes)) return;
  for (const auto& [command, read, data] : previews)
    std::ranges::copy(data, writer.add(journal::ReplyKind::preview, command, data.size()).begin());
  writer.publish(writer.end(), writer.finished());
}

}  // namespace stint::exec
