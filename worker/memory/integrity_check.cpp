#include "worker/memory/integrity_check.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "worker/memory/device_copy.hpp"

namespace stint {
namespace {

constexpr std::size_t most_fetched_words = 28;
constexpr std::size_t proof_cells = CommandQueues::most + most_fetched_words;
static_assert(CommandQueues::most == 4, "kernels/liveness.cl puts the fetched words after four chains.");

// The first cells hold one chain for each queue, and then the words that a proof fetches. Each buffer then
// has five cells: two for its new digest, two for its first digest, and one that is set if they differed.
constexpr std::size_t first_cell(std::size_t buffer) { return proof_cells + 5 * buffer; }
constexpr std::size_t changed_cell(std::size_t buffer) { return first_cell(buffer) + 4; }

constexpr cl_uint next_link(cl_uint link) { return link * 1664525U + 1013904223U; }

constexpr const char* work_not_done = "the driver reported success for work that the device did not do";

}  // namespace

IntegrityCheck::IntegrityCheck(const Device& device, const Module& module, SliceQueue& queue, Transfer& down,
                               std::vector<std::string> read_only_faults)
    : device_(device),
      queue_(queue),
      down_(down),
      read_only_faults_(std::move(read_only_faults)),
      watched_(read_only_faults_.size()),
      cell_count_(first_cell(read_only_faults_.size())),
      captured_(device.new_buffer(4 * cell_count_)),
      sealed_(device.new_buffer(4 * cell_count_)),
      note_(module.kernel("stint_note").handle),
      seal_(module.kernel("stint_note").handle),
      fetch_(module.kernel("stint_note").handle),
      side_note_(module.kernel("stint_note").handle),
      digest_(module.kernel("stint_digest")) {
  std::vector<cl_uint> start(cell_count_);
  for (std::size_t number = 0; number < CommandQueues::most; ++number)
    start[number] = chains_.at(number) = static_cast<cl_uint>(random_());
  cells_ = cl::Buffer(device.context, CL_MEM_COPY_HOST_PTR, 4 * cell_count_, start.data());
  note_.setArg(0, cells_);
  note_.setArg(1, cells_);
  note_.setArg(4, cl_uint{0});
  fetch_.setArg(0, cells_);
  fetch_.setArg(3, cl_uint{0});
  seal_.setArg(0, captured_);
  seal_.setArg(1, sealed_);
  tick();  // Some drivers compile a kernel at its first launch, and that must not happen in a slice.
}

cl::Event IntegrityCheck::note(const cl::CommandQueue& queue, cl::Kernel& kernel, Note operation,
                               std::size_t at) {
  kernel.setArg(2, static_cast<cl_uint>(operation));
  kernel.setArg(3, static_cast<cl_uint>(at));
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1}, {1}, nullptr, &event);
  return event;
}

void IntegrityCheck::advance_own_chain() {
  cl_uint& chain = chains_.at(queue_.queues.number());
  chain = next_link(chain);
}

cl::Event IntegrityCheck::tick() {
  advance_own_chain();
  return note(queue_.queues.queue(), note_, Note::tick, queue_.queues.number());
}

void IntegrityCheck::add_digest(const Watched& buffer, const cl::Buffer& cells, std::size_t at) {
  const DeviceInfo& device = device_.info;
  const std::uint64_t group = device.is_cpu() ? 1 : std::min<std::uint64_t>(128, digest_.most_group_items);
  const auto items = device.compute_units * group * (device.is_cpu() ? 4 : 3);
  in_bulk_pieces(queue_, buffer.bytes, [&](cl_ulong begin, cl_ulong end) {
    const auto turns = static_cast<cl_uint>(divide_up((end - begin) / 8, items));
    set_all_arguments(digest_.handle, buffer.memory, begin, end, device.is_cpu() ? turns : 1U,
                      device.is_cpu() ? 1U : static_cast<cl_uint>(items), turns, cells,
                      static_cast<cl_uint>(at));
    queue_.enqueue(digest_, 1, {.size = {items, 1, 1}}, {group, 1, 1});
  });
}

