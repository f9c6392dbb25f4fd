#include <fmt/format.h>

#include "supervisor/commands/description.hpp"
#include "supervisor/report/version.hpp"

namespace stint {
namespace {

// The text stays as it is, so that it can be pasted into a shell.
std::string roff(std::string_view text) {
  std::string safe = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': safe += "\\e"; break;
      case '-': safe += "\\-"; break;
      case '`': safe += "\\(ga"; break;
      case '\'': safe += "\\(aq"; break;
      default: safe += letter;
    }
  }
  return safe;
}

std::string command_section(const CommandDescription& command) {
  std::string usage = "stint " + command.name;
  std::string list;
  for (const auto& argument : command.arguments) {
    const auto word = argument.name + (argument.is_repeated ? "..." : "");
    if (!argument.is_flag()) usage += argument.is_required ? ' ' + word : " [" + word + ']';
    list += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(argument.name), roff(argument.value),
                        roff(argument.help));
  }
  std::string examples;
  for (const auto& example : command.examples) examples += roff(example) + '\n';
  return fmt::format(".SS {}\n{}.\n.IP\n.EX\n{}.EE\n{}", roff(usage), roff(command.summary), examples, list);
}

}  // namespace

std::string manual_page(const Description& stint) {
  std::string page = fmt::format(R"(.TH STINT 1 "" "Stint {}" "User Commands"
.SH NAME
stint \- run long OpenCL work through driver resets
.SH SYNOPSIS
.B stint exec
[FLAGS] \-\- PROGRAM [ARG...]
.br
.B stint
COMMAND [FLAGS] [ARGUMENTS]
.SH DESCRIPTION
{}
It cuts unchanged kernels into short slices, so that they fit under the system's watchdog, and takes checkpoints.
.PP
Before you leave a program alone, rehearse it with
.BR "stint check" .
Then start it with
.BR "stint exec" .
A resume starts the program again, and saves the device's work only if the program asks for the same work again.
So give it a fixed random seed, or a restart file of its own.
.SH COMMANDS
)",
                                 stint_version(), roff(stint.summary));
  for (const auto& command : stint.commands) page += command_section(command);
  return page + R"(.SH SEE ALSO
The manual has the limits, the exit codes and the keys of the JSON.
It starts at
.IR share/doc/stint/README.md ,
under the prefix that Stint is installed in.
)";
}

}  // namespace stint
