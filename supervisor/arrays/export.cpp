#include "supervisor/arrays/export.hpp"

#include <utility>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/process.hpp"
#include "shared/store/npy.hpp"
#include "supervisor/arrays/npy_elements.hpp"
#include "supervisor/arrays/picture.hpp"
#include "supervisor/arrays/statistics.hpp"
#include "supervisor/folder/held_files.hpp"

namespace stint {

void write_csv(const Contents& contents, const ByteSink& sink) {
  const auto cols = element_count(std::span(contents.shape).subspan(1));
  std::string text;
  std::uint64_t position = 0;
  each_element(contents, [&](const std::byte* element) {
    text += element_text(contents.type, element);
    text += ++position % cols == 0 ? '\n' : ',';
    if (text.size() >= mib) sink(bytes_of(std::exchange(text, {})));
  });
  sink(bytes_of(text));
}

bool export_file(const Contents& contents, const Path& path, bool may_skip) {
  const Path draft = Path(path) += fmt::format(".{}.new", own_process_id());
  try {
    {
      File file(draft, File::Mode::update);
      std::uint64_t size = 0;
      const ByteSink append = [&](std::span<const std::byte> piece) {
        file.write(std::exchange(size, size + piece.size()), piece);
      };
      if (is_npy(path)) append(bytes_of(npy_header(contents.type, contents.shape, contents.item)));
      has_extension(path, {".csv"})   ? write_csv(contents, append)
      : has_extension(path, {".png"}) ? write_png(contents, append)
                                      : contents.read(append);
      file.truncate(size);
    }
    const auto replace = [&] { return try_rename_path(draft, path); };
    if (replace()) return true;
    if (may_skip) {
      remove_file(draft);
      return false;
    }
    catch_stop_signals();  // Ctrl-C must not leave the draft behind.
    if (retry_while_held(path, replace)) return true;
    fail(ExitCode::stopped, "Stopped while another program held {}.", to_text(path));
  } catch (const std::exception&) {
    remove_file(draft);
    throw;
  }
}

}  // namespace stint
