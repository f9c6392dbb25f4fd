// Host programs that talk to the device between their launches. No job file can do that, so they run only
// directly and under `stint exec`.
#include <numeric>

#include "tests/benchmarks/workloads.hpp"

namespace baseline {

// Each threshold follows from the count that the last one gave.
void search(Host& host, const Settings& settings) {
  std::vector<cl_uint> numbers(settings.number("dataset_size"));
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto dataset = host.scratch(numbers.size() * sizeof(cl_uint));
  host.queue.enqueueWriteBuffer(dataset, CL_TRUE, 0, numbers.size() * sizeof(cl_uint), numbers.data());
  const auto total = host.zeros(sizeof(cl_uint));
  auto kernel = kernel_with(host.build(), "count_below", dataset, static_cast<cl_uint>(numbers.size()),
                            static_cast<cl_uint>(settings.number("rounds")), cl_uint{0}, total);
  host.lap("start");
  cl_uint count = 1;
  for (auto left = settings.number("count"); left > 0; --left) {
    kernel.setArg(3, count * 2654435769U);
    host.launch(kernel, 1 << 18, 256);
    host.queue.enqueueReadBuffer(total, CL_TRUE, 0, sizeof count, &count);
  }
  host.lap("compute");
  host.save("total", total);
}

void round_trips(Host& host, const Settings& settings) {
  const auto counter = host.zeros(sizeof(cl_uint));
  const auto kernel = kernel_with(host.build(), "increment", counter);
  host.lap("start");
  for (cl_uint count = 0; count < settings.number("count");) {
    host.launch(kernel, 1, 1);
    host.queue.enqueueReadBuffer(counter, CL_TRUE, 0, sizeof count, &count);
  }
  host.lap("compute");
  host.save("counter", counter);
}

// What comes down goes up again.
void transfers(Host& host, const Settings& settings) {
  std::vector<cl_uint> numbers(settings.number("dataset_size"));
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto bytes = numbers.size() * sizeof(cl_uint);
  const auto given = host.scratch(bytes);
  const auto made = host.scratch(bytes);
  const auto kernel = kernel_with(host.build(), "transform", given, made, cl_uint{4});
  host.lap("start");
  for (auto left = settings.number("count"); left > 0; --left) {
    host.queue.enqueueWriteBuffer(given, CL_TRUE, 0, bytes, numbers.data());
    host.lap("upload");
    host.launch(kernel, numbers.size());
    host.queue.enqueueReadBuffer(made, CL_TRUE, 0, bytes, numbers.data());
    host.lap("compute");
  }
  host.save("made", made);
}

// Each word that goes up is the one that last came down.
void exchanges(Host& host, const Settings& settings) {
  const auto given = host.zeros(sizeof(cl_uint));
  const auto made = host.zeros(sizeof(cl_uint));
  const auto kernel =
      kernel_with(host.build(), "transform", given, made, static_cast<cl_uint>(settings.number("rounds")));
  host.lap("start");
  cl_uint word = 1;
  for (auto left = settings.number("count"); left > 0; --left) {
    host.queue.enqueueWriteBuffer(given, CL_TRUE, 0, sizeof word, &word);
    host.launch(kernel, 1, 1);
    host.queue.enqueueReadBuffer(made, CL_TRUE, 0, sizeof word, &word);
  }
  host.lap("compute");
  host.save("made", made);
}

// The result is a sample of every frame, as the program has read it.
void frames(Host& host, const Settings& settings) {
  std::vector<cl_uint> frame(settings.number("dataset_size"));
  std::vector<cl_uint> sample(1024);
  const auto state = host.zeros(frame.size() * sizeof(cl_uint));
  const auto kernel =
      kernel_with(host.build(), "advance", state, static_cast<cl_uint>(settings.number("rounds")));
  host.lap("start");
  for (auto left = settings.number("count"); left > 0; --left) {
    host.launch(kernel, frame.size(), 256);
    host.queue.enqueueReadBuffer(state, CL_TRUE, 0, frame.size() * sizeof(cl_uint), frame.data());
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] += frame[i * frame.size() / sample.size()];
  }
  host.lap("compute");
  host.save("sample", sample);
}

// Each context builds the kernels, and runs one short launch.
void contexts(Host& host, const Settings& settings) {
  host.lap("start");
  std::vector<cl_uint> numbers(256);
  const auto bytes = numbers.size() * sizeof(cl_uint);
  for (auto left = settings.number("count"); left > 0; --left) {
    Host small(settings);
    const auto state = small.scratch(bytes);
    small.queue.enqueueWriteBuffer(state, CL_TRUE, 0, bytes, numbers.data());
    small.launch(kernel_with(small.build(), "advance", state, cl_uint{4}), numbers.size());
    small.queue.enqueueReadBuffer(state, CL_TRUE, 0, bytes, numbers.data());
  }
  host.lap("compute");
  host.save("numbers", numbers);
}

// All buffers live to the end, and each is made from the one before it.
void buffers(Host& host, const Settings& settings) {
  constexpr std::size_t items = 256;
  const auto program = host.build();
  std::vector<cl::Buffer> all{host.zeros(items * sizeof(cl_uint))};
  host.lap("start");
  for (auto left = settings.number("count"); left > 0; --left) {
    all.push_back(host.scratch(items * sizeof(cl_uint)));
    host.launch(kernel_with(program, "transform", all[all.size() - 2], all.back(), cl_uint{4}), items);
  }
  host.lap("compute");
  host.save("last", all.back());
}

// The picture of `mandelbrot` in one launch, with no macro in the way of cutting it.
void uneven_launch(Host& host, const Settings& settings) {
  const auto side = settings.number("side");
  const auto image = host.zeros(side * side * sizeof(cl_uint));
  const auto kernel =
      kernel_with(host.build(), "mandelbrot", image, static_cast<cl_uint>(settings.number("iterations")),
                  -0.65F, 0.0F, static_cast<float>(3.2 / static_cast<double>(side)));
  host.lap("start");
  host.launch(kernel, {side, side});
  host.lap("compute");
  host.save("image", image);
}

}  // namespace baseline
