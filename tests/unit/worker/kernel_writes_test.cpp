#include <CL/cl.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "worker/exec/memory/lost_const.hpp"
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

TEST(PlainRaces, AreStoresToAFixedPlaceOrALoadedOne) {
  for (const char* body :
       {"if (in[i]) out[0] = i;", "*out += i;", "out[in[i]]++;", "int j = in[i] % 8; out[j] = i;"})
    EXPECT_TRUE(exec::shows_plain_race(source_with(body), one_kernel())) << body;
  for (const char* body :
       {"out[i] = in[0] + in[in[i]];", "if (out[0] == 1 || *out <= 2) out[2 * i + 1] += 1;"})
    EXPECT_FALSE(exec::shows_plain_race(source_with(body), one_kernel())) << body;
}

}  // namespace
}  // namespace stint::kernel_writes_test
