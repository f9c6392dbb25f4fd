#include "tests/benchmarks/host.hpp"

#include <cstring>
#include <fstream>
#include <sstream>

#include "tests/benchmarks/mapped_file.hpp"

namespace baseline {
namespace {

cl::Device device_named(const std::string& name) {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const auto& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const auto& device : devices) {
      if (device.getInfo<CL_DEVICE_NAME>().find(name) != std::string::npos) return device;
    }
  }
  throw std::runtime_error("There is no device \"" + name + "\".");
}

}  // namespace

Host::Host(const Settings& settings)
    : by_hand_(settings.text("mode") == "hand"),
      source_(settings.text("source")),
      folder_(settings.text("out")),
      device_(device_named(settings.text("device"))),
      context_(device_) {
  queue = cl::CommandQueue(context_, device_);
  std::filesystem::create_directories(folder_);
}

cl::Program Host::build(const std::string& preamble, const std::string& options) const {
  std::ostringstream text;
  if (!(text << preamble << '\n' << std::ifstream(source_).rdbuf())) {
    throw std::runtime_error("Cannot read " + source_.string() + ".");
  }
  cl::Program program(context_, text.str());
  try {
    program.build(options.c_str());
  } catch (const cl::BuildError&) {
    throw std::runtime_error(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_));
  }
  return program;
}

cl::Buffer Host::scratch(std::size_t bytes) {
  cl::Buffer buffer(context_, CL_MEM_READ_WRITE, bytes);
  // Drivers allocate at the first use, and that belongs to the start-up.
  queue.enqueueFillBuffer(buffer, cl_uint{0}, 0, sizeof(cl_uint));
  return buffer;
}

cl::Buffer Host::zeros(std::size_t bytes) {
  cl::Buffer buffer = scratch(bytes);
  queue.enqueueFillBuffer(buffer, cl_uint{0}, 0, bytes);
  return buffer;
}

cl::Buffer Host::state(std::size_t bytes) { return state_.emplace_back(zeros(bytes)); }

std::size_t Host::tile_bytes() const {
  if (device_.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU) return std::size_t{256} << 20;
  return device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
}

void Host::launch(const cl::Kernel& kernel, const cl::NDRange& global, const cl::NDRange& local,
                  std::size_t chunks) {
  if (!by_hand_) {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
    bound_backlog();
    return;
  }
  const bool flat = global.dimensions() == 1;
  const std::size_t length = global.get()[flat ? 0 : 1] / chunks;
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    queue.enqueueNDRangeKernel(kernel, flat ? cl::NDRange(chunk * length) : cl::NDRange(0, chunk * length),
                               flat ? cl::NDRange(length) : cl::NDRange(global.get()[0], length), local);
    queue.finish();
    save_state_if_due();
  }
}

// Some drivers hold any number of queued launches in memory. Waiting for an old one leaves the device busy.
void Host::bound_backlog() {
  if (++launches_ % 4096 != 0) return;
  const cl::Event older = marker_;
  queue.enqueueMarkerWithWaitList(nullptr, &marker_);
  queue.flush();
  if (older() != nullptr) older.wait();
}

void Host::save_state_if_due() {
  if (Clock::now() - saved_ < std::chrono::seconds(1)) return;
  for (std::size_t i = 0; i < state_.size(); ++i) save("state" + std::to_string(i), state_[i]);
  saved_ = Clock::now();
}

void Host::save(const std::string& name, const cl::Buffer& buffer) {
  const auto bytes = buffer.getInfo<CL_MEM_SIZE>();
  const MappedFile file(result(name), bytes);
  queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, file.data());
}

void Host::save(const std::string& name, const std::vector<cl_uint>& numbers) const {
  const MappedFile file(result(name), numbers.size() * sizeof(cl_uint));
  std::memcpy(file.data(), numbers.data(), numbers.size() * sizeof(cl_uint));
}

void Host::flush_results() const {
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) flush_file(entry.path());
  flush_file(folder_);
}

void Host::lap(const std::string& part) {
  queue.finish();
  const auto now = Clock::now();
  if (laps_.empty()) saved_ = now;
  laps_[part] += std::chrono::duration<double>(now - lap_began_).count();
  lap_began_ = now;
}

std::string Host::laps_as_json() const {
  std::ostringstream json;
  const char* separator = "{";
  for (const auto& [part, seconds] : laps_) {
    json << separator << '"' << part << "\": " << seconds;
    separator = ", ";
  }
  return json.str() + "}";
}

}  // namespace baseline
