#pragma once

#include <array>
#include <random>
#include <vector>

#include "worker/memory/transfer.hpp"
#include "worker/queue/slice_queue.hpp"

namespace stint {

// Checks that the device did the work that it reported, and that no kernel changed a read-only buffer. Small
// kernels between the user's advance a value on the device, called a chain, and the host advances its own
// copy. A checkpoint counts only if the two agree after its download. A reset that the driver did not report
// makes them differ.
class IntegrityCheck {
 public:
  struct Proof {
    struct Answer {
      cl_uint expected = 0;
      const std::byte* place = nullptr;
    };
    std::vector<Answer> answers;
    cl::Event read;
    std::span<std::byte> fetched;
  };
  static constexpr std::size_t most_open_proofs = 48;
  // A few 32-bit words of a buffer.
  struct Words {
    cl_mem buffer = nullptr;
    cl_uint first = 0;
    cl_uint count = 0;
  };
  struct Capture {
    std::array<cl_uint, CommandQueues::most> chains{};
    cl_uint nonce = 0;
    cl::Event copied;
  };

  // The caller numbers its buffers. `read_only_faults` has, for each number that may be watched, the message
  // for a kernel that changes that buffer. The entries of other numbers are empty.
  IntegrityCheck(const Device& device, const Module& module, SliceQueue& queue, Transfer& down,
                 std::vector<std::string> read_only_faults);

  // Advances the current queue's chain by one link.
  cl::Event tick();

  // Takes a read-only buffer's digest on the device. Every capture() compares the buffer with that digest,
  // and release() does so one last time.
  void watch(std::size_t buffer, const cl::Buffer& memory, std::uint64_t bytes);
  void release(std::size_t buffer);

  // Waits for the device, and returns a digest of the buffer. It counts only if the next capture() is
  // verified.
  std::uint64_t digest_of(const cl::Buffer& memory, std::uint64_t bytes);

  // Call capture() at a checkpoint's boundary. Call verify() from the checkpoint's download task, after
  // everything else has been downloaded. It throws if a check fails.
  Capture capture();
  void verify(const Capture& capture);

  // A cheaper way to show only that the device lived. It adds a link and reads the chains, after all work so
  // far. Verify the proof once its read is complete, and before `most_open_proofs` more have been asked for.
  // The same read can fetch some words of a buffer, which saves a command and its wait.
  Proof ask_for_proof(const std::optional<Words>& fetch = {});
  // Returns nothing if a proof cannot fetch these bytes.
  static std::optional<Words> words_of(const cl::Memory& buffer, std::uint64_t offset, std::uint64_t bytes);
  static void verify(const Proof& proof);

 private:
  enum class Note : cl_uint { tick, watch, compare, seal, fetch };
  struct Watched {
    cl::Buffer memory;
    std::uint64_t bytes = 0;  // This is 0 while the buffer is not watched.
  };

  // A driver may lose one queue alone, so each side track has a chain too. It lies in a buffer of its own,
  // since OpenCL does not let two queues write one buffer at once. A second cell there takes a nonce.
  struct SideChain {
    cl::Buffer cells;
    cl_uint value = 0;
  };

  static cl::Event note(const cl::CommandQueue& queue, cl::Kernel& kernel, Note operation, std::size_t at);
  // Adds the buffer's digest to two cells.
  void add_digest(const Watched& buffer, const cl::Buffer& cells, std::size_t at);
  void digest(std::size_t buffer, Note then);
  void advance_own_chain();
  void write_nonce(const cl::CommandQueue& queue, const cl::Buffer& cells, std::size_t at,
                   std::span<std::byte> room, const std::byte* answer, Proof& proof);
  cl::Event prove_side_track(SideChain& chain, const CommandQueues::UsedTrack& track,
                             std::span<std::byte> room, Proof& proof);

  const Device& device_;
  SliceQueue& queue_;
  Transfer& down_;
  const std::vector<std::string> read_only_faults_;
  std::mt19937 random_{std::random_device()()};
  std::array<cl_uint, CommandQueues::most> chains_{};  // one for each queue
  cl_uint nonce_ = static_cast<cl_uint>(random_());
  std::array<SideChain, Scheduler::tracks> side_chains_;
  std::vector<Watched> watched_;
  std::size_t cell_count_;
  cl::Buffer cells_;
  cl::Buffer captured_;
  cl::Buffer sealed_;
  cl::Kernel note_;
  cl::Kernel seal_;
  cl::Kernel fetch_;
  cl::Kernel side_note_;
  Kernel digest_;
  std::optional<PinnedMemory> proofs_;
  std::size_t proofs_asked_ = 0;
};

}  // namespace stint
