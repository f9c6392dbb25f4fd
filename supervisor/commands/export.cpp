#include "supervisor/arrays/export.hpp"
#include "shared/platform/console.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {

ExitCode export_command(const Options& options) {
  if (options.out == "-" && options.json)
    refuse("--json and - both want standard output.\nExport to a file.");
  const auto print_csv = [](std::span<const std::byte> piece) {
    print_answer({reinterpret_cast<const char*>(piece.data()), piece.size()});
  };
  const auto print_written = [&](const View& view) {
    const Contents& contents = view.buffers.front();
    Written written{to_path(options.out)};
    if (view.checkpoint) written = {written.file, view.checkpoint->sequence, view.position.steps_done};
    if (options.json) print_answer(to_json_line(written) + '\n');
    write_error(fmt::format("Wrote {}: {} {}{}.\n", options.out, traits(contents.type).name,
                            to_text(contents.shape),
                            written.sequence ? fmt::format(", from checkpoint {}", *written.sequence) : ""));
  };
  export_buffer({options.target, options.buffer, options.out, options.follow},
                {[](const std::string& warning) { write_error(warning + '\n'); }, print_csv, print_written});
  return ExitCode::done;
}

}  // namespace stint
