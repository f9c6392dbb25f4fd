// Each setting follows STINT_LAYER_:
//   WATCHED     the folder whose files the next four settings apply to. Its flushes reach no disk.
//   HISTORY     a folder for a record of every write, flush and rename, from which a test makes power cuts
//   FLUSH_MS    how long a flush takes
//   BAD_FLUSH   one flush of a path that holds this text fails,
//   SPARED      after this many such flushes have succeeded
//   HELD        a file that names a file or folder, which cannot be renamed or replaced meanwhile
//   STALLED     a file that names a file, whose writes do not end meanwhile
//   SLOWED      the same, but each write takes 50 ms longer
//   KILLED_AT   the process is killed just before it renames something to this name
//   ASLEEP      a file whose size is the number of seconds that the computer has slept
//   UNKILLABLE  if set, SIGKILL ends no child, as with one that is stuck in a driver
//   STOP_AT     the process stops itself, once, before a read of this many bytes
#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>
#include <thread>

#include "tests/file_layer/history.hpp"

namespace stint::file_layer {
namespace {

using Path = std::filesystem::path;

const char* setting(const std::string& name) { return std::getenv(("STINT_LAYER_" + name).c_str()); }

long number_setting(const std::string& name) {
  const char* text = setting(name);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

template <class... Arguments>
auto call_system(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

Path path_of(int descriptor) {
  std::error_code not_open;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), not_open);
}

bool is_watched(const Path& path) {
  const char* watched = setting("WATCHED");
  return watched != nullptr && (path.string() + '/').starts_with(std::string(watched) + '/');
}

bool is_named_in(const std::string& list, const Path& path) {
  std::string name;
  return setting(list) != nullptr && std::getline(std::ifstream(setting(list)), name) &&
         path.filename() == name;
}

template <class Change>
auto noted(const char* call, const Path& path, Change change) {
  if (setting("HISTORY") == nullptr || !is_watched(path)) return change();
  decltype(change()) result{};
  int cause = 0;
  {
    const History history(setting("WATCHED"), setting("HISTORY"));
    result = change();
    cause = errno;
    history.note(call, path);
  }
  errno = cause;
  return result;
}

// Only what a file held when its flush began is safe, and only once that has ended.
int flush_file(const char* name, int descriptor) {
  const Path path = path_of(descriptor);
  if (!is_watched(path)) return call_system(name, descriptor);
  static std::atomic<long> flushes = 0;
  if (const char* bad = setting("BAD_FLUSH"); bad != nullptr &&
                                              path.string().find(bad) != std::string::npos &&
                                              flushes++ == number_setting("SPARED")) {
    errno = EIO;  // Linux reports a lost write once, and the next flush succeeds
    return -1;
  }
  noted("flush", path, [] { return 0; });
  std::this_thread::sleep_for(std::chrono::milliseconds(number_setting("FLUSH_MS")));
  return noted("flushed", path, [] { return 0; });
}

}  // namespace

// The labels are the names under which these replace the C library's functions.
ssize_t read_at(int descriptor, void* bytes, size_t count, off_t offset) __asm__("pread");
ssize_t write_at(int descriptor, const void* bytes, size_t count, off_t offset) __asm__("pwrite");
int allocate(int descriptor, int mode, off_t offset, off_t bytes) __asm__("fallocate");
int resize(int descriptor, off_t bytes) __asm__("ftruncate");
int flush_data(int descriptor) __asm__("fdatasync");
int flush_all(int descriptor) __asm__("fsync");
int move_entry(const char* from, const char* to) __asm__("rename");
int remove_entry(const char* path) __asm__("unlink");
int read_clock(clockid_t clock, timespec* time) __asm__("clock_gettime");
int send_signal(pid_t process, int number) __asm__("kill");

ssize_t read_at(int descriptor, void* bytes, size_t count, off_t offset) {
  static const auto real = reinterpret_cast<decltype(&read_at)>(dlsym(RTLD_NEXT, "pread"));
  static std::atomic<long> stop_at = number_setting("STOP_AT");
  if (count > 0 && static_cast<long>(count) == stop_at && stop_at.exchange(0) != 0) std::raise(SIGSTOP);
  return real(descriptor, bytes, count, offset);
}

ssize_t write_at(int descriptor, const void* bytes, size_t count, off_t offset) {
  static const auto real = reinterpret_cast<decltype(&write_at)>(dlsym(RTLD_NEXT, "pwrite"));
  if (is_named_in("SLOWED", path_of(descriptor))) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  while (is_named_in("STALLED", path_of(descriptor)))
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return noted("write", path_of(descriptor), [&] { return real(descriptor, bytes, count, offset); });
}

int allocate(int descriptor, int mode, off_t offset, off_t bytes) {
  return noted("reserve", path_of(descriptor),
               [&] { return call_system("fallocate", descriptor, mode, offset, bytes); });
}

int resize(int descriptor, off_t bytes) {
  return noted("resize", path_of(descriptor), [&] { return call_system("ftruncate", descriptor, bytes); });
}

int flush_data(int descriptor) { return flush_file("fdatasync", descriptor); }

int flush_all(int descriptor) { return flush_file("fsync", descriptor); }

int move_entry(const char* from, const char* to) {
  if (is_named_in("HELD", from) || is_named_in("HELD", to)) {
    errno = EBUSY;
    return -1;
  }
  if (const char* name = setting("KILLED_AT"); name != nullptr && Path(to).filename() == name)
    std::raise(SIGKILL);
  return noted("rename", std::filesystem::current_path() / to,
               [&] { return call_system("rename", from, to); });
}

int remove_entry(const char* path) {
  return noted("remove", std::filesystem::current_path() / path, [&] { return call_system("unlink", path); });
}

int read_clock(clockid_t clock, timespec* time) {
  static const auto real = reinterpret_cast<decltype(&read_clock)>(dlsym(RTLD_NEXT, "clock_gettime"));
  const int result = real(clock, time);
  const char* asleep = clock == CLOCK_BOOTTIME ? setting("ASLEEP") : nullptr;
  if (struct stat status{}; asleep != nullptr && stat(asleep, &status) == 0) time->tv_sec += status.st_size;
  return result;
}

int send_signal(pid_t process, int number) {
  return number == SIGKILL && setting("UNKILLABLE") != nullptr ? 0 : call_system("kill", process, number);
}

}  // namespace stint::file_layer
