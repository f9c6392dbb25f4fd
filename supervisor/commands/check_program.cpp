// This is `stint check -- PROGRAM`.

#include <algorithm>

#include "shared/base/list_of.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/exec/diagnosis/findings.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"
#include "supervisor/report/kernel_table.hpp"

namespace stint {
namespace {

Json finding_json(const Finding& finding) {
  const bool is_shown = finding.verdict != Finding::Verdict::not_shown;
  return {{"name", finding.name},
          {"ok", is_shown ? Json(finding.verdict == Finding::Verdict::good) : Json()},
          {"message", finding.answer}};
}

std::string finding_text(const Finding& finding) {
  constexpr std::array marks{"good", "BAD", "not shown"};
  const std::string indent(11, ' ');
  auto text = fmt::format("{:<{}}{}\n{}", marks.at(static_cast<std::size_t>(finding.verdict)), indent.size(),
                          finding.question, indent);
  for (const char letter : finding.answer) text += letter == '\n' ? '\n' + indent : std::string(1, letter);
  return text + '\n';
}

}  // namespace

ExitCode check_program(const Options& options) {
  const Rehearsal seen = rehearse({options.program, options.flags, options.stop_after.value_or(30s),
                                   options.history_bytes, options.json});
  const auto findings = findings_of(seen);
  const auto faults = std::ranges::count(findings, Finding::Verdict::bad, &Finding::verdict);
  const bool is_complete = std::ranges::count(findings, Finding::Verdict::not_shown, &Finding::verdict) == 0;
  const Status& status = seen.resumed ? seen.resumed->status : seen.first.status;
  if (options.json) {
    print_json({{"ok", faults == 0},
                {"answers", list_of(findings, finding_json)},
                {"kernels", kernels_json(status)}});
  } else {
    const auto table = kernel_table(status);
    const auto verdict =
        faults > 0 ? fmt::format("See to {} above before you leave it alone.",
                                 faults == 1 ? "the bad answer" : "the bad answers")
        : is_complete
            ? "It is safe to leave, as far as it ran. Next: the same command, with exec in place of check."
            : "Nothing went wrong, but the check could not show everything.";
    print_answer(fmt::format("\n{}{}{}\n{}\n", table, table.empty() ? "" : "\n",
                             fmt::join(list_of(findings, finding_text), ""), verdict));
  }
  return faults == 0 ? ExitCode::done : ExitCode::fault_found;
}

}  // namespace stint
