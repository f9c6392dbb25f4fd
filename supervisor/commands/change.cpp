// These are the commands `set` and `import`.

#include "supervisor/commands/commands.hpp"
#include "supervisor/job/steering/change_text.hpp"
#include "supervisor/job/steering/import_buffer.hpp"
#include "supervisor/job/steering/set_params.hpp"
#include "supervisor/report/console.hpp"

namespace stint {
namespace {

ExitCode print_change(const Change& change, const Options& options) {
  print_answer((options.json ? change_json_text(change) : change_text(change)) + '\n');
  return ExitCode::done;
}

}  // namespace

ExitCode set_command(const Options& options) {
  return print_change(set_params({to_path(options.target)}, options.sets), options);
}

ExitCode import_command(const Options& options) {
  return print_change(import_buffer({to_path(options.target)}, *options.buffer, to_path(*options.from)),
                      options);
}

}  // namespace stint
