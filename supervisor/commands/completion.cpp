// Writes the scripts with which shells complete Stint's commands and flags. They leave files to the shell.

#include <algorithm>

#include "shared/base/error.hpp"
#include "shared/base/list_of.hpp"
#include "supervisor/commands/description.hpp"

namespace stint {
namespace {

std::vector<std::string> flags_of(const CommandDescription& command) {
  std::vector<std::string> flags;
  for (const auto& argument : command.arguments) {
    if (argument.is_flag()) flags.push_back(argument.name);
  }
  return flags;
}

std::string bash_script(const Description& stint) {
  std::string cases;
  for (const auto& command : stint.commands) {
    cases += fmt::format("      {}) flags='{}' words='{}' ;;\n", command.name,
                         fmt::join(flags_of(command), " "), fmt::join(command.words, " "));
  }
  return fmt::format(R"sh(_stint() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flags='--help --version' words='{}' i
  for ((i = 2; i < COMP_CWORD; i++)); do
    [[ ${{COMP_WORDS[i]}} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((i + 1))
    elif ((COMP_CWORD == i + 1)); then
      mapfile -t COMPREPLY < <(compgen -c -- "$word")
    fi
    return
  done
  if ((COMP_CWORD > 1)); then
    flags='' words=''
    case ${{COMP_WORDS[1]}} in
{}    esac
    ((COMP_CWORD == 2)) || words=''
  fi
  [[ $word == -* ]] && words=$flags
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _stint stint
)sh",
                     fmt::join(list_of(stint.commands, &CommandDescription::name), " "), cases);
}

// The result goes between single quotes, and into the fields of _arguments and _describe.
std::string zsh_text(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (std::string_view("[]:\\`$").find(letter) != std::string_view::npos) safe += '\\';
    safe += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return safe;
}

std::string zsh_script(const Description& stint) {
  std::string commands;
  std::string cases;
  for (const auto& command : stint.commands) {
    commands += fmt::format("    '{}:{}'\n", command.name, zsh_text(command.summary));
    cases += fmt::format("    {}) _arguments", command.name);
    for (const auto& argument : command.arguments) {
      if (!argument.is_flag()) continue;
      cases += fmt::format(" \\\n      '*{}[{}]{}'", argument.name, zsh_text(argument.help),
                           argument.value.empty() ? "" : fmt::format(":{}:_files", zsh_text(argument.value)));
    }
    if (!command.words.empty()) cases += fmt::format(" '1:name:({})'", fmt::join(command.words, " "));
    cases += " '*:file:_files' ;;\n";
  }
  return fmt::format(R"sh(#compdef stint
_stint() {{
  local -a names=(
{}  )
  if ((CURRENT == 2)); then
    _describe command names || _files
    return
  fi
  local dashes=${{words[(i)--]}}
  if ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _stint ]]; then _stint "$@"; else compdef _stint stint; fi
)sh",
                     commands, cases);
}

// Where the block gives nothing, PowerShell completes a path.
std::string powershell_script(const Description& stint) {
  std::string table;
  for (const auto& command : stint.commands) {
    table += fmt::format("    '{}' = '{}', '{}'\n", command.name, fmt::join(flags_of(command), " "),
                         fmt::join(command.words, " "));
  }
  return fmt::format(R"ps(Register-ArgumentCompleter -Native -CommandName stint, stint.exe -ScriptBlock {{
  param($word, $line, $cursor)
  $commands = [ordered]@{{
{}  }}
  $before = @($line.CommandElements | Where-Object {{ $_.Extent.EndOffset -lt $cursor }} | ForEach-Object {{ $_.Extent.Text }})
  $choices = @()
  if ($before.Count -le 1) {{
    $choices = $commands.Keys
  }} elseif ($before -notcontains '--' -and $commands.Contains($before[1])) {{
    $flags, $words = $commands[$before[1]]
    if ($word.StartsWith('-')) {{ $choices = -split $flags }} elseif ($before.Count -eq 2) {{ $choices = -split $words }}
  }}
  $choices | Where-Object {{ $_ -and $_.StartsWith($word) }} | ForEach-Object {{
    [System.Management.Automation.CompletionResult]::new($_, $_, 'ParameterValue', $_)
  }}
}}
)ps",
                     table);
}

}  // namespace

std::vector<std::string> completed_shells() { return {"bash", "zsh", "powershell"}; }

std::string completion_script(const Description& stint, const std::string& shell) {
  if (shell == "bash") return bash_script(stint);
  if (shell == "zsh") return zsh_script(stint);
  if (shell == "powershell") return powershell_script(stint);
  refuse("Stint has no completion for '{}'. It has them for {}.", shell, fmt::join(completed_shells(), ", "));
}

}  // namespace stint
