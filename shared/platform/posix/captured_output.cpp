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

}  // namespace stint
