// What Stint is measured against, with none of its code.
//   stint-baseline WORKLOAD mode=plain|hand device=NAME source=FILE out=FOLDER PARAM=VALUE...
//   stint-baseline produce points=N
#include <unistd.h>

#include <array>
#include <iostream>

#include "tests/benchmarks/workloads.hpp"

namespace baseline {
namespace {

// Points from -4 to 4 on standard output, 20 a write. A pipe takes so few bytes whole.
void produce(std::size_t points) {
  std::array<float, 40> batch{};
  std::uint32_t bits = 1;
  for (std::size_t sent = 0; sent < points; sent += batch.size() / 2) {
    for (float& coordinate : batch) {
      bits = bits * 1664525 + 1013904223;
      coordinate = static_cast<float>(bits >> 8) * 0x1p-21F - 4;
    }
    const std::size_t bytes = std::min(sizeof batch, (points - sent) * 2 * sizeof(float));
    if (write(STDOUT_FILENO, batch.data(), bytes) != static_cast<ssize_t>(bytes)) {
      throw std::runtime_error("Cannot write to standard output.");
    }
  }
}

void run(const std::string& name, const Settings& settings) {
  if (name == "produce") return produce(settings.number("points"));
  const std::map<std::string, void (*)(Host&, const Settings&)> workloads{{"even", even},
                                                                          {"collatz", collatz},
                                                                          {"mandelbrot", mandelbrot},
                                                                          {"heat", heat},
                                                                          {"sweep", sweep},
                                                                          {"tiles", tiles},
                                                                          {"periods", periods},
                                                                          {"blocks", blocks},
                                                                          {"darts", darts},
                                                                          {"cube", cube},
                                                                          {"matrices", matrices},
                                                                          {"search", search},
                                                                          {"round_trips", round_trips},
                                                                          {"transfers", transfers},
                                                                          {"exchanges", exchanges},
                                                                          {"frames", frames},
                                                                          {"contexts", contexts},
                                                                          {"buffers", buffers},
                                                                          {"uneven_launch", uneven_launch},
                                                                          {"pipeline", pipeline},
                                                                          {"chains", chains}};
  if (!workloads.contains(name)) throw std::runtime_error("There is no workload \"" + name + "\".");
  Host host(settings);
  workloads.at(name)(host, settings);
  host.lap("results");
  host.flush_results();
  host.lap("flush");
  std::cout << host.laps_as_json() << '\n';
}

}  // namespace
}  // namespace baseline

int main(int count, char** words) {
  try {
    baseline::run(count > 1 ? words[1] : "", baseline::Settings(count, words));
    return 0;
  } catch (const cl::Error& error) {
    std::cerr << error.what() << " failed with " << error.err() << ".\n";
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 1;
}
