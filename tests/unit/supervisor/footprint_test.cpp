#include "supervisor/job/binding/footprint.hpp"

#include "tests/unit/error_of.hpp"
#include "tests/unit/sample_plans.hpp"

namespace stint {
namespace {

Footprint footprint_of(const Plan& plan, const DeviceInfo& device, std::optional<std::uint64_t> allowed = {},
                       std::uint64_t least_rows = 1) {
  return fit_to_device(plan, Schedule(plan, {}), device, allowed, least_rows);
}

// A model that stays on the device, and rows that pass through it.
Plan tiled_plan(std::uint64_t rows, std::uint64_t row_bytes, std::uint64_t model_bytes) {
  return {
      .buffers = {{.name = "rows", .shape = {rows, row_bytes}, .writable = true, .save = true, .tiled = true},
                  {.name = "model", .shape = {model_bytes}, .writable = true}},
      .stages = {{.global = {formula("tile.rows")}}},
      .tiles = Tiles{.rows = rows}};
}

TEST(Footprints, HaveACopyForCheckpointsOnlyOnAGpuWithRoom) {
  const Plan plan{
      .buffers = {{.name = "input", .shape = {gib}}, {.name = "state", .shape = {mib}, .writable = true}}};
  const auto outcome = [&](const DeviceInfo& device, std::optional<std::uint64_t> allowed) {
    const auto footprint = footprint_of(plan, device, allowed);
    return std::pair(footprint.copies_snapshot, footprint.bytes);
  };
  EXPECT_EQ(outcome(sample_gpu(), {}), std::pair(true, gib + 2 * mib));
  EXPECT_EQ(outcome(sample_gpu(), gib + mib), std::pair(false, gib + mib));
  EXPECT_EQ(outcome(sample_cpu(), {}), std::pair(false, gib + mib));
  EXPECT_THAT(error_of([&] { outcome(sample_gpu(), gib); }), HasSubstr("'input'"));
}

TEST(Footprints, ABufferThatTheDeviceCannotHoldIsNamedWithTheRemedy) {
  const auto refusal = [](const Buffer& buffer) {
    return error_of([&] { footprint_of({.buffers = {buffer}}, sample_gpu()); });
  };
  EXPECT_THAT(refusal({.name = "big", .shape = {3 * gib}}),
              testing::AllOf(HasSubstr("'big'"), HasSubstr("[tiles]")));
  EXPECT_THAT(refusal({.shape = {mib}, .in_constant_memory = true}), HasSubstr("global const"));
}

TEST(Footprints, KeepATileSizeThatTheJobOrACheckpointSets) {
  Plan plan = tiled_plan(1 << 30, 4, 4);
  EXPECT_EQ(footprint_of(plan, sample_gpu(), {}, 100'000'001).tile_rows, 100'000'001U);
  plan.tiles->size = 777;
  EXPECT_EQ(footprint_of(plan, sample_gpu()).tile_rows, 777U);
  EXPECT_THAT(error_of([&] { footprint_of(plan, sample_gpu(), kib); }),
              HasSubstr("Make `size` in [tiles] smaller"));
}

TEST(Footprints, ATileFillsAGpuEvenWhereRowsAreLong) {
  EXPECT_GE(footprint_of(tiled_plan(1 << 30, 8 * kib, 4), sample_gpu()).tile_rows,
            sample_gpu().filling_items());
}

TEST(Footprints, TilesFitWheneverOneRowDoes) {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    Dice dice(seed);
    const auto rows = dice.up_to_bits(34);
    const auto row_bytes = dice.up_to_bits(24);
    const auto model_bytes = dice.up_to_bits(28);
    Plan plan = tiled_plan(rows, row_bytes, model_bytes);
    plan.buffers.front().strided = dice.one_in(2);
    // A kernel that takes its stride as an int must be able to index all of a tile with one.
    plan.stages.front().arguments = {{.kind = Argument::Kind::scalar,
                                      .type = ElementType::i32,
                                      .values = {Expression::variable(Expression::Op::row_stride)}}};
    const DeviceInfo device = dice.one_in(2) ? sample_gpu(gib << dice.from(0, 6)) : sample_cpu();
    // A tile, the one that is being downloaded, and room to transpose.
    const auto allowed = model_bytes + 3 * row_bytes + dice.up_to_bits(36) - 1;
    const auto [bytes, tile_rows, transposed, copies] = footprint_of(plan, device, allowed);
    ASSERT_TRUE(tile_rows >= 1 && tile_rows <= rows) << seed;
    ASSERT_LE(bytes, std::min(allowed, device.memory_bytes)) << seed;
    ASSERT_GE(bytes, model_bytes * (copies ? 2 : 1) + 2 * tile_rows * row_bytes) << seed;
    ASSERT_LE(tile_rows * row_bytes, std::min(device.most_buffer_bytes, 2 * gib - 1)) << seed;
  }
}

}  // namespace
}  // namespace stint
