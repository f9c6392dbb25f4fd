// The texts here are as the first release wrote them. They must keep their meaning whatever happens to the
// structs.
#include "shared/format/checkpoint.hpp"
#include "shared/format/encoding.hpp"
#include "shared/plan/job_cursor.hpp"
#include "shared/plan/plan.hpp"
#include "shared/plan/stored/job_slot.hpp"
#include "tests/unit/error_of.hpp"

namespace stint {
namespace {

// `more` goes among the keys of its one buffer.
std::string first_release_plan(std::string_view more = "") {
  constexpr std::string_view one = R"({"nodes":[[0,0,0,0,1]],"origin":"","text":"1"})";
  return fmt::format(
      R"({{"name":"a.toml","identity":{{}},"copies":{{}},"program":{{"text":"t","options":"o"}},
      "buffers":[{{"name":"b","type":"float","shape":[4],"initial":4,"values":[],"columns":[],"writable":true,{1}
        "input":{{"path":"","outside":false,"offset":0,"bytes":0,"checksum":0,"stamp":"","skipped":0,"whole_checksum":0}},
        "save":true,"reset":false,"record":false,"tiled":false,"strided":false,"in_constant_memory":false,
        "merge":5,"written_as":"uint"}}],
      "stages":[{{"kernel":"k","origin":"","local":[],"when":{0},"repeat":{0},
        "global":[{{"nodes":[[1,0,0,0,0],[0,0,0,2,4612811918334230528],[14,0,1,0,0]],"origin":"","text":""}}],
        "arguments":[{{"name":"n","kind":3,"buffer":0,"type":"int","values":[]}}]}}],
      "steps":{{"count":7,"table":null,"column_types":[],"batched":false,"record_every":1,"swaps":[[0,0]],
        "flag":null,"ends_on_zero":false}},
      "tiles":null,"shard":{{"axis":2,"index":1,"count":3,"begin":4,"end":8}}}})",
      one, more);
}

TEST(Format, NumbersKeepTheirMeaning) {
  const auto plan = decode<Plan>(first_release_plan(), "plan");
  EXPECT_EQ(plan.buffers.at(0).initial, Initial::raw_stream);
  EXPECT_EQ(plan.buffers.at(0).merge, Merge::bit_or);
  EXPECT_EQ(plan.stages.at(0).arguments.at(0).kind, Argument::Kind::local);
  EXPECT_EQ(plan.shard->axis, Shard::Axis::items);
  // The expression is step.index * 2.5.
  EXPECT_EQ(plan.stages.at(0).global.at(0).evaluate({.step_index = 4}), Number(10.0));
}

TEST(Format, LaterKeysHaveDefaultsAndUnknownOnesArePassedOver) {
  const auto plan = decode<Plan>(first_release_plan(R"("from_a_later_stint":1,)"), "plan");
  EXPECT_TRUE(plan.program.files.empty());
  EXPECT_FALSE(plan.buffers.at(0).format);
  EXPECT_FALSE(plan.steps.raised);
}

TEST(Format, AnUnknownNumberIsAnErrorAndNoOtherValue) {
  EXPECT_THROW(decode<Plan>(first_release_plan(R"("format":99,)"), "plan"), Error);
}

TEST(Format, ACheckpointKeepsItsKeys) {
  Checkpoint checkpoint;
  checkpoint.snapshot.cursor = JobCursor{1, 2, 3, 4, 5, 6, 7};
  checkpoint.snapshot.slow_ranges = {{1, 2, 3, 4}};
  const auto text = encode(checkpoint);
  EXPECT_THAT(
      text,
      HasSubstr(
          R"({"batch":4,"begun":0,"first_row":1,"fuel":0,"item":7,"repeat":6,"rows":2,"stage":5,"step":3})"));
  EXPECT_THAT(text, HasSubstr(R"("hazards":[{"begin":2,"end":3,"most_work":4,"stage":1}])"));
  EXPECT_EQ(decode<Checkpoint>(text, "slot").snapshot.cursor, checkpoint.snapshot.cursor);
}

TEST(Format, AJobsStateLiesAmongTheKeysOfItsSnapshot) {
  const JobState state{true, {{"caf\xE9", 1, 2}}, {{3, 4, ElementType::u8, 5}}};
  const auto text = encode(Checkpoint{.snapshot = {.source_state = encode(state)}});
  EXPECT_THAT(
      text,
      HasSubstr(
          R"("digest":0,"elements":[{"bits":5,"buffer":3,"index":4,"type":"uchar"}],"flag_set":true,)"));
  EXPECT_THAT(text,
              HasSubstr(R"("progress":null,"row_files":[{"name":"\u0000636166E9","pieces":2,"rows":1}]})"));
  const auto back = decode<Checkpoint>(text, "slot").snapshot;
  EXPECT_EQ(back.source_state, encode(state));
  EXPECT_EQ(row_count(back, "caf\xE9").pieces, 2U);
}

TEST(Format, TextThatIsNotUtf8KeepsItsBytes) {
  const Plan plan{.name = "caf\xE9", .identity = {{"\xFF", "é"}}};
  const auto back = decode<Plan>(encode(plan), "plan");
  EXPECT_EQ(back.name, plan.name);
  EXPECT_EQ(back.identity, plan.identity);
}

}  // namespace
}  // namespace stint
