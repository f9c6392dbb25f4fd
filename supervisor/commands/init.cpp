#include <map>
#include <sstream>

#include "shared/base/embedded_file.hpp"
#include "shared/base/list_of.hpp"
#include "shared/base/nearest.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/folder/command_word.hpp"
#include "supervisor/job/run/new_job.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/json_output.hpp"

namespace stint {
namespace {

std::map<std::string, JobFiles> bundled_examples() {
  std::map<std::string, JobFiles> examples;
  for (const auto& [path, text] : example_files()) {
    const auto slash = path.find('/');
    examples[std::string(path.substr(0, slash))][std::string(path.substr(slash + 1))] = text;
  }
  return examples;
}

// The first line of an example's main file is a comment that says what it does. A program is a single file.
const std::string& main_text(const JobFiles& files) {
  return files.contains("job.toml") ? files.at("job.toml") : files.begin()->second;
}

std::string summary_of(const JobFiles& files) {
  const auto& text = main_text(files);
  const auto begin = text.find(' ') + 1;
  return text.substr(begin, text.find_first_of(":;\n") - begin);
}

std::string next_for_job(std::string_view command, const Path& folder) {
  return fmt::format("Next: {} {}\n", command, command_word(folder / "job.toml"));
}

std::string next_for_example(const JobFiles& files, const Path& folder) {
  const auto& text = main_text(files);
  if (files.contains("job.toml"))
    return next_for_job(text.find("\nstream = ") == std::string::npos ? "stint run" : "PRODUCER | stint run",
                        folder);

  // The commands that build and run a program are the indented comments below its first line.
  const auto mark = text.substr(0, text.find(' '));
  std::string next = fmt::format("Next:\n  cd {}\n", command_word(folder));
  std::istringstream lines(text.substr(text.find('\n') + 1));
  for (std::string line; std::getline(lines, line) && line.starts_with(mark + "   ");)
    next += line.substr(mark.size() + 1) + '\n';
  return next;
}

void print_job_files(const std::vector<Path>& paths, const std::string& next, bool json) {
  std::string text;
  for (const auto& path : paths) text += fmt::format("Wrote {}\n", to_text(path));
  print_answer(json ? json_text(files_json(paths)) + '\n' : text + next);
}

}  // namespace

std::vector<std::string> example_names() {
  return list_of(bundled_examples(), [](const auto& example) { return example.first; });
}

ExitCode init_command(const Options& options) {
  if (options.from) {
    if (options.dir) refuse("--from takes no example's name, only a folder to write in.");
    const Path source = to_path(*options.from);
    const Path folder = options.target.empty() ? source.parent_path() : to_path(options.target);
    print_job_files(write_job_files(folder, draft_job(source, options.build_options, folder)),
                    next_for_job("fill in what is marked TODO, then: stint run --dry-run", folder),
                    options.json);
    return ExitCode::done;
  }

  const auto examples = bundled_examples();
  std::vector<std::string> names;
  std::string list;
  for (const auto& [name, files] : examples) {
    names.push_back(name);
    list += fmt::format("  {:<12}{}\n", name, summary_of(files));
  }
  if (options.target.empty()) {
    print_answer(options.json ? json_text(names) + '\n'
                              : fmt::format("Examples:\n{}Next: stint init mandelbrot\n", list));
  } else if (examples.contains(options.target)) {
    const JobFiles& files = examples.at(options.target);
    const Path folder = to_path(options.dir.value_or(options.target));
    print_job_files(write_job_files(folder, files), next_for_example(files, folder), options.json);
  } else {
    refuse("There is no example '{}'. {}", options.target, suggestion(options.target, names));
  }
  return ExitCode::done;
}

}  // namespace stint