void IntegrityCheck::digest(std::size_t buffer, Note then) {
  add_digest(watched_[buffer], cells_, first_cell(buffer));
  note(queue_.queues.ordered(), note_, then, first_cell(buffer));
}

std::uint64_t IntegrityCheck::digest_of(const cl::Buffer& memory, std::uint64_t bytes) {
  // The task owns what it uses, since a wait for it may end in a failure.
  const auto sum = std::make_shared<std::uint64_t>();
  const cl::Buffer cells(device_.context, CL_MEM_COPY_HOST_PTR, sizeof *sum, sum.get());
  add_digest({memory, bytes}, cells, 0);
  const auto read = down_.tasks.add([this, sum, cells, done = queue_.queues.mark()] {
    sleep_until_complete(done);
    down_.move(cells, sizeof *sum, [&](std::uint64_t /*offset*/, std::span<std::byte> piece) {
      std::memcpy(sum.get(), piece.data(), piece.size());
    });
  });
  queue_.wait_for(read, "writing a checkpoint");
  return *sum;
}

void IntegrityCheck::watch(std::size_t buffer, const cl::Buffer& memory, std::uint64_t bytes) {
  watched_[buffer] = {memory, bytes};
  digest(buffer, Note::watch);
}

void IntegrityCheck::release(std::size_t buffer) {
  if (watched_[buffer].bytes > 0) digest(buffer, Note::compare);
  watched_[buffer] = {};
}

IntegrityCheck::Capture IntegrityCheck::capture() {
  for (std::size_t buffer = 0; buffer < watched_.size(); ++buffer) {
    if (watched_[buffer].bytes > 0) digest(buffer, Note::compare);
  }
  const auto& queue = queue_.queues.ordered();
  tick();
  Capture capture{chains_, static_cast<cl_uint>(random_())};
  queue.enqueueCopyBuffer(cells_, captured_, 0, 0, 4 * cell_count_, nullptr, &capture.copied);
  queue.flush();
  return capture;
}

std::optional<IntegrityCheck::Words> IntegrityCheck::words_of(const cl::Memory& buffer, std::uint64_t offset,
                                                              std::uint64_t bytes) {
  const bool fits = offset % 4 == 0 && bytes % 4 == 0 && bytes > 0 && bytes <= 4 * most_fetched_words &&
                    offset < 4 * gib && offset + bytes <= buffer.getInfo<CL_MEM_SIZE>();
  if (!fits || (buffer.getInfo<CL_MEM_FLAGS>() & CL_MEM_WRITE_ONLY) != 0) return std::nullopt;
  return Words{buffer(), static_cast<cl_uint>(offset / 4), static_cast<cl_uint>(bytes / 4)};
}

// A link is a kernel, and would wait for another queue's kernel that fills the device. So after mere
// transfers, a word that goes up and comes down again shows that the queue works. The chain beside it still
// shows that the memory has lasted.
void IntegrityCheck::write_nonce(const cl::CommandQueue& queue, const cl::Buffer& cells, std::size_t at,
                                 std::span<std::byte> room, const std::byte* answer, Proof& proof) {
  nonce_ = next_link(nonce_);
  std::memcpy(room.data(), &nonce_, sizeof nonce_);
  queue.enqueueWriteBuffer(cells, CL_FALSE, 4 * at, sizeof nonce_, room.data());
  proof.answers.push_back({nonce_, answer});
}

cl::Event IntegrityCheck::prove_side_track(SideChain& chain, const CommandQueues::UsedTrack& track,
                                           std::span<std::byte> room, Proof& proof) {
  if (chain.cells() == nullptr) {
    std::array<cl_uint, 2> start{chain.value = static_cast<cl_uint>(random_())};
    chain.cells = cl::Buffer(device_.context, CL_MEM_COPY_HOST_PTR, sizeof start, start.data());
  }
  if (track.has_only_transfers) {
    write_nonce(track.queue, chain.cells, 1, room.subspan(8), &room[4], proof);
  } else {
    set_all_arguments(side_note_, chain.cells, chain.cells, static_cast<cl_uint>(Note::tick), cl_uint{0},
                      cl_uint{0});
    track.queue.enqueueNDRangeKernel(side_note_, cl::NullRange, {1}, {1});
    chain.value = next_link(chain.value);
  }
  proof.answers.push_back({chain.value, room.data()});
  cl::Event read;
  track.queue.enqueueReadBuffer(chain.cells, CL_FALSE, 0, 8, room.data(), nullptr, &read);
  track.queue.flush();
  return read;
}

