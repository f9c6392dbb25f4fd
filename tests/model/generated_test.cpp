// Generated programs under generated faults. Whatever happens, a program reads what its model holds.
// --gtest_random_seed=N gives other programs and faults.
#include <gtest/gtest.h>

#include <array>
#include <exception>
#include <functional>
#include <random>
#include <utility>

#include "shared/journal/exec_cursor.hpp"
#include "shared/journal/journal.hpp"
#include "tests/model/faults.hpp"
#include "tests/model/generated_program.hpp"
#include "tests/model/served_run.hpp"

namespace stint::model_test {
namespace {

constexpr std::size_t small_words = 2000;

constexpr std::array fault_names{"Loud", "Refusing", "Frozen", "Zeros", "Stale", "Crash"};

std::vector<FaultKind> every_fault() {
  return {FaultKind::loud,  FaultKind::refusing, FaultKind::frozen,
          FaultKind::zeros, FaultKind::stale,    FaultKind::crash};
}

// The threads' timing decides where a fault strikes. So a test tries one seed after another, until `sequence`
// returns true to say that enough has happened.
void for_seeds(std::uint32_t first, const std::function<bool(std::uint32_t)>& sequence) {
  constexpr std::uint32_t most_seeds = 200;
  first += 10'000 * static_cast<std::uint32_t>(GTEST_FLAG_GET(random_seed));
  for (auto seed = first; seed < first + most_seeds; ++seed) {
    try {
      if (sequence(seed)) return;
      ASSERT_FALSE(testing::Test::HasFailure()) << "with seed " << seed;
    } catch (const std::exception& error) {
      FAIL() << "With seed " << seed << ": " << error.what();
    }
  }
  FAIL() << "What the test is about has not happened.";
}

RunOptions options_for(std::uint32_t seed, GeneratedFaults& faults) {
  RunOptions options;
  options.item_ns = 15'000;  // The larger launches then take several slices.
  options.settings.checkpoint_every = std::array<Seconds, 3>{1ms, 20ms, 1h}.at(seed % 3);
  options.prepare_worker = [seed, &faults](WorkerThread& worker, const WorkerThread* previous) {
    // On this vendor's devices, the slices of a launch take turns on several queues.
    constexpr cl_uint nvidia = 0x10DE;
    worker.gpu.vendor_id = seed % 2 == 0 ? nvidia : 0;
    faults(worker, previous);
  };
  return options;
}

class GeneratedCalls : public testing::TestWithParam<FaultKind> {};

INSTANTIATE_TEST_SUITE_P(, GeneratedCalls, testing::ValuesIn(every_fault()),
                         [](const auto& test) { return fault_names.at(test.index); });

TEST_P(GeneratedCalls, ReadWhatTheModelHolds) {
  int struck = 0;
  for_seeds(200 * static_cast<std::uint32_t>(GetParam()), [&](std::uint32_t seed) {
    GeneratedFaults faults(seed, {GetParam()}, 150);
    const ServedRun run(options_for(seed, faults));
    GeneratedProgram program(seed, small_words);
    program.run_until(120);
    program.check_everything();
    struck += faults.count();
    return struck >= 8;
  });
}

// Buffers of this size go in several pieces, and a checkpoint leaves out those that have not changed.
TEST(GeneratedLargeCalls, FillTheJournalAndReadWhatTheModelHolds) {
  for_seeds(2000, [](std::uint32_t seed) {
    GeneratedFaults faults(seed, every_fault(), 200);
    RunOptions options = options_for(seed, faults);
    options.journal_capacity = journal::least_blocks * journal::block_bytes;
    const ServedRun run(options);
    GeneratedProgram program(seed, GeneratedProgram::most_words);
    for (int step = 1; program.uploaded_bytes() < options.journal_capacity + journal::block_bytes; ++step)
      program.run_until(step);
    program.check_everything();
    return faults.count() > 0;
  });
}

TEST(GeneratedStops, ResumeFromTheHistoryAndReadWhatTheModelHolds) {
  int resumes_from_checkpoints = 0;
  for_seeds(3000, [&](std::uint32_t seed) {
    GeneratedFaults faults(seed, every_fault(), 300);
    RunOptions options = options_for(seed, faults);
    constexpr int all_steps = 120;
    for (int steps = 20 + static_cast<int>(seed % 20); steps < all_steps; steps += 30) {
      ServedRun run(options);
      GeneratedProgram program(seed, small_words);
      program.run_until(steps);
      run.stop();
      options.resumes = true;
      if (run.stored_cursor().command > 1) ++resumes_from_checkpoints;
    }
    const ServedRun run(options);
    GeneratedProgram program(seed, small_words);
    program.run_until(all_steps);
    program.check_everything();
    return resumes_from_checkpoints >= 6;
  });
}

// A program has one of three inputs at each start, so it differs from some histories and goes back to others.
TEST(GeneratedStops, ResumeWithChangedInputsAndReadWhatTheModelHolds) {
  int changes = 0;
  for_seeds(4000, [&](std::uint32_t seed) {
    GeneratedFaults faults(seed, every_fault(), 300);
    RunOptions options = options_for(seed, faults);
    std::mt19937 random(seed);
    const auto changed_at = static_cast<int>(random() % 40);
    constexpr int starts = 5;
    for (int start = 1, last_input = 0; start <= starts; ++start) {
      const int input = start == 1 ? 0 : static_cast<int>(random() % 3);
      if (std::exchange(last_input, input) != input) ++changes;
      ServedRun run(options);
      GeneratedProgram program(seed, small_words);
      program.leave_out_races();
      program.run_until(changed_at);
      if (input == 1) program.change_data(1);
      if (input == 2) program.change_calls(seed + 1);
      program.run_until(changed_at + 10 + static_cast<int>(random() % 50));
      start == starts ? program.check_everything() : run.stop();
      options.resumes = true;
    }
    return changes >= 10;
  });
}

}  // namespace
}  // namespace stint::model_test
