#pragma once

#include "tests/benchmarks/host.hpp"

namespace baseline {

// Each is the host program for the job of its name. It takes that job's params, and has the defaults of those
// that the benchmarks leave alone. Its laps are "start", "results", and those of the work between them.
void even(Host& host, const Settings& settings);
void darts(Host& host, const Settings& settings);
void collatz(Host& host, const Settings& settings);
void mandelbrot(Host& host, const Settings& settings);
void heat(Host& host, const Settings& settings);
void sweep(Host& host, const Settings& settings);
void cube(Host& host, const Settings& settings);
void matrices(Host& host, const Settings& settings);

void tiles(Host& host, const Settings& settings);
void periods(Host& host, const Settings& settings);
void blocks(Host& host, const Settings& settings);

// These have no job.
void search(Host& host, const Settings& settings);
void round_trips(Host& host, const Settings& settings);
void transfers(Host& host, const Settings& settings);
void exchanges(Host& host, const Settings& settings);
void frames(Host& host, const Settings& settings);
void contexts(Host& host, const Settings& settings);
void buffers(Host& host, const Settings& settings);
void uneven_launch(Host& host, const Settings& settings);
void pipeline(Host& host, const Settings& settings);
void chains(Host& host, const Settings& settings);

}  // namespace baseline
