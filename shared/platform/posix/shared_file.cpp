#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <vector>

#include "shared/base/error.hpp"
#include "shared/platform/posix/descriptor.hpp"
#include "shared/platform/shared_file.hpp"

namespace stint {
namespace {

std::uint64_t soft_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

// A program may have closed its standard output, and still print from another thread. So while the file is
// opened, each free one of the first three numbers is taken by a descriptor that acts like a closed one.
File open_beside_program(const Path& path, int flags) {
  std::vector<File> placeholders;
  do {
    placeholders.emplace_back("/", ::open("/", O_PATH | O_CLOEXEC));
  } while (placeholders.back().handle() >= 0 && placeholders.back().handle() <= STDERR_FILENO);
  placeholders.pop_back();
  return open_file(path, O_RDWR | flags);
}

std::uint64_t address_space_limit() { return soft_limit(RLIMIT_AS); }
std::uint64_t file_size_limit() { return soft_limit(RLIMIT_FSIZE); }

SharedFile::SharedFile(const Path& path, std::uint64_t bytes)
    : file_(open_beside_program(path, O_NOFOLLOW | O_CREAT | O_EXCL)) {
  // The system's own answer would be a signal that ends the program.
  if (bytes > file_size_limit()) fail_on_file(fmt::format("reserve {} for", size_text(bytes)), path, EFBIG);
  file_.truncate(bytes);
  map(bytes);
}

SharedFile::SharedFile(const Path& path) : file_(open_beside_program(path, O_NOFOLLOW)) {
  if (file_.size() == 0) fail(ExitCode::storage, "{} has been cut short.", to_text(path));
  map(file_.size());
}

void SharedFile::map(std::uint64_t bytes) {
  void* address = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_of(file_), 0);
  if (address == MAP_FAILED) fail_on_file("map", path());
  ::madvise(address, bytes, MADV_DONTFORK);
  ::madvise(address, bytes, MADV_DONTDUMP);
  // Otherwise the first touch of a page reads ahead through megabytes of zeros.
  ::madvise(address, bytes, MADV_RANDOM);
  bytes_ = {static_cast<std::byte*>(address), bytes};
  file_ = File(path(), -1);
}

SharedFile::~SharedFile() { ::munmap(bytes_.data(), bytes_.size()); }

void SharedFile::reserve(std::uint64_t offset, std::uint64_t bytes) {
  const File opened = open_beside_program(path(), O_NOFOLLOW);
  int cause = EINTR;
  while (cause == EINTR)
    cause = ::posix_fallocate(descriptor_of(opened), static_cast<off_t>(offset), static_cast<off_t>(bytes));
  if (cause != 0) fail_on_file(fmt::format("reserve {} for", size_text(bytes)), path(), cause);
}

void SharedFile::populate(std::uint64_t offset, std::uint64_t bytes) {
  const auto into_page = offset % static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  ::madvise(bytes_.data() + offset - into_page, bytes + into_page, MADV_WILLNEED);
  ::madvise(bytes_.data() + offset - into_page, bytes + into_page, MADV_POPULATE_WRITE);
}

void SharedFile::sleep_on(std::atomic<std::uint32_t>& word, std::uint32_t value, Seconds timeout) const {
  const auto nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(timeout).count();
  const timespec limit{.tv_sec = nanoseconds / 1'000'000'000, .tv_nsec = nanoseconds % 1'000'000'000};
  ::syscall(SYS_futex, &word, FUTEX_WAIT, value, &limit, nullptr, 0);
}

void SharedFile::wake_all(std::atomic<std::uint32_t>& word, std::uint32_t /*old_value*/) const {
  ::syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace stint
