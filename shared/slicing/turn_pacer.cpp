#include "shared/slicing/turn_pacer.hpp"

#include <algorithm>

namespace stint {
namespace {

// The device waits for the host between two turns, so they are longer than slices. They stay far under the
// ceiling, since the time for a unit of fuel may jump where a kernel comes to another loop.
constexpr double slices_in_turn = 2.5;
constexpr double turns_under_ceiling = 8;

constexpr double first_fuel_per_second = 1e5;
constexpr double fuel_growth = 8;
constexpr double most_fuel = 1 << 30;

}  // namespace

TurnPacer::TurnPacer(const Pacer& pacer)
    : target_(std::min(slices_in_turn * pacer.target(), pacer.ceiling() / turns_under_ceiling)),
      most_for_one_(first_fuel_per_second * target_.count()) {}

std::uint64_t TurnPacer::fuel(std::uint64_t items) const {
  const double fuel = std::min(most_for_one_, most_for_all_ / static_cast<double>(items));
  return static_cast<std::uint64_t>(std::clamp(fuel, 1.0, most_fuel));
}

void TurnPacer::record(const Turn& turn) {
  const double room = target_ / std::max<Seconds>(turn.time, 1us);
  // A turn whose items all ended does not show how long its fuel would have lasted.
  if (turn.has_stopped || room < 1)
    most_for_one_ = static_cast<double>(turn.fuel) * std::min(room, fuel_growth);
  if (turn.burnt > 0) most_for_all_ = turn.burnt * room;
}

}  // namespace stint
