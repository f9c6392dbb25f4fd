#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "shared/platform/captured_output.hpp"
#include "shared/platform/posix/descriptor.hpp"

namespace stint {

File CapturedOutput::lead_standard_output_into(const Path& file) {
  // The file has no name once it is open, so an earlier worker that is still dying cannot write to it.
  ::unlink(file.c_str());
  File opened = open_file(file, O_RDWR | O_CREAT | O_EXCL | O_APPEND);
  ::unlink(file.c_str());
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

}  // namespace stint
