#include "worker/job/tiles.hpp"

#include "worker/memory/device_copy.hpp"

namespace stint {

TilePipeline::TilePipeline(DeviceSession& session, SliceQueue& queue, IntegrityCheck& integrity,
                           Buffers& buffers, RowDownloader& rows_out, const JobOrder& job)
    : session_(session),
      queue_(queue),
      buffers_(buffers),
      rows_out_(rows_out),
      integrity_(integrity),
      plan_(job.plan),
      transpose_(session.module.kernel("stint_transpose")) {
  std::uint64_t transposed_bytes = 0;
  for (std::size_t i = 0; i < plan_.buffers.size(); ++i) {
    const Buffer& buffer = plan_.buffers[i];
    if (!buffer.tiled) continue;
    tiled_.push_back(i);
    if (buffer.writable && buffers.is_transposed(i))
      transposed_bytes = std::max(transposed_bytes, buffers.bytes(i));
    if (!buffer.uploaded()) continue;
    inboxes_.emplace(i, Inbox{touched_buffer(session.device, queue, buffers.bytes(i)),
                              InitialContents({to_path(job.folder)}, plan_, buffer)});
  }
  if (transposed_bytes > 0) {
    reordering_ = touched_buffer(session.device, queue, std::min(transposed_bytes, reordering_bytes));
  }
  emptied_ = queue.queues.mark();
}

void TilePipeline::prefetch(const JobCursor& tile) {
  staged_ = tile;
  upload_ = session_.up.tasks.add([this, tile, emptied = emptied_] {
    if (!inboxes_.empty()) sleep_until_complete(emptied);
    for (const auto& entry : inboxes_) {
      const auto row_bytes = plan_.buffers[entry.first].row_bytes();
      session_.up.move(entry.second.memory, tile.rows * row_bytes,
                       [&](std::uint64_t offset, std::span<std::byte> piece) {
                         entry.second.contents.gather(tile.first_row * row_bytes + offset, piece);
                       });
    }
  });
}

void TilePipeline::load(const JobCursor& tile) {
  if (!staged_ || staged_->first_row != tile.first_row || staged_->rows != tile.rows) prefetch(tile);
  queue_.wait_for(upload_, "uploading a tile");
  staged_.reset();
  buffers_.set_tile_rows(tile.rows);
  for (const auto& [buffer, inbox] : inboxes_)
    reorder(buffer, tile.rows, inbox.memory, true, 0, buffers_.bytes(buffer));
  emptied_ = queue_.queues.mark();

  // A change to a read-only tile ends with the tile, so it is enough to look now and then.
  const bool watch = last_watched_ == Clock::time_point() || since(last_watched_) > 1s;
  if (watch) last_watched_ = Clock::now();
  for (const auto buffer : tiled_) {
    if (!inboxes_.contains(buffer)) buffers_.fill(buffer);
    buffers_.keep_original(buffer);
    if (watch && !plan_.buffers[buffer].writable)
      integrity_.watch(buffer, buffers_[buffer], buffers_.bytes(buffer));
  }
}

void TilePipeline::store(const JobCursor& tile) {
  for (const auto buffer : tiled_) {
    integrity_.release(buffer);
    if (!plan_.buffers[buffer].has_row_file()) continue;
    reorder(buffer, tile.rows, rows_out_.outbox(buffer), false, 0, buffers_.bytes(buffer));
    rows_out_.send(buffer, tile.rows);
  }
}

void TilePipeline::exchange(std::size_t buffer, std::uint64_t rows, Transfer& transfer,
                            const Transfer::Handler& handle) {
  const bool inward = &transfer == &session_.up;
  const bool transposed = buffers_.is_transposed(buffer);
  const auto bytes = buffers_.bytes(buffer);
  for (std::uint64_t begin = 0, end = 0; begin < bytes; begin = end) {
    end = transposed ? std::min(bytes, begin + reordering_bytes) : bytes;
    if (transposed && !inward) reorder(buffer, rows, reordering_, false, begin, end);
    const auto task = transfer.tasks.add([&, ready = queue_.queues.mark()] {
      sleep_until_complete(ready);
      transfer.move(transposed ? reordering_ : buffers_[buffer], end - begin,
                    [&](std::uint64_t offset, std::span<std::byte> piece) { handle(begin + offset, piece); });
    });
    queue_.wait_for(task, "moving a tile's checkpoint");
    if (transposed && inward) reorder(buffer, rows, reordering_, true, begin, end);
  }
}

void TilePipeline::reorder(std::size_t buffer, std::uint64_t rows, const cl::Buffer& ordered, bool inward,
                           std::uint64_t begin, std::uint64_t end) {
  const cl::Buffer& tile = buffers_[buffer];
  if (!buffers_.is_transposed(buffer)) {
    return copy_on_device(queue_, inward ? ordered : tile, inward ? tile : ordered, end);
  }
  const cl_ulong size = traits(plan_.buffers[buffer].type).bytes;
  const auto group = std::min<std::uint64_t>(256, transpose_.most_group_items);
  in_bulk_pieces(queue_, end - begin, [&](std::uint64_t from, std::uint64_t to) {
    set_all_arguments(transpose_.handle, tile, ordered, cl_ulong{rows},
                      cl_ulong{plan_.buffers[buffer].cols()}, cl_ulong{begin / size},
                      cl_ulong{(begin + from) / size}, cl_ulong{(begin + to) / size},
                      static_cast<cl_uint>(size), inward ? 1U : 0U);
    queue_.enqueue(transpose_, 1, {.size = {round_up((to - from) / size, group), 1, 1}}, {group, 1, 1});
  });
}

}  // namespace stint
