#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "tests/model/host.hpp"

namespace stint::model_test {

// A program whose calls follow from a seed alone. Beside each call it does the same to a model, in which a
// buffer is a vector and a command takes effect at once. Events put all commands into that one order, on
// whichever queue they are. It throws if a call fails, or gives it other data than the model has.
class GeneratedProgram {
 public:
  // No buffer may be larger than this.
  static constexpr std::size_t most_words = 320 * 1024;

  // A buffer has between half of `words` and all of them.
  GeneratedProgram(std::uint32_t seed, std::size_t words);
  ~GeneratedProgram();
  GeneratedProgram(const GeneratedProgram&) = delete;
  GeneratedProgram& operator=(const GeneratedProgram&) = delete;

  // Makes calls until it has taken this many steps in all.
  void run_until(int steps);
  // These stand for changed inputs. From now on it has other data in the same calls, or makes other calls.
  void change_data(std::size_t shift) { data_shift_ = shift; }
  void change_calls(std::uint32_t seed) { random_.seed(seed); }
  // For a test in which commands are done again after a resume, where a race would go another way.
  void leave_out_races() { has_races_ = false; }
  // Waits for all commands, and reads every buffer.
  void check_everything();

  [[nodiscard]] std::uint64_t uploaded_bytes() const { return uploaded_bytes_; }

 private:
  struct Memory {
    cl_mem handle = nullptr;
    std::shared_ptr<Words> storage;  // A sub-buffer shares its parent's.
    std::span<cl_uint> words;
    cl_uint* array = nullptr;  // It was given with CL_MEM_USE_HOST_PTR.
  };
  // Some rows of a buffer, measured in words. With one row, it takes the calls that have no rectangle.
  struct Region {
    Memory memory;
    std::size_t first = 0;
    std::size_t width = 1;
    std::size_t rows = 1;
    std::size_t pitch = 1;

    [[nodiscard]] Words get() const;
    void put(const cl_uint* from) const;
    [[nodiscard]] std::array<std::size_t, 3> origin() const { return {4 * first, 0, 0}; }
    [[nodiscard]] std::array<std::size_t, 3> size() const { return {4 * width, rows, 1}; }
  };
  struct PendingRead {
    cl_event event = nullptr;
    Words expected;
    Words got;
  };
  struct Built {
    cl_program program = nullptr;
    cl_kernel kernel = nullptr;
  };
  using Enqueue = std::function<cl_int(cl_command_queue, cl_uint, const cl_event*, cl_event*)>;

  std::size_t below(std::size_t end) { return random_() % end; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  const Memory& any_memory() { return memory_[below(memory_.size())]; }
  Region any_run(const Memory& memory, std::size_t longest = most_words);
  Region any_region(const Memory& memory);
  const cl_uint* any_data(std::size_t count);

  // Orders the command after the one before it, and returns its event, if it has one.
  cl_event enqueue(bool blocks, bool needs_event, const Enqueue& call);
  void compare(std::span<const cl_uint> got, const Words& expected) const;
  void read_region(const Region& region, bool blocks);

  void* map_run(const Region& run, cl_map_flags flags);
  void unmap(const Region& run, void* mapped);
  // Compares memory that the device shares with the model, once all commands have ended, and changes it.
  void use_shared(const Region& run, cl_uint* shared);

  // Each step is one of these.
  void create_buffer();
  void create_sub_buffer();
  void release_memory();
  void release_program();
  void write();
  void read();
  void fill();
  void copy();
  void map();
  void launch();
  void race();
  void use_array();
  void keep_map();
  void add_callback();
  void close_gate();
  void open_gate();
  void await_reads();

  std::mt19937 random_;
  std::size_t words_;
  std::size_t data_shift_ = 0;
  bool has_races_ = true;
  int step_ = 0;
  std::uint64_t uploaded_bytes_ = 0;
  // The client may use these three until the host has released everything.
  std::deque<Words> lent_memory_;
  std::deque<PendingRead> reads_;
  std::atomic<int> due_callbacks_ = 0;
  Host host_;
  std::array<cl_command_queue, 3> queues_{};  // The last is out of order.
  std::size_t queue_ = 0;
  cl_event last_ = nullptr;
  cl_event gate_ = nullptr;  // Commands wait for this user event until it is set.
  std::vector<Memory> memory_;
  std::array<Built, 3> built_{};
  cl_kernel race_ = nullptr;
};

}  // namespace stint::model_test
