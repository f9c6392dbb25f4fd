#include "shared/platform/watched_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <sstream>
#include <string>

#include "shared/platform/host_process.hpp"
#include "shared/platform/posix/descriptor.hpp"

namespace stint {
namespace {

Path process_file(std::uint32_t id, const char* name) { return fmt::format("/proc/{}/{}", id, name); }

std::string first_line_of(const Path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

// An open list of mappings belongs to one program's memory, and is empty once that has gone.
File open_mappings(std::uint32_t id) {
  const Path path = process_file(id, "maps");
  return {path, ::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
}

bool lists_memory(const File& mappings) {
  char first = 0;
  return ::pread(descriptor_of(mappings), &first, 1, 0) == 1;
}

// Returns the parent if the process is a worker of its pool: a fork of it, or one that Python has started
// anew.
std::optional<std::uint32_t> pool_of(std::uint32_t id) {
  constexpr unsigned forked_without_exec = 0x40;
  const auto facts = first_line_of(process_file(id, "stat"));
  std::string other;
  std::uint32_t parent = 0;
  unsigned flags = 0;
  std::istringstream(facts.substr(facts.rfind(')') + 1)) >> other >> parent >> other >> other >> other >>
      other >> flags;
  const bool is_worker =
      (flags & forked_without_exec) != 0 ||
      first_line_of(process_file(id, "cmdline")).find("--multiprocessing-fork") != std::string::npos;
  if (!is_worker || !is_same_file(process_file(id, "exe"), process_file(parent, "exe"))) return std::nullopt;
  return parent;
}

// Linux tells this from 6.15 on, by PIDFD_GET_INFO, which older headers lack.
std::optional<int> wait_status_of(const File& process) {
  constexpr std::uint64_t about_exit = 1 << 3;
  struct Facts {
    std::uint64_t about = about_exit;
    std::array<std::uint32_t, 13> others{};
    std::int32_t status = 0;
  } facts;
  if (::ioctl(descriptor_of(process), _IOWR(0xFF, 11, Facts), &facts) != 0 || (facts.about & about_exit) == 0)
    return std::nullopt;
  return facts.status;
}

}  // namespace

struct WatchedProcess::State {
  std::uint32_t id;
  File process{{}, ::syscall(SYS_pidfd_open, id, 0)};
  File mappings = open_mappings(id);
  bool had_memory = lists_memory(mappings);  // A process may keep that list from others.
  std::optional<std::uint32_t> pool = pool_of(id);
  bool was_replaced = false;
};

WatchedProcess::WatchedProcess(std::uint32_t id) : state_(new State{id}) {}

WatchedProcess::~WatchedProcess() = default;

bool WatchedProcess::has_ended() {
  State& state = *state_;
  const bool has_lost_pool = state.pool && !process_exists(*state.pool);
  if (!process_exists(state.id)) return true;
  if (has_lost_pool) state.pool.reset();
  state.was_replaced =
      state.had_memory && !lists_memory(state.mappings) && lists_memory(open_mappings(state.id));
  return state.was_replaced;
}

ProgramEnding WatchedProcess::ending(std::optional<int> told_status) const {
  if (state_->was_replaced) return {};
  const auto status = wait_status_of(state_->process);
  if (!status && told_status) return {*told_status};
  if (state_->pool && status.value_or(SIGTERM) == SIGTERM) return {};
  return ending_of(status.value_or(SIGKILL));
}

}  // namespace stint
