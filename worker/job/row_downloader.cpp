#include "worker/job/row_downloader.hpp"

#include <algorithm>

#include "shared/plan/stored/job_slot.hpp"
#include "worker/memory/device_copy.hpp"

namespace stint {

RowDownloader::RowDownloader(const Device& device, SliceQueue& queue, Transfer& down, const JobOrder& job,
                             const Snapshot& from)
    : queue_(queue),
      down_(down),
      // On a CPU, the time that writing takes is taken from the kernels.
      method_(device.info.is_cpu() ? RowWriter::Method::plain_writes : RowWriter::Method::mapping) {
  for (std::size_t i = 0; i < job.plan.buffers.size(); ++i) {
    const Buffer& buffer = job.plan.buffers[i];
    if (!buffer.has_row_file()) continue;
    const RowFile file = row_file_of(RunLayout{to_path(job.folder)}, job.plan, buffer);
    Outlet& outlet = outlets_[i];
    outlet.writer = std::make_unique<RowWriter>(file, row_count(from, buffer.name));
    outlet.row_bytes = file.row_bytes();
    outlet.room = buffer.record ? job.plan.gathered_records(buffer) : 0;
    // Tiles need one outbox, which empties while the next tile is computed. Records need a second one to
    // gather in meanwhile.
    outlet.boxes.resize(buffer.record ? 2 : 1);
    const auto rows = buffer.record ? outlet.room : job.tuning.footprint.tile_rows;
    for (auto& box : outlet.boxes) box.memory = touched_buffer(device, queue, rows * outlet.row_bytes);
  }
}

const cl::Buffer& RowDownloader::outbox(std::size_t buffer) {
  Outbox& box = outlets_.at(buffer).boxes.front();
  queue_.wait_for(std::exchange(box.download, {}), "downloading rows");
  return box.memory;
}

void RowDownloader::send(std::size_t buffer, std::uint64_t rows) {
  Outlet& outlet = outlets_.at(buffer);
  Outbox& box = outlet.boxes.front();
  box.download = down_.tasks.add([this, &outlet, rows, memory = box.memory, filled = queue_.queues.mark()] {
    outlet.writer->begin(rows, method_);
    sleep_until_complete(filled);
    down_.move(memory, rows * outlet.row_bytes, [&](std::uint64_t offset, std::span<std::byte> piece) {
      outlet.writer->write(offset, piece);
    });
    outlet.writer->end();
  });
  std::ranges::reverse(outlet.boxes);
}

void RowDownloader::record(const Buffers& buffers) {
  for (auto& [buffer, outlet] : outlets_) {
    if (outlet.room == 0) continue;
    copy_on_device(queue_, buffers[buffer], outbox(buffer), outlet.row_bytes,
                   outlet.gathered * outlet.row_bytes);
    if (++outlet.gathered == outlet.room) send(buffer, std::exchange(outlet.gathered, 0));
  }
}

void RowDownloader::send_records() {
  for (auto& [buffer, outlet] : outlets_) {
    if (outlet.gathered > 0) send(buffer, std::exchange(outlet.gathered, 0));
  }
}

std::vector<RowCount> RowDownloader::counts() const {
  std::vector<RowCount> all;
  all.reserve(outlets_.size());
  for (const auto& [buffer, outlet] : outlets_) all.push_back(outlet.writer->count());
  return all;
}

}  // namespace stint
