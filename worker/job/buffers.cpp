#include "worker/job/buffers.hpp"

#include <algorithm>

#include "shared/base/checksum.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "worker/memory/device_copy.hpp"

namespace stint {
namespace {

std::string source_of_contents(const Buffer& buffer) {
  return fmt::format("{} {} {}", static_cast<int>(buffer.initial), buffer.input.path,
                     checksum(evaluate_values(buffer, {})));
}

}  // namespace

Buffers::Buffers(const Device& device, SliceQueue& queue, Transfer& up, const JobOrder& job,
                 ResidentBuffers& resident)
    : device_(device),
      queue_(queue),
      up_(up),
      resident_(resident),
      job_(job),
      plan_(job.plan),
      run_{to_path(job.folder)} {
  for (const auto& buffer : plan_.buffers) {
    const auto bytes = buffer.tiled ? job.tuning.footprint.tile_rows * buffer.row_bytes() : buffer.bytes();
    const bool stays = !buffer.writable && !buffer.tiled;
    current_.push_back(stays ? cl::Buffer() : touched_buffer(device, queue, bytes));
    originals_.push_back(buffer.keeps_original() ? touched_buffer(device, queue, bytes) : cl::Buffer());
    bytes_.push_back(bytes);
  }
}

void Buffers::restore(const SlotReader* slot, const SlotLayout& layout, IntegrityCheck& integrity) {
  for (std::size_t i = 0; i < current_.size(); ++i) {
    const Buffer& buffer = plan_.buffers[i];
    if (buffer.tiled) continue;
    if (!buffer.writable) {
      auto& resident = resident_[buffer.name];
      const auto source = source_of_contents(buffer);
      if (resident.source != source) resident.memory = cl::Buffer();
      if (resident.memory() == nullptr) resident = in_place(buffer);
      resident.source = source;
      const bool is_new = resident.memory() == nullptr;
      if (is_new) resident.memory = touched_buffer(device_, queue_, bytes_[i]);
      current_[i] = resident.memory;
      if (is_new) load_initial(i);
      integrity.watch(i, current_[i], bytes_[i]);
      continue;
    }
    const bool is_saved = slot != nullptr && std::ranges::count(job_.replaced, buffer.name) == 0;
    if (!is_saved || buffer.keeps_original()) load_initial(i);
    keep_original(i);
    if (is_saved) {
      const Payload& payload = *layout.find(buffer.name);
      upload(i,
             [&](std::uint64_t offset, std::span<std::byte> piece) { slot->read(payload, offset, piece); });
    }
  }
}

// The mapping is private, so a kernel that casts const away cannot reach the file.
ResidentBuffer Buffers::in_place(const Buffer& buffer) const {
  constexpr std::uint64_t widest_type = 128;
  if (!device_.info.shares_host_memory || buffer.initial != Initial::file ||
      buffer.input.offset % widest_type != 0) {
    return {};
  }
  Mapping file = map_input(run_, buffer.input, Mapping::Access::copy_on_write);
  try {
    cl::Buffer memory(device_.context, CL_MEM_USE_HOST_PTR, buffer.bytes(), file.bytes().data());
    up_.moved_bytes += buffer.bytes();
    return {std::move(file), std::move(memory)};
  } catch (const cl::Error&) {
    return {};  // The amdgpu driver refuses pages that are mapped from a file.
  }
}

void Buffers::load_initial(std::size_t buffer) {
  const Buffer& planned = plan_.buffers[buffer];
  if (!planned.uploaded() || (planned.reset && !planned.keeps_original())) return fill(buffer);
  const InitialContents contents(run_, plan_, planned);
  upload(buffer, [&](std::uint64_t offset, std::span<std::byte> piece) { contents.gather(offset, piece); });
}

void Buffers::upload(std::size_t buffer, const Transfer::Handler& produce) {
  const auto task = up_.tasks.add([&, buffer, free = queue_.queues.mark()] {
    sleep_until_complete(free);
    up_.move(current_[buffer], bytes_[buffer], produce);
  });
  queue_.wait_for(task, fmt::format("uploading '{}'", plan_.buffers[buffer].name));
}

bool Buffers::is_transposed(std::size_t buffer) const {
  return job_.tuning.footprint.transposed && plan_.buffers[buffer].strided &&
         plan_.buffers[buffer].cols() > 1;
}

void Buffers::set_tile_rows(std::uint64_t rows) {
  for (std::size_t i = 0; i < current_.size(); ++i) {
    if (!plan_.buffers[i].tiled) continue;
    bytes_[i] = rows * plan_.buffers[i].row_bytes();
    if (is_transposed(i)) strides_[i] = {1, rows};
  }
}

void Buffers::fill(std::size_t buffer) {
  const Buffer& planned = plan_.buffers[buffer];
  // Contents that depend on the step come with the first reset.
  const bool known = !planned.uploaded() && planned.values.front().is_constant();
  fill_on_device(queue_, current_[buffer], bytes_[buffer],
                 known ? evaluate_values(planned, {}) : std::vector<std::byte>(1));
}

void Buffers::keep_original(std::size_t buffer) {
  if (originals_[buffer]() != nullptr)
    copy_on_device(queue_, current_[buffer], originals_[buffer], bytes_[buffer]);
}

void Buffers::reset(const Variables& variables) {
  for (std::size_t i = 0; i < current_.size(); ++i) {
    const Buffer& buffer = plan_.buffers[i];
    if (!buffer.reset) continue;
    images_.discard(i);
    if (originals_[i]() != nullptr) {
      copy_on_device(queue_, originals_[i], current_[i], bytes_[i]);
    } else if (auto values = evaluate_values(buffer, variables); buffer.initial == Initial::fill) {
      fill_on_device(queue_, current_[i], bytes_[i], values);
    } else {
      queue_.queues.ordered().enqueueWriteBuffer(current_[i], CL_FALSE, 0, values.size(), values.data());
      queue_.keep_alive(std::move(values));
    }
  }
}

void Buffers::swap() {
  for (const auto& [a, b] : plan_.steps.swaps) {
    images_.swap(a, b);
    std::swap(current_[a], current_[b]);
  }
}

}  // namespace stint
