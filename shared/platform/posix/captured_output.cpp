#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "shared/platform/captured_output.hpp"
#include "shared/platform/posix/descriptor.hpp"
#include "shared/platform/shared_file.hpp"

namespace stint {

File CapturedOutput::lead_standard_output_into(const Path& file) {
  // The file lies in memory, where a full disk cannot cut it short.
  File opened(file, ::memfd_create("printed", MFD_CLOEXEC));
  if (opened.handle() == -1) fail_on_file("create", file);
  ::fcntl(descriptor_of(opened), F_SETFL, O_APPEND);
  std::fflush(stdout);
  ::dup2(descriptor_of(opened), STDOUT_FILENO);
  return opened;
}

SilencedErrors::SilencedErrors() : original_(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
  if (original_ >= 0) ::dup2(descriptor_of(open_file("/dev/null", O_WRONLY)), STDERR_FILENO);
}

SilencedErrors::~SilencedErrors() {
  if (original_ < 0) return;
  ::dup2(static_cast<int>(original_), STDERR_FILENO);
  ::close(static_cast<int>(original_));
}

void CapturedOutput::require_room(std::uint64_t size) const {
  if (size > 0 && size >= file_size_limit())
    fail_on_file("keep what the kernels print in", file_.path(), EFBIG);
}

}  // namespace stint
