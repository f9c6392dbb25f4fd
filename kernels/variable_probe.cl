// Makes Clang name each variable that lasts from launch to launch and is not constant. Every variable with a
// lasting place goes into one section, and a section cannot hold both constant and writable ones.
#undef constant
#define constant __constant
#define __constant __constant const
__constant int stint_constant __attribute__((section("stint"))) = 0;
#pragma clang attribute push(__attribute__((section("stint"))), apply_to = variable(is_global))
// A section of the source's own would hide a variable.
#define section(name) section("stint")
#define __section__(name) __section__("stint")
