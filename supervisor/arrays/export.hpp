#pragma once

#include <functional>
#include <optional>
#include <string>

#include "shared/store/slot.hpp"
#include "supervisor/arrays/view.hpp"

namespace stint {

struct ExportRequest {
  std::string source;  // This is a run's folder, a checkpoint or a .npy file.
  std::optional<std::string> buffer;
  std::string out;  // Its extension chooses the format. "-" means CSV for ExportListener::csv.
  bool follow = false;
};

struct ExportListener {
  std::function<void(const std::string&)> warn;
  ByteSink csv;
  std::function<void(const View&)> wrote_file;
};

// Writes one buffer of the newest checkpoint. With `follow`, it writes it again at each checkpoint until the
// run ends. It refuses to overwrite any file that the run needs.
void export_buffer(const ExportRequest& request, const ExportListener& listener);

}  // namespace stint
