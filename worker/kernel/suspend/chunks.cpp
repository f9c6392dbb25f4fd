#include "worker/kernel/suspend/chunks.hpp"

#include <fmt/format.h>

#include <bit>

namespace stint::suspend {
namespace {

// A chunk has a power of two of rounds, so that a compiler's unrolled rounds fill it.
unsigned rounds_in_chunk(double round_cost) {
  constexpr double chunk_cost = 16'384;
  constexpr double tight_cost = 12;
  constexpr unsigned tight_rounds = 4096;
  if (round_cost <= tight_cost) return tight_rounds;
  return std::bit_floor(static_cast<unsigned>(std::clamp(chunk_cost / round_cost, 1.0, 256.0)));
}

}  // namespace

// The rounds are counted from 0, as the original's mostly are. LLVM then runs those that are left over from
// unrolling last, as it did before. The loop's own test decides in the end, so a counter may wrap around.
std::string counted_chunk(const LoopText& loop, double round_cost, const LoopCounter& counter,
                          const std::string& type, const std::string& count, const std::string& bound) {
  using fmt::literals::operator""_a;
  const auto how = counter.test->detail;
  return fmt::format(
      "const {type} stint_first = {count}, stint_bound = ({bound});\n"
      "const ulong stint_more = (STINT_DISTANCE({ends}) - {strict}) / {size};\n"
      "const int stint_most = !(stint_first {how} stint_bound) ? 0 : stint_more < {rounds} ? (int)stint_more "
      "+ 1 : {rounds};\n"
      "int stint_rounds = 0;\n{hint}\nfor (; stint_rounds != stint_most; {step}, ++stint_rounds)\n{body}\n"
      "{charge} if (stint_rounds != stint_most || !({test}))",
      "type"_a = type, "count"_a = count, "bound"_a = bound, "how"_a = how, "size"_a = std::abs(counter.step),
      "ends"_a = counter.step > 0 ? "stint_first, stint_bound" : "stint_bound, stint_first",
      "strict"_a = is_among(how, {"<=", ">="}) ? 0 : 1, "rounds"_a = rounds_in_chunk(round_cost),
      "hint"_a = loop.hint, "step"_a = loop.step, "body"_a = loop.body, "charge"_a = loop.charge,
      "test"_a = loop.test);
}

// Its count is a constant, which a hint would have unrolled in full.
std::string open_chunk(const LoopText& loop, double round_cost, bool tests_last) {
  const auto rounds = rounds_in_chunk(round_cost);
  const auto own =
      tests_last ? fmt::format("do\n{}\nwhile (({}) && ++stint_rounds != {});", loop.body, loop.test, rounds)
                 : fmt::format("for (; stint_rounds != {} && ({}); {}, ++stint_rounds)\n{}", rounds,
                               loop.test, loop.step, loop.body);
  return fmt::format("int stint_rounds = 0; {}\n{} if (stint_rounds != {})", own, loop.charge, rounds);
}

}  // namespace stint::suspend