IntegrityCheck::Proof IntegrityCheck::ask_for_proof(const std::optional<Words>& fetch) {
  // Each track has room for the two words that come down, and for a nonce on its way up.
  constexpr std::size_t track_bytes = 16;
  constexpr std::size_t place_bytes = 4 * proof_cells + track_bytes * Scheduler::tracks;
  // Later commands may change the words that are fetched, so they must wait.
  if (fetch) queue_.queues.ordered();
  const auto used = queue_.queues.take_used_tracks();
  const auto& [main, has_only_transfers] = used.at(Scheduler::main_track);
  if (!proofs_) proofs_.emplace(device_.context, main, most_open_proofs * place_bytes);
  const auto room = proofs_->bytes().subspan(proofs_asked_++ % most_open_proofs * place_bytes, place_bytes);
  const auto room_of = [&](unsigned track) { return room.subspan(4 * proof_cells + track_bytes * track); };

  Proof proof;
  const Words words = fetch.value_or(Words{cells_()});
  // The link or the nonce makes the answer differ from every earlier one that a dead device could leave here.
  if (has_only_transfers) {
    write_nonce(main, cells_, chains_.size(), room_of(Scheduler::main_track), &room[sizeof chains_], proof);
  } else {
    advance_own_chain();
    fetch_.setArg(1, sizeof(cl_mem), &words.buffer);
    fetch_.setArg(2, static_cast<cl_uint>(Note::fetch) + words.count);
    fetch_.setArg(4, words.first);
    main.enqueueNDRangeKernel(fetch_, cl::NullRange, {1}, {1});
  }
  for (std::size_t i = 0; i < chains_.size(); ++i) proof.answers.push_back({chains_.at(i), &room[4 * i]});
  proof.fetched = room.subspan(sizeof chains_, sizeof(cl_uint) * words.count);

  queue_.queues.gathered();
  std::vector<cl::Event> side_reads;
  for (const auto& [number, track] : used) {
    if (number != Scheduler::main_track)
      side_reads.push_back(prove_side_track(side_chains_.at(number), track, room_of(number), proof));
  }
  if (!side_reads.empty()) main.enqueueBarrierWithWaitList(&side_reads);
  main.enqueueReadBuffer(cells_, CL_FALSE, 0, sizeof chains_ + sizeof(cl_uint) * std::max(1U, words.count),
                         room.data(), nullptr, &proof.read);
  return proof;
}

void IntegrityCheck::verify(const Proof& proof) {
  for (const auto& [expected, place] : proof.answers) {
    if (std::memcmp(place, &expected, sizeof expected) != 0) throw as_reset(DeviceFailure(work_not_done));
  }
}

void IntegrityCheck::verify(const Capture& capture) {
  seal_.setArg(4, capture.nonce);
  const auto sealed = note(down_.queue(), seal_, Note::seal, cell_count_);
  down_.queue().flush();
  sleep_until_complete(sealed);
  std::vector<cl_uint> cells(cell_count_);
  down_.move(sealed_, 4 * cell_count_, [&](std::uint64_t offset, std::span<std::byte> piece) {
    std::memcpy(&cells[offset / 4], piece.data(), piece.size());
  });
  for (auto& cell : cells) cell ^= capture.nonce;

  bool lived = std::equal(capture.chains.begin(), capture.chains.end(), cells.begin());
  for (std::size_t buffer = 0; buffer < watched_.size(); ++buffer) {
    lived &= cells[changed_cell(buffer)] <= (read_only_faults_[buffer].empty() ? 0U : 1U);
  }
  if (!lived) throw as_reset(DeviceFailure(work_not_done));
  for (std::size_t buffer = 0; buffer < watched_.size(); ++buffer) {
    if (cells[changed_cell(buffer)] != 0) refuse("{}", read_only_faults_[buffer]);
  }
}

}  // namespace stint
