#include "supervisor/job/source/source_tree.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <ranges>

#include "shared/base/checksum.hpp"
#include "shared/base/error.hpp"
#include "shared/base/letter_case.hpp"
#include "shared/base/vocabulary.hpp"

namespace stint {
namespace {

constexpr std::string_view tree_top = "stint_sources";

std::string include_line(const std::string& path) {
  if (path.find('"') == std::string::npos) return fmt::format("#include \"{}\"\n", path);
  if (path.find('>') == std::string::npos) return fmt::format("#include <{}>\n", path);
  refuse("No compiler can include a file whose name has both \" and >: {}.\nRename it.", path);
}

void replace_path(std::string& text, const std::string& path, const std::string& other) {
  for (const char before : std::string_view("\"<(= "))
    boost::replace_all(text, before + path, before + other);
}

// The job's folder lies deep enough for every name that goes up from it.
std::string job_folder_in_tree(const FoundSources& found) {
  std::size_t most_ups = 0;
  const auto note = [&](std::string_view name) {
    std::size_t ups = 0;
    while (name.substr(std::min(3 * ups, name.size())).starts_with("..")) ++ups;
    most_ups = std::max(most_ups, ups);
  };
  for (const auto& file : found.files) note(file.first);
  for (const auto& alias : found.aliases) note(alias.first);
  for (const auto& folder : found.folders) note(folder);
  std::string folder(tree_top);
  for (std::size_t level = 0; level <= most_ups; ++level) folder += "/_";
  return folder;
}

class SourceTree {
 public:
  SourceTree(const FoundSources& found, const std::string& options) : found_(found) {
    program_.job_folder = job_folder_in_tree(found);
    program_.options = with_paths_in_tree(options);
    for (const auto& [name, text] : found.files) program_.files[place_of(name)] = with_paths_in_tree(text);
    // A second name must lead to the same file, or `#pragma once` would not recognise it. If the names differ
    // only in case, Windows would write one over the other.
    for (const auto& [name, first] : found.aliases) {
      program_.files[place_of(name)] =
          same_but_for_case(name, first) ? program_.files[place_of(first)] : include_line(place_of(first));
    }
    for (const auto& folder : found.folders) add_include_folder(place_of(folder));
    program_.include_options += "-I.";
  }

  ProgramSource including(const std::vector<NamedSource>& sources) {
    // Some drivers cache a build by the top text and the options alone, so that text gets a checksum of every
    // file.
    Checksum sum;
    for (const auto& [place, text] : program_.files)
      sum.add(fmt::format("{}\n{}\n{}", place, text.size(), text));
    program_.text = fmt::format("typedef int stint_sources_{};\n", checksum_text(sum.value()));
    for (const auto& source : sources) program_.text += include_line(place_of(source.name));
    return program_;
  }

 private:
  [[nodiscard]] std::string place_of(std::string name) const {
    if (!is_absolute_name(name)) return source_name(program_.job_folder, name);
    std::erase(name, ':');
    return source_name("", fmt::format("{}/root/{}", tree_top, name));
  }

  // Longer paths go first, since a shorter one may be the start of one.
  [[nodiscard]] std::string with_paths_in_tree(std::string text) const {
    for (const auto& [spelled, path] : std::views::reverse(found_.respelled))
      replace_path(text, spelled, place_of(path));
    for (const auto& path : std::views::reverse(found_.foreign_paths)) {
      const auto name = source_name("", path);
      const auto inside = is_absolute_name(name) ? place_of(name) : boost::replace_all_copy(path, "\\", "/");
      replace_path(text, path, inside);
    }
    return text;
  }

  // Drivers split their options at spaces, and differ about quotes. So each part of the path that has an odd
  // character gets a twin with a plain name, whose files include the real ones.
  void add_include_folder(std::string folder) {
    const auto is_odd = [](char c) {
      return c != '/' && c != '.' && c != '-' && (!is_word_character(c) || c < 0);
    };
    if (!folder.ends_with('/')) folder += '/';
    program_.files.try_emplace(folder + "stint_folder");  // An include may go up from an empty folder.
    for (auto odd = std::ranges::find_if(folder, is_odd); odd != folder.end();
         odd = std::ranges::find_if(folder, is_odd)) {
      const auto at = static_cast<std::size_t>(odd - folder.begin());
      const auto real = folder.substr(0, folder.find('/', at) + 1);
      const auto twin = fmt::format("{}stint_{}/", folder.substr(0, folder.rfind('/', at) + 1), ++twins_);
      for (const auto& file : std::map(program_.files)) {
        if (file.first.starts_with(real))
          program_.files[twin + file.first.substr(real.size())] = include_line(file.first);
      }
      folder.replace(0, real.size(), twin);
    }
    folder.pop_back();
    program_.include_options += fmt::format("-I{} ", folder);
  }

  const FoundSources& found_;
  ProgramSource program_;
  int twins_ = 0;
};

}  // namespace

ProgramSource lay_out_sources(const FoundSources& found, const std::vector<NamedSource>& sources,
                              const std::string& options) {
  return SourceTree(found, options).including(sources);
}

}  // namespace stint
