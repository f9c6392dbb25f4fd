// The promise of docs/contributors/pacing.md, for the real pacer and slice window on a modelled GPU.
#include <gtest/gtest.h>

#include <cmath>

#include "shared/plan/job_cursor.hpp"
#include "shared/slicing/slice_window.hpp"
#include "tests/unit/modelled_gpu.hpp"
#include "tests/unit/sample_plans.hpp"

namespace stint {
namespace {

constexpr Seconds bound_watchdog = 2s;
constexpr std::uint64_t bound_group = 256;

// Passes over one range, launched as the worker launches them.
struct PacedPasses {
  ModelledGpu::Shape shape;
  bool overlaps = true;
  std::uint64_t groups = 1;
  std::uint64_t first_group = 0;  // of the first pass, as after a resume
  std::uint64_t passes = 1;
  Seconds slice = Tuning().slice;
  std::function<Seconds(double place, std::uint64_t pass)> cost;  // of a group alone; places are from 0 to 1

  struct Outcome {
    Seconds longest{};
    Seconds total{};
    std::uint64_t under_a_layer = 0;  // launches, other than the last of a pass
    std::size_t most_in_flight = 0;
  };

  [[nodiscard]] std::vector<Seconds> costs(std::uint64_t pass, std::uint64_t begin, std::uint64_t end) const {
    std::vector<Seconds> all;
    for (auto group = begin; group < end; ++group)
      all.emplace_back(1us + cost(static_cast<double>(group) / static_cast<double>(groups), pass));
    return all;
  }

  [[nodiscard]] Seconds uncut() const {
    ModelledGpu gpu(shape);
    for (std::uint64_t pass = 0; pass < passes; ++pass) {
      gpu.enqueue({.groups = costs(pass, pass == 0 ? first_group : 0, groups)});
      gpu.finish_oldest();
    }
    return gpu.now();
  }

