#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "shared/base/error.hpp"
#include "shared/platform/posix/descriptor.hpp"
#include "shared/platform/shared_file.hpp"

namespace stint {

SharedFile::SharedFile(const Path& path, std::uint64_t bytes)
    : file_(open_file(path, O_RDWR | O_CREAT | O_EXCL)) {
  file_.truncate(bytes);
  map(bytes);
}

SharedFile::SharedFile(const Path& path) : file_(open_file(path, O_RDWR | O_NOFOLLOW)) {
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
}

SharedFile::~SharedFile() { ::munmap(bytes_.data(), bytes_.size()); }

void SharedFile::reserve(std::uint64_t offset, std::uint64_t bytes) {
  int cause = EINTR;
  while (cause == EINTR)
    cause = ::posix_fallocate(descriptor_of(file_), static_cast<off_t>(offset), static_cast<off_t>(bytes));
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
