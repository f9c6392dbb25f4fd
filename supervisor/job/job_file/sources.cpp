#include "supervisor/job/job_file/sources.hpp"

#include <cmath>
#include <iomanip>
#include <sstream>

#include "shared/base/checksum.hpp"
#include "shared/base/vocabulary.hpp"
#include "shared/platform/files.hpp"
#include "supervisor/job/source/source_text.hpp"
#include "supervisor/job/source/source_tree.hpp"

namespace stint {
namespace {

std::string c_literal(const Number& value) {
  const auto* real = std::get_if<double>(&value);
  if (real == nullptr) return to_text(value) + (std::holds_alternative<std::uint64_t>(value) ? "UL" : "");
  if (!std::isfinite(*real)) return std::isnan(*real) ? "NAN" : *real < 0 ? "-INFINITY" : "INFINITY";
  const auto text = to_text(value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

// Replaces each {expression} by its value. {{ and }} stand for plain braces.
std::string expand_options(const Entry& options, Names& names) {
  std::string result;
  for (std::string_view rest = options.text(); !rest.empty();) {
    std::size_t used = rest.starts_with("{{") || rest.starts_with("}}") ? 2 : 1;
    if (used == 1 && rest.front() == '{') {
      if (rest.find('}') == std::string::npos)
        options.refuse("a {{ in 'options' is not closed.\nWrite {{{{ for a brace.");
      used = rest.find('}') + 1;
      Entry inner = options;
      inner.string = rest.substr(1, used - 2);
      result += c_literal(names.constant(inner).evaluate());
    } else {
      result += rest.front() == '\n' || rest.front() == '\r' || rest.front() == '\t' ? ' ' : rest.front();
    }
    rest.remove_prefix(used);
  }
  return result;
}

std::string name_in_job(const Job& job, const Entry& value) {
  const Path on_disk = job.path(value);  // This refuses a path with an accidental escape in it.
  auto name = source_name("", value.text());
  const Path folder = job.file.parent_path();
  if (!path_exists(on_disk) || is_same_file(on_disk, path_from(folder, to_path(name.empty() ? "." : name))))
    return name;
  // The path goes up from a link.
  return source_name("", to_text(way_from(real_path(folder / "."), real_path(on_disk))));
}

// Takes each -I out of `text`, and returns the folders.
std::vector<std::string> take_include_folders(const Job& job, const Entry& options, std::string& text) {
  std::vector<std::string> folders;
  for (std::size_t at = 0; (at = (" " + text).find(" -I", at)) != std::string::npos;) {
    std::istringstream rest(text.substr(at + 2) + " ");
    Entry folder = options;
    if (!(rest >> std::quoted(folder.string, '"', '\0'))) options.refuse("-I in 'options' names no folder.");
    folders.push_back(name_in_job(job, folder));
    text.erase(at, 2 + static_cast<std::size_t>(rest.tellg()));
  }
  return folders;
}

// With `with_blank_lines`, each line of code must also keep its number.
std::uint64_t code_checksum(const std::string& source, bool with_blank_lines) {
  Checksum sum;
  std::istringstream lines(without_comments(source));
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line); ++number) {
    const auto first = line.find_first_not_of(" \t");
    if (first == std::string::npos) continue;
    if (with_blank_lines) sum.add(fmt::format("{} ", number));
    sum.add(line.substr(first, line.find_last_not_of(" \t") - first + 1) + '\n');
  }
  return sum.value();
}

}  // namespace

Sources load_sources(const Job& job, Names& names) {
  Sources sources;
  std::vector<std::string> folders;
  if (const Entry* given = job.root.find("options")) {
    sources.options = expand_options(*given, names);
    folders = take_include_folders(job, *given, sources.options);
  }
  const Entry& source = job.root.at("source");
  if (source.list().empty()) source.refuse("'source' names no file.");
  std::vector<NamedSource> listed;
  for (const auto& file : source.list()) listed.push_back({name_in_job(job, file), file.origin + ": "});

  const FoundSources found = find_sources(job.file, listed, folders, sources.options);
  sources.program = lay_out_sources(found, listed, sources.options);
  const Path job_folder = job.file.parent_path();
  for (const auto& [name, text] : found.files) {
    const bool is_respelled =
        is_absolute_name(name) && is_absolute_name(source_name("", to_text(job_folder)));
    sources.files[is_respelled ? source_name("", to_text(way_from(job_folder, to_path(name)))) : name] = text;
  }
  return sources;
}

std::string options_for_job_in(const Path& folder, std::string options) {
  const Entry given{.kind = Entry::Kind::text, .key = "options", .origin = "--options"};
  for (const auto& name : take_include_folders({}, given, options)) {
    const auto way =
        is_absolute_name(name) ? name : source_name("", to_text(way_from(folder, to_path(name))));
    options += fmt::format(" -I \"{}\"", way.empty() ? "." : way);
  }
  std::string escaped;
  for (const char character : options)
    escaped.append(character == '{' || character == '}' ? 2 : 1, character);
  return escaped;
}

std::string joined_source_warning(const ProgramSource& program) {
  const auto has = [&](const char* word) { return program.text.find(word) != std::string::npos; };
  const char* doubt = has("__has_include") ? "__has_include"
                      : has("__LINE__")    ? "__LINE__"
                      : has("STINT_ONCE_") ? "#pragma once"
                                           : nullptr;
  if (doubt == nullptr || !program.files.empty()) return "";
  return fmt::format(
      "An older Stint joined this run's sources, and could misread their {}. The run goes on with that text. "
      "To be sure of the result, start over with `stint run JOB --fresh`.",
      doubt);
}

std::map<std::string, std::uint64_t> source_checksums(const Sources& sources) {
  const Vocabulary words(sources.program);
  const bool counts_lines = words.may_form("__LINE__") || words.may_form("__builtin_LINE");
  std::map<std::string, std::uint64_t> sums;
  for (const auto& [name, text] : sources.files) {
    sums["source " + name] = code_checksum(text, false);
    if (counts_lines) sums[fmt::format("source {}, by its line numbers,", name)] = code_checksum(text, true);
  }
  return sums;
}

}  // namespace stint
