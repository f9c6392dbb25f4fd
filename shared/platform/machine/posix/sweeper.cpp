#include "shared/platform/machine/sweeper.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>

#include "shared/platform/files.hpp"

namespace stint {

namespace {

// Returns 0 where that fails. In a session of its own, the shell outlives a kill of this process's group. A
// worker that is dying too may still be writing, hence the second try.
pid_t start_sweeper(const Path& folder, int input) {
  std::array<std::string, 6> texts{
      "sh",      "-c",   R"(exec >/dev/null 2>&1; cd /; read line; rm -rf "$1" || { sleep 1; rm -rf "$1"; })",
      "sweeper", folder, "PATH=/usr/bin:/bin"};
  const std::array<char*, 6> words{texts[0].data(), texts[1].data(), texts[2].data(), texts[3].data(),
                                   texts[4].data()};
  const std::array<char*, 2> variables{texts[5].data()};
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  pid_t id = 0;
  const int error = ::posix_spawn(&id, "/bin/sh", &actions, &attributes, words.data(), variables.data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error == 0 ? id : 0;
}

}  // namespace

// A shell waits for the end of a pipe that only this process can write to.
std::shared_ptr<void> sweep_at_death(const Path& folder) {
  const Path path = absolute_path(folder);
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return nullptr;
  const pid_t sweeper = start_sweeper(path, ends[0]);
  ::close(ends[0]);
  return {nullptr, [sweeper, end = ends[1]](void*) {
            if (sweeper > 0) ::kill(sweeper, SIGKILL);
            // A shell that the signal has not ended does its task now, so the wait ends either way.
            ::close(end);
            if (sweeper > 0) ::waitpid(sweeper, nullptr, 0);
          }};
}

}  // namespace stint
