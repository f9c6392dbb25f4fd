// Gives the values of the compiler's own macros as text. The worker puts a line for each before the full stop.
#define STINT_QUOTED(...) #__VA_ARGS__
#define STINT_VALUE(...) STINT_QUOTED(__VA_ARGS__)
__constant char stint_list[] =
  ".";

__kernel void stint_macros(__global char* stint_to, uint stint_room) {
  for (uint stint_i = 0; stint_i < sizeof stint_list && stint_i < stint_room; stint_i++) stint_to[stint_i] = stint_list[stint_i];
}
