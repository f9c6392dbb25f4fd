#include <CL/cl.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "worker/exec/memory/lost_const.hpp"
#include "worker/exec/memory/own_elements.hpp"
#include "worker/exec/memory/plain_races.hpp"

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

TEST(PlainRaces, AreStoresToAFixedPlaceOrALoadedOne) {
  for (const char* body :
       {"if (in[i]) out[0] = i;", "*out += i;", "out[in[i]]++;", "int j = in[i] % 8; out[j] = i;",
        "out[1] <<= 1;", "// A line may end so.\rout[0] = i;"})
    EXPECT_TRUE(exec::shows_plain_race(source_with(body), one_kernel())) << body;
  for (const char* body :
       {"out[i] = in[0] + in[in[i]];", "if (out[0] == 1 || *out <= 2) out[2 * i + 1] += 1;"})
    EXPECT_FALSE(exec::shows_plain_race(source_with(body), one_kernel())) << body;
}

bool keeps_to_own(const std::string& text, const std::string& options = "", bool loses_const = false) {
  auto kernels = one_kernel();
  kernels.front().parameters.front().may_lose_const = loses_const;
  return exec::keep_to_own_elements(std::vector<ProgramSource>{{text, options}}, kernels).at(0);
}

TEST(OwnElements, AreThoseAtTheItemsIdWhateverOtherKernelsDo) {
  const std::string other =
      "#define N 4\nkernel void other(global int* out) { int i = N; atomic_inc(out + i); }\n";
  for (const char* body :
       {"out[i] = in[in[i + 1]];", "out[get_global_id(0)] += helper(in, out[i]) - i;",
        "if (i >= 4 || i <= 1) return;\n#pragma unroll\nfor (int j = 0; j < 4; ++j) { ++out[i]; }"})
    EXPECT_TRUE(keeps_to_own(source_with(body).insert(0, other).append(other), "-DM=4 -cl-mad-enable"))
        << body;
}

TEST(OwnElements, AreNotAssumedWhereAnIndexOrAPointerMayStray) {
  for (const char* body :
       {"out[i] = out[i + 1];", "for (int j = 0; j < 4; ++j) out[j] += i;", "global int* p = out; p[i] = 1;",
        "helper(&out[i]);", "helper(&(out[i]));", "out[get_global_id(0) / 2] = i;", "i /= 2; out[i] = 1;",
        "i >>= 1; out[i] = 1;", "out[i] = 1; ++i; out[i] = 2;", "(i)--; out[i] = 1;",
        "helper(&i); out[i] = 1;", "int j = get_global_id(0) % 4; out[j] = i;", "{ int i = 0; out[i] += 1; }",
        "uchar j = get_global_id(0); out[j] += i;", "int j; if (in[0]) j = get_global_id(0); out[j] = 1;",
        "local int n; out[i] = atomic_inc(&n);"})
    EXPECT_FALSE(keeps_to_own(source_with(body))) << body;
  EXPECT_FALSE(keeps_to_own(source_with("out[i] = helper(in);"), "", true));
}

TEST(OwnElements, AreNotAssumedWhereThePreprocessorOrAssemblyMayHideSomething) {
  const std::string source = source_with("out[i] = NEXT;");
  for (const std::string& text : {"#define NEXT atomic_inc(out)\n" + source,
                                  "#if A\n" + source + "\n#else\n" + source_with("") + "\n#endif",
                                  source_with("#if A\n}\n#endif\nout[0] = i;"),
                                  "int now() { asm(\"\"); }\n" + source, std::string("KERNEL(k) {}")})
    EXPECT_FALSE(keeps_to_own(text)) << text;
  for (const char* options : {"-DNEXT=atomic_inc(out)", "-w -D NEXT=out[0]++", "-D \"NEXT=1 + out[0]\""})
    EXPECT_FALSE(keeps_to_own(source, options)) << options;
}

}  // namespace
}  // namespace stint::kernel_writes_test
