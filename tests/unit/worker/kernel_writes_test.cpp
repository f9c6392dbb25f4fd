#include <CL/cl.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "worker/exec/memory/lost_const.hpp"
#include "worker/exec/memory/race_signs.hpp"

namespace stint::kernel_writes_test {
namespace {

std::vector<KernelDescription> one_kernel() {
  Parameter out{
      .kind = Parameter::Kind::buffer, .name = "out", .address_qualifier = CL_KERNEL_ARG_ADDRESS_GLOBAL};
  Parameter in = out;
  in.name = "in";
  in.type_qualifier = CL_KERNEL_ARG_TYPE_CONST;
  return {{.name = "k", .parameters = {in, out}}};
}

std::string source_with(const std::string& body) {
  return "kernel void k(global const int* restrict in, global int* out) { int i = get_global_id(0);\n" +
         body + "\n}";
}

bool loses_const(const std::string& body, std::string_view options = "", std::string_view log = "") {
  auto kernels = one_kernel();
  exec::mark_lost_const(kernels, std::vector{source_with(body)}, options, log);
  return kernels.front().parameters.front().may_lose_const;
}

TEST(LostConst, IsFoundHoweverThePointerGetsAway) {
  for (const char* body : {"((global int*)in)[i] = 1;", "*(global int*)&in[i] = 1;",
                           "*(global int* restrict)(ulong)(in + 1) = 1;",
                           "typedef global int* P; *(P)in = 1;", "#define P global int*\n*(P)in = 1;",
                           "#define AT(x) *(global int*)&x\nAT(in[i]) = 1;", "*(global int*)in[i].array = 1;",
                           "union { global const int* a; global int* b; } u = {in}; *u.b = 1;"})
    EXPECT_TRUE(loses_const(body)) << body;
  EXPECT_TRUE(loses_const("out = in; *out = 1;", "", "warning: assigning discards qualifiers"));
  EXPECT_TRUE(loses_const("out = in; *out = 1;", "-DA=1 -w"));
}

TEST(LostConst, IsNotImaginedForPlainReads) {
  for (const char* body :
       {"out[i] = helper(in + i); /* (global int*)in */", "out[i] = *(global const char*)in;",
        "atomic_add((volatile global uint*)out, in[i] & in[in[0]] + vload2(i, in).x);"})
    EXPECT_FALSE(loses_const(body)) << body;
}

bool loses_const_with(const std::string& functions, const std::string& body, std::string_view options = "") {
  auto kernels = one_kernel();
  exec::mark_lost_const(kernels, std::vector{functions, source_with(body)}, options, "");
  return kernels.front().parameters.front().may_lose_const;
}

TEST(LostConst, IsFollowedThroughConstPointers) {
  const char* call = "out[i] = at(min(i, 3), &in[1], 2);";
  const std::string head = "int at(int i, global const int* t, int j) ";
  EXPECT_FALSE(loses_const_with(head + "{ global const int* row = t + i; return row[j]; }", call, "-w"));
  EXPECT_FALSE(
      loses_const_with("int at(global const int* t) { return t[0]; }", "out[i] = at(in + i);", "-w"));
  for (const auto& function :
       {head + "{ global const int* row = t + i; *(global int*)row = 1; }", head + "{ other(t); }",
        head + "{ return 0; }\n#define at(a, b, c) *b = 1",
        std::string("int at(int i, global int* t, int j) {}"),
        std::string("int at(global const int* a, P t, global const int* b) {}"), std::string()})
    EXPECT_TRUE(loses_const_with(function, call, "-w")) << function;
}

TEST(LostConst, IsNotImaginedForCastsOfOtherThings) {
  for (const std::string body :
       {"((global int4*)out)[i] = 0;", "atomic_inc((volatile global uint*)&out[i]);",
        "float4 v; ((float*)&v)[1] = 0;", "union U { int a; float b[2]; }; union U u;"})
    EXPECT_FALSE(loses_const("helper(in); " + body)) << body;
  for (const char* body :
       {"ulong p = (ulong)in; *(global int*)p = 1;", "*(global int*)(i + in) = 1;",
        "*(ulong*)&out = (ulong)in;", "{ global const int* out = in; *(global int*)out = 1; }",
        "union { ulong a; P b; } u = {(ulong)in};"})
    EXPECT_TRUE(loses_const(body)) << body;
}

bool may_race(const std::string& body) {
  return exec::kernels_that_may_race(std::vector<ProgramSource>{{source_with(body)}}, one_kernel()).at(0);
}

TEST(RaceSigns, AreAtomicsAndStoresToAFixedPlaceOrALoadedOne) {
  for (const char* body :
       {"if (in[i]) out[0] = i;", "*out += i;", "out[in[i]]++;", "int j = in[i] % 8; out[j] = i;",
        "atomic_inc(out + i);", "atom_max(out + i, 1);", "asm(\"\");"})
    EXPECT_TRUE(may_race(body)) << body;
  for (const char* body :
       {"out[i] = in[0] + in[in[i]];", "if (out[0] == 1 || *out <= 2) out[2 * i + 1] += 1;",
        "out[i] = 1;  // It needs no atomic_inc."})
    EXPECT_FALSE(may_race(body)) << body;
}

// Returns the guesses for `k`, which shows no sign, and for a kernel `other` in the text before it.
std::vector<bool> races_beside(const std::string& text, const std::string& options = "") {
  auto kernels = one_kernel();
  kernels.push_back({.name = "other", .parameters = kernels.front().parameters});
  return exec::kernels_that_may_race(
      std::vector<ProgramSource>{{text, options}, {source_with("out[i] = CALL;")}}, kernels);
}

std::string other_with(const std::string& body) {
  return "kernel void other(global int* out) {\n" + body + "\n}\n";
}

TEST(RaceSigns, InTheBodyOfAKernelThatNothingCallsCountOnlyForIt) {
  for (const char* body : {"atomic_inc(out);", "if (out[1]) { puts(\"}\"); /* } */ } out[0] = 1;",
                           "#pragma unroll\nfor (;;) { atomic_inc(out); }"})
    EXPECT_EQ(races_beside(other_with(body)), (std::vector{false, true})) << body;
  EXPECT_EQ(races_beside(other_with("out[get_global_id(0)] = 1;")), (std::vector{false, false}));
}

TEST(RaceSigns, CountForEveryKernelThatMightReachThem) {
  const std::string racing = other_with("atomic_inc(out);");
  const std::string helper = "int count(global int* out) { return atomic_inc(out); }\n";
  for (const std::string& text :
       {other_with("count(out);") + helper, racing + "#define CALL (other(out), 1)",
        racing + "#define CALL (oth ## er(out), 1)", other_with("") + "#define CALL ato ## mic_inc(out)",
        other_with("#define CALL atomic_inc(out)"),
        "#define END }\nkernel void other(global int* out) { END\n" + helper,
        other_with("#if A\n{\n#endif") + helper + "#if A\n}\n#endif",
        std::string("#define ONE other(global int* out) { atomic_inc(out); }")})
    EXPECT_EQ(races_beside(text), (std::vector{true, true})) << text;
  EXPECT_EQ(races_beside(racing, "-DCALL=(other(out),1)"), (std::vector{true, true}));
  EXPECT_EQ(races_beside(other_with(""), "-DCALL=atomic_inc(out)"), (std::vector{true, true}));
}

}  // namespace
}  // namespace stint::kernel_writes_test
