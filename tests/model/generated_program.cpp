#include "tests/model/generated_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "tests/model/kernels.hpp"
#include "tests/model/served_run.hpp"

namespace stint::model_test {
namespace {

constexpr std::size_t most_buffers = 6;
constexpr std::size_t most_launched_items = 1200;
constexpr std::size_t words_per_alignment = 32;
constexpr Sizes no_origin{};

// All data comes from here. It never changes, so a write that does not block may go on using it.
const Words& noise() {
  static const Words words = [] {
    Words all(GeneratedProgram::most_words + 1024);
    cl_uint* word = all.data();
    for (cl_uint i = 0, count = static_cast<cl_uint>(all.size()); i < count; ++i)
      word[i] = (i + 1) * (i + 1) * 2654435761U;
    return all;
  }();
  return words;
}

}  // namespace

Words GeneratedProgram::Region::get() const {
  Words words;
  for (std::size_t row = 0; row < rows; ++row) {
    const cl_uint* start = &memory.words[first + row * pitch];
    words.insert(words.end(), start, start + width);
  }
  return words;
}

void GeneratedProgram::Region::put(const cl_uint* from) const {
  for (std::size_t row = 0; row < rows; ++row)
    std::copy_n(from + row * width, width, &memory.words[first + row * pitch]);
}

GeneratedProgram::GeneratedProgram(std::uint32_t seed, std::size_t words) : random_(seed), words_(words) {
  const auto new_queue = [this](cl_command_queue_properties properties) {
    return host_.make(client().clCreateCommandQueue, host_.context, client_device(), properties);
  };
  queues_ = {new_queue(0), host_.queue, new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
  create_buffer();
  create_buffer();
}

// In a run that has stopped, these calls fail, and so end what waits for them.
GeneratedProgram::~GeneratedProgram() {
  if (gate_ != nullptr) client().clSetUserEventStatus(gate_, CL_COMPLETE);
  for (cl_command_queue queue : queues_) client().clFinish(queue);
  wait_until("the callbacks", [this] { return due_callbacks_ == 0; });
}

void GeneratedProgram::run_until(int steps) {
  using Self = GeneratedProgram;
  static constexpr std::array actions{&Self::create_buffer,  &Self::create_sub_buffer,
                                      &Self::release_memory, &Self::release_program,
                                      &Self::write,          &Self::write,
                                      &Self::write,          &Self::read,
                                      &Self::read,           &Self::read,
                                      &Self::fill,           &Self::copy,
                                      &Self::copy,           &Self::map,
                                      &Self::launch,         &Self::launch,
                                      &Self::launch,         &Self::launch,
                                      &Self::launch,         &Self::add_callback,
                                      &Self::close_gate,     &Self::open_gate,
                                      &Self::await_reads,    &Self::race,
                                      &Self::use_array,      &Self::keep_map};
  for (; step_ < steps; ++step_) (this->*actions.at(below(actions.size())))();
}

void GeneratedProgram::check_everything() {
  for (const auto& memory : memory_) read_region({memory, 0, memory.words.size()}, false);
  await_reads();
}

// Short runs are common, since the worker has ways of its own for them.
GeneratedProgram::Region GeneratedProgram::any_run(const Memory& memory, std::size_t longest) {
  const auto width = 1 + below(std::min({memory.words.size(), longest, one_in(3) ? 28 : longest}));
  return {memory, below(memory.words.size() - width + 1), width};
}

GeneratedProgram::Region GeneratedProgram::any_region(const Memory& memory) {
  Region region = any_run(memory);
  if (region.width < 8 || !one_in(4)) return region;
  region.rows = 2 + below(3);
  region.pitch = region.width / region.rows;
  region.width = 1 + below(region.pitch);
  return region;
}

const cl_uint* GeneratedProgram::any_data(std::size_t count) {
  uploaded_bytes_ += 4 * count;
  return &noise()[(random_() + data_shift_) % (noise().size() - count)];
}

cl_event GeneratedProgram::enqueue(bool blocks, bool needs_event, const Enqueue& call) {
  if (blocks) open_gate();
  const auto next = one_in(4) ? below(queues_.size()) : queue_;
  std::vector<cl_event> waits;
  if (next != queue_ || next == queues_.size() - 1) {
    if (last_ == nullptr) {
      must(client().clEnqueueMarkerWithWaitList(queues_.at(queue_), 0, nullptr, &last_));
      host_.keep(last_);
    }
    must(client().clFlush(queues_.at(queue_)));
    waits.push_back(last_);
  }
  if (gate_ != nullptr) waits.push_back(gate_);
  queue_ = next;
  cl_event event = nullptr;
  must(call(queues_.at(queue_), static_cast<cl_uint>(waits.size()), waits.empty() ? nullptr : waits.data(),
            needs_event || one_in(3) ? &event : nullptr));
  if (last_ != nullptr) host_.release(last_);
  return last_ = event == nullptr ? nullptr : host_.keep(event);
}

void GeneratedProgram::compare(std::span<const cl_uint> got, const Words& expected) const {
  if (std::memcmp(got.data(), expected.data(), got.size_bytes()) == 0) return;
  const auto [wrong, right] = std::mismatch(got.begin(), got.end(), expected.begin());
  throw std::runtime_error(fmt::format("at step {}, word {} of {} is {}, and {} in the model", step_,
                                       wrong - got.begin(), got.size(), *wrong, *right));
}

void GeneratedProgram::create_buffer() {
  if (memory_.size() == most_buffers) release_memory();
  const auto count = words_ - below(words_ / 2);
  const auto storage = std::make_shared<Words>(count);
  const cl_mem_flags flags =
      std::array<cl_mem_flags, 3>{0, CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}.at(below(3));
  if (flags != 0) std::copy_n(any_data(count), count, storage->data());
  cl_uint* given = flags == 0                     ? nullptr
                   : flags == CL_MEM_USE_HOST_PTR ? lent_memory_.emplace_back(*storage).data()
                                                  : storage->data();
  memory_.push_back({host_.make(client().clCreateBuffer, host_.context, flags, 4 * count, given), storage,
                     *storage, flags == CL_MEM_USE_HOST_PTR ? given : nullptr});
}

void GeneratedProgram::create_sub_buffer() {
  const Memory parent = any_memory();
  if (memory_.size() == most_buffers || parent.words.size() < parent.storage->size()) return;
  const auto first = below(parent.words.size()) / words_per_alignment * words_per_alignment;
  const auto count = 1 + below(parent.words.size() - first);
  if (count == parent.words.size()) return;
  const cl_buffer_region region{4 * first, 4 * count};
  memory_.push_back({host_.make(client().clCreateSubBuffer, parent.handle, cl_mem_flags{},
                                cl_uint{CL_BUFFER_CREATE_TYPE_REGION}, &region),
                     parent.storage, parent.words.subspan(first, count),
                     parent.array == nullptr ? nullptr : parent.array + first});
}

// Commands and sub-buffers that still use the object must keep it alive.
void GeneratedProgram::release_memory() {
  if (memory_.size() <= 2) return;
  std::swap(memory_[below(memory_.size())], memory_.back());
  host_.release(memory_.back().handle);
  memory_.pop_back();
}

void GeneratedProgram::release_program() {
  const Built built = std::exchange(built_.at(below(built_.size())), {});
  if (built.program == nullptr) return;
  host_.release(built.program);
  host_.release(built.kernel);
}

void GeneratedProgram::write() {
  const Region to = any_region(any_memory());
  const cl_uint* data = any_data(to.width * to.rows);
  to.put(data);
  // The data of a write that blocks is gone as soon as the call returns.
  const bool blocks = one_in(3);
  const Words passing = blocks ? to.get() : Words();
  if (blocks) data = passing.data();
  enqueue(blocks, false, [&](cl_command_queue queue, auto... events) {
    if (to.rows == 1)
      return client().clEnqueueWriteBuffer(queue, to.memory.handle, blocks, 4 * to.first, 4 * to.width, data,
                                           events...);
    return client().clEnqueueWriteBufferRect(queue, to.memory.handle, blocks, to.origin().data(),
                                             no_origin.data(), to.size().data(), 4 * to.pitch, 0, 0, 0, data,
                                             events...);
  });
}

void GeneratedProgram::read() {
  const Region region = any_region(any_memory());
  read_region(region, one_in(2));
}

void GeneratedProgram::read_region(const Region& region, bool blocks) {
  PendingRead& pending = reads_.emplace_back();
  pending.expected = region.get();
  pending.got.resize(pending.expected.size());
  cl_uint* to = pending.got.data();
  pending.event = enqueue(blocks, !blocks, [&](cl_command_queue queue, auto... events) {
    cl_mem from = region.memory.handle;
    if (region.rows == 1)
      return client().clEnqueueReadBuffer(queue, from, blocks, 4 * region.first, 4 * region.width, to,
                                          events...);
    return client().clEnqueueReadBufferRect(queue, from, blocks, region.origin().data(), no_origin.data(),
                                            region.size().data(), 4 * region.pitch, 0, 0, 0, to, events...);
  });
  if (blocks) {
    compare(pending.got, pending.expected);
    reads_.pop_back();
  } else {
    must(client().clRetainEvent(host_.keep(pending.event)));
  }
}

void GeneratedProgram::await_reads() {
  open_gate();
  for (; !reads_.empty(); reads_.pop_front()) {
    wait_for(reads_.front().event);
    host_.release(reads_.front().event);
    compare(reads_.front().got, reads_.front().expected);
  }
}

void GeneratedProgram::fill() {
  const Region to = any_run(any_memory(), 4096);
  const cl_uint pattern = *any_data(1);
  std::ranges::fill(to.memory.words.subspan(to.first, to.width), pattern);
  enqueue(false, false, [&](cl_command_queue queue, auto... events) {
    return client().clEnqueueFillBuffer(queue, to.memory.handle, &pattern, 4, 4 * to.first, 4 * to.width,
                                        events...);
  });
}

void GeneratedProgram::copy() {
  const Region from = any_region(any_memory());
  Region to = from;
  to.memory = any_memory();
  const auto extent = (from.rows - 1) * from.pitch + from.width;
  if (extent > to.memory.words.size()) return;
  to.first = below(to.memory.words.size() - extent + 1);
  const cl_uint* source = &from.memory.words[from.first];
  const cl_uint* target = &to.memory.words[to.first];
  if (from.memory.storage == to.memory.storage && source < target + extent && target < source + extent)
    return;
  to.put(from.get().data());
  enqueue(false, false, [&](cl_command_queue queue, auto... events) {
    if (from.rows == 1)
      return client().clEnqueueCopyBuffer(queue, from.memory.handle, to.memory.handle, 4 * from.first,
                                          4 * to.first, 4 * to.width, events...);
    return client().clEnqueueCopyBufferRect(queue, from.memory.handle, to.memory.handle, from.origin().data(),
                                            to.origin().data(), to.size().data(), 4 * from.pitch, 0,
                                            4 * to.pitch, 0, events...);
  });
}

void* GeneratedProgram::map_run(const Region& run, cl_map_flags flags) {
  void* mapped = nullptr;
  enqueue(true, false, [&](cl_command_queue queue, auto... events) {
    cl_int status = CL_SUCCESS;
    mapped = client().clEnqueueMapBuffer(queue, run.memory.handle, CL_TRUE, flags, 4 * run.first,
                                         4 * run.width, events..., &status);
    return status;
  });
  return mapped;
}

void GeneratedProgram::unmap(const Region& run, void* mapped) {
  enqueue(false, false, [&](cl_command_queue queue, auto... events) {
    return client().clEnqueueUnmapMemObject(queue, run.memory.handle, mapped, events...);
  });
}

void GeneratedProgram::use_shared(const Region& run, cl_uint* shared) {
  open_gate();
  must(client().clFinish(queues_.at(queue_)));
  compare({shared, run.width}, run.get());
  shared[below(run.width)] = *any_data(1);
  run.put(shared);
}

void GeneratedProgram::use_array() {
  const Region run = any_run(any_memory());
  if (run.memory.array != nullptr) use_shared(run, run.memory.array + run.first);
}

void GeneratedProgram::keep_map() {
  const Region run = any_run(any_memory());
  void* mapped = map_run(run, CL_MAP_READ | CL_MAP_WRITE);
  using Self = GeneratedProgram;
  static constexpr std::array actions{&Self::launch, &Self::launch, &Self::fill,
                                      &Self::copy,   &Self::write,  &Self::read};
  for (auto left = below(6); left > 0; --left) {
    (this->*actions.at(below(actions.size())))();
    if (one_in(2)) use_shared(run, static_cast<cl_uint*>(mapped));
  }
  unmap(run, mapped);
}

// Only the device knows how the race went. The program reads that, and the rest must agree with it for good.
void GeneratedProgram::race() {
  const Memory out = any_memory();
  const Memory winner = any_memory();
  if (!has_races_ || out.storage == winner.storage) return;
  if (race_ == nullptr) race_ = host_.kernel(host_.build(race_source), "race");
  set_argument(race_, 0, out.handle);
  set_argument(race_, 1, winner.handle);
  const std::size_t one = 1;
  enqueue(false, false, [&](cl_command_queue queue, auto... events) {
    return client().clEnqueueNDRangeKernel(queue, race_, 1, nullptr, &one, nullptr, events...);
  });
  enqueue(true, false, [&](cl_command_queue queue, auto... events) {
    return client().clEnqueueReadBuffer(queue, winner.handle, CL_TRUE, 0, 4, winner.words.data(), events...);
  });
  out.words[0] += winner.words[0];
}

void GeneratedProgram::map() {
  const Region run = any_run(any_memory());
  const cl_map_flags flags =
      std::array<cl_map_flags, 4>{CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE,
                                  CL_MAP_WRITE_INVALIDATE_REGION}
          .at(below(4));
  void* mapped = map_run(run, flags);
  auto* words = static_cast<cl_uint*>(mapped);
  if (flags != CL_MAP_WRITE_INVALIDATE_REGION) compare({words, run.width}, run.get());
  if (flags != CL_MAP_READ) {
    const auto count = flags == CL_MAP_WRITE_INVALIDATE_REGION ? run.width : 1 + below(run.width);
    std::copy_n(any_data(count), count, words);
    run.put(words);
  }
  unmap(run, mapped);
}

void GeneratedProgram::launch() {
  const Memory out = any_memory();
  const Memory in = any_memory();
  if (out.storage == in.storage) return;

  const auto dimensions = static_cast<cl_uint>(1 + below(3));
  const bool has_local = one_in(2);
  const bool has_offset = one_in(2);
  WholeRange range;
  auto room = std::min(out.words.size(), one_in(2) ? 64 : most_launched_items);
  for (std::size_t d = dimensions; d-- > 0;) {
    const auto most = d == 0 ? room : std::min<std::size_t>(room, 8);
    if (has_local) range.local.at(d) = 1 + below(std::min<std::size_t>(most, 4));
    range.global.at(d) = range.local.at(d) * (1 + below(most / range.local.at(d)));
    if (has_offset) range.offset.at(d) = below(1000);
    room /= range.global.at(d);
  }
  if (!has_local) range.local = engine_test::chosen_group(range.global);

  const auto kind = below(built_.size());
  const auto asks = static_cast<Asks>(kind);
  Built& built = built_.at(kind);
  if (built.program == nullptr) {
    built.program = host_.build(mixing_source(asks));
    built.kernel = host_.kernel(built.program, mixing_name(asks));
  }
  const cl_uint salt = *any_data(1);
  mix_whole(asks, range, out.words, in.words, salt);
  set_argument(built.kernel, 0, out.handle);
  set_argument(built.kernel, 1, in.handle);
  cl_uint index = 2;
  for (const std::size_t value :
       {in.words.size(), std::size_t{salt}, range.global[0], range.global[1], range.global[2]})
    set_argument(built.kernel, index++, static_cast<cl_uint>(value));
  enqueue(false, false, [&](cl_command_queue queue, auto... events) {
    return client().clEnqueueNDRangeKernel(queue, built.kernel, dimensions,
                                           has_offset ? range.offset.data() : nullptr, range.global.data(),
                                           has_local ? range.local.data() : nullptr, events...);
  });
}

// The client calls back on a thread of its own, which then takes replies beside the program's thread.
void GeneratedProgram::add_callback() {
  if (last_ == nullptr) return;
  const auto count_down = [](cl_event, cl_int, void* due) { --*static_cast<std::atomic<int>*>(due); };
  must(client().clSetEventCallback(last_, CL_COMPLETE, count_down, &due_callbacks_));
  ++due_callbacks_;
}

void GeneratedProgram::close_gate() {
  if (gate_ == nullptr) gate_ = host_.user_event();
}

void GeneratedProgram::open_gate() {
  if (gate_ == nullptr) return;
  must(client().clSetUserEventStatus(gate_, CL_COMPLETE));
  host_.release(std::exchange(gate_, nullptr));
}

}  // namespace stint::model_test