  [[nodiscard]] Outcome paced() const {
    struct Flying {
      JobCursor at;
      std::uint64_t end;
      std::size_t sharing;
    };
    DeviceInfo device = sample_gpu();
    device.compute_units = shape.compute_units;
    const Range range{
        .global = {groups * bound_group, 1, 1}, .local = {bound_group, 1, 1}, .has_local = true};
    Pacer pacer({.slice = slice, .watchdog = bound_watchdog}, device);
    SliceWindow window(pacer);
    ModelledGpu gpu(shape);
    std::deque<Flying> in_flight;
    Outcome outcome;
    const auto land = [&](std::size_t left) {
      for (; in_flight.size() > left; in_flight.pop_front()) {
        const auto [start, end] = gpu.finish_oldest();
        pacer.record_launch({in_flight.front().at, range, in_flight.front().end},
                            {end - std::max(start, outcome.total), end - start, in_flight.front().sharing});
        window.remove_oldest();
        outcome.longest = std::max(outcome.longest, end - start);
        outcome.total = std::max(outcome.total, end);
      }
    };
    unsigned queue = 0;
    for (JobCursor at{.batch = 1, .stage = 1, .item = first_group * bound_group}; at.step < passes;) {
      land(window.prepare(overlaps));
      const auto items =
          std::max(bound_group, pacer.items({at, range, range.items()}) / bound_group * bound_group);
      const Launch launch{at, range, std::min(range.items(), at.item + items)};
      const Forecast forecast{pacer.predict(launch), pacer.longest(launch), launch.items()};
      if (const auto room = window.room_beside(forecast); room < in_flight.size()) {
        land(room);
        continue;
      }
      queue = overlaps && at.item > 0 ? (queue + 1) % window.queues() : 0;
      gpu.enqueue({queue, at.item == 0, costs(at.step, at.item / bound_group, launch.end / bound_group)});
      window.add(forecast);
      in_flight.push_back({at, launch.end, in_flight.size() + 1});
      outcome.most_in_flight = std::max(outcome.most_in_flight, in_flight.size());
      if (launch.end < range.items() && items < shape.compute_units * bound_group) ++outcome.under_a_layer;
      at.item = launch.end % range.items();
      if (at.item == 0) ++at.step;
    }
    land(0);
    return outcome;
  }
};

double share_from(Dice& dice) { return static_cast<double>(dice.from(0, 1000)) / 1000; }

PacedPasses generated_passes(std::uint64_t seed) {
  Dice dice(seed);
  PacedPasses job;
  job.shape.compute_units = dice.from(2, 3);
  job.shape.resident = dice.among({1, 2, 3, 5, 8, 8});
  job.shape.saturating = dice.one_in(2) ? 1 : 1 + 7 * share_from(dice);
  job.overlaps = !dice.one_in(4);
  job.groups = dice.from(1, job.shape.compute_units * dice.among({8, 40, 200, 500}));
  job.first_group = dice.one_in(4) ? dice.from(0, job.groups - 1) : 0;
  job.passes = dice.among({1, 1, 2, 4});
  if (dice.one_in(5)) job.slice = dice.one_in(2) ? 2ms : 1000ms;

  // The cost goes from `low` to `high` and perhaps back, and may grow by a twentieth with each pass.
  const double drift = dice.one_in(3) ? 1.05 : 1;
  const Seconds high = bound_watchdog / 6 / std::pow(drift, job.passes - 1) *
                       (dice.one_in(2) ? share_from(dice) : std::pow(0.01, share_from(dice)));
  const Seconds low = dice.one_in(2) ? 0s : high * share_from(dice);
  const std::vector<double (*)(double)> profiles{
      [](double) { return 1.0; },
      [](double x) { return x; },
      [](double x) { return 1 - x; },
      [](double x) { return x * x; },
      [](double x) { return std::sqrt(x); },
      [](double x) { return std::max(0.0, 2 * x - 1); },
      [](double x) { return 1 - std::abs(2 * x - 1); },
      [](double x) { return std::abs(2 * x - 1); },
      [](double x) { return x * x * (3 - 2 * x); },
  };
  job.cost = [=, profile = profiles[dice.from(0, profiles.size() - 1)]](double place, std::uint64_t pass) {
    return (low + (high - low) * profile(place)) * std::pow(drift, pass);
  };
  return job;
}

TEST(LaunchBounds, HoldOverGeneratedCostsAndDevices) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const auto outcome = generated_passes(seed).paced();
    EXPECT_LE(outcome.longest / bound_watchdog, 0.25) << "seed " << seed;
    EXPECT_EQ(outcome.under_a_layer, 0U) << "seed " << seed;
  }
}

// These have as many layers as the benchmarks' rows have on a GPU with 132 compute units.
TEST(LaunchBounds, CostLittleForLongItemsAndRisingCosts) {
  const auto expect_fast = [](std::uint64_t layers, Seconds first, Seconds last) {
    const PacedPasses job{
        .shape = {.saturating = 1}, .groups = 3 * layers, .cost = [=](double place, std::uint64_t) {
          return first + (last - first) * place;
        }};
    const auto outcome = job.paced();
    EXPECT_LE(outcome.longest / bound_watchdog, 0.25);
    EXPECT_LE(outcome.total / job.uncut(), 1.05);
  };
  expect_fast(31, 240ms, 240ms);
  expect_fast(31, 24ms, 24ms);
  expect_fast(178, 0ms, 60ms);
  expect_fast(178, 0ms, 333ms);
}

TEST(LaunchBounds, LetLongItemsFillADeviceThatTheyDoNotSaturate) {
  const PacedPasses job{
      .shape = {.saturating = 8}, .groups = 24, .passes = 100, .cost = [](double, std::uint64_t) {
        return 100ms;
      }};
  EXPECT_LE(job.paced().total / job.uncut(), 1.1);
}

TEST(LaunchBounds, LeaveShortSlicesToOverlap) {
  const PacedPasses job{.groups = 600, .passes = 3, .cost = [](double, std::uint64_t) { return 1ms; }};
  EXPECT_EQ(job.paced().most_in_flight, SliceWindow::most_queues);
}

}  // namespace
}  // namespace stint
