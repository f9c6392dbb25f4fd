#include "worker/kernel/source_scan.hpp"

#include <gtest/gtest.h>

namespace stint {
namespace {

std::string ptx_with(const std::string& assembly) {
  const std::string own_read = "\tmov.u32 %r1, %ctaid.x;\n";
  const auto piece = [](const std::string& text) {
    return "\t// begin inline asm\n\t" + text + "\n\t// end inline asm\n";
  };
  return ".version 8.0\n.target sm_90\n" + own_read + piece("prmt.b32 %r2, %r1, 0, 0x0123;") + own_read +
         piece(assembly) + own_read;
}

TEST(SourceScan, AssemblyIsJudgedWithoutTheCompilersOwnReadsOfIds) {
  EXPECT_FALSE(assembly_may_read_ids(ptx_with("mov.u32 %r3, %laneid;")));
  for (const std::string name : {"%ctaid.y", "%nctaid.x", "%envreg3"})
    EXPECT_TRUE(assembly_may_read_ids(ptx_with("mov.u32 %r3, " + name + ";"))) << name;
}

TEST(SourceScan, AssemblyInABinaryThatIsNotPtxMayReadIds) { EXPECT_TRUE(assembly_may_read_ids("\177ELF")); }

TEST(SourceScan, OptionsThatComeBeforeThePreludeBypassIt) {
  for (const char* options : {"-include a.h", "-DA -include a.h", "-Dget_group_id=f", "-D get_group_id=f"})
    EXPECT_TRUE(scan_sources(std::array{ProgramSource{.options = options}}).bypasses_prelude) << options;
  for (const char* options : {"-I my-includes", "-DGID=get_global_id(0)"})
    EXPECT_FALSE(scan_sources(std::array{ProgramSource{.options = options}}).bypasses_prelude) << options;
}

TEST(SourceScan, ThePreludeIsNeededWhereTheSourceMayAskForMoreThanAnId) {
  const auto asks = [](const ProgramSource& source) { return scan_sources({&source, 1}).asks_position; };
  EXPECT_FALSE(asks({"get_global_id(0) + get_local_id(0)"}));
  EXPECT_TRUE(asks({"get_group_id(0)"}));
  EXPECT_TRUE(asks({"N", "-DN=get_num_groups(0)"}));
  EXPECT_TRUE(asks({"#define GET(what) get_##what(0)\nGET(num_groups)"}));
  EXPECT_TRUE(asks({R"(asm("mov.u32 %0, %%ctaid.x;" : "=r"(id));)"}));
}

TEST(SourceScan, OnlyADeclarationInPtxIsAVariable) {
  const auto code =
      ptx_with("ld.global.u32 %r1, [%rd1];") + "\t.param .u64 .ptr .global .align 4 k_param_0\n";
  EXPECT_FALSE(binary_may_have_variables(code));
  EXPECT_TRUE(binary_may_have_variables(code + ".global .align 4 .u32 calls;\n"));
  EXPECT_TRUE(binary_may_have_variables(code + ".visible .global .align 4 .u32 calls;\n"));
  const auto with_sine = code + ".global .align 4 .b8 __cudart_i2opi_f[24] = {65, 144};\n";
  EXPECT_FALSE(binary_may_have_variables(with_sine));
  EXPECT_TRUE(binary_may_have_variables(with_sine + ".global .align 4 .u32 calls;\n"));
  EXPECT_TRUE(binary_may_have_variables(code + ".global .align 4 .u32 calls;\n" + with_sine));
  EXPECT_TRUE(binary_may_have_variables("\177ELF"));
}

}  // namespace
}  // namespace stint
