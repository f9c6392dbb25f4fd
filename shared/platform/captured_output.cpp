#include "shared/platform/captured_output.hpp"

#include <cstdio>
#include <span>

#include "shared/base/error.hpp"

namespace stint {

bool CapturedOutput::is_empty() const {
  std::fflush(stdout);
  const auto size = file_.size();
  require_room(size);
  return size == 0;
}

std::string CapturedOutput::take() {
  if (is_empty()) return {};
  std::string text(file_.size(), '\0');
  if (!file_.read(0, std::as_writable_bytes(std::span(text))))
    fail(ExitCode::storage, "What the kernels print has been cut short.");
  file_.truncate(0);
  return text;
}

}  // namespace stint
