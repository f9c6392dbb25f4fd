#include "shared/journal/builds/included_files.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "shared/base/checksum.hpp"
#include "shared/platform/files.hpp"

namespace stint::journal {
namespace {

constexpr std::uint64_t most_included_bytes = 64 * mib;  // for one file

std::vector<std::string> option_words(std::string_view options) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char letter : options) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (letter != ' ' || is_quoted) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

class IncludeSearch {
 public:
  explicit IncludeSearch(const Recipe& recipe) : folders_{to_path(recipe.folder)} {
    const auto words = option_words(recipe.options);
    const Path here = folders_.front();
    for (std::size_t i = 0; i < words.size(); ++i) {
      const auto& word = words[i];
      if (word == "-I" && i + 1 < words.size()) folders_.push_back(path_from(here, to_path(words[i + 1])));
      if (word != "-I" && word.starts_with("-I"))
        folders_.push_back(path_from(here, to_path(word.substr(2))));
      if (const auto equals = word.find('='); equals != std::string::npos)
        values_.push_back(word.substr(equals + 1));
    }
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      if (words[i] == "-include" || words[i] == "-imacros") follow(words[i + 1], here);
    }
    scan(recipe.source, here);
    for (const auto& header : recipe.headers) scan(header.text, here);
  }

  IncludedFiles found() && { return {sum_.value(), std::move(texts_)}; }

 private:
  void scan(std::string_view text, const Path& beside) {
    constexpr std::string_view directive = "include";
    for (auto at = text.find('#'); at != std::string_view::npos; at = text.find('#', at + 1)) {
      auto rest = after_blanks(text.substr(at + 1));
      if (!rest.starts_with(directive)) continue;
      rest = after_blanks(rest.substr(directive.size()));
      if (rest.starts_with('"') || rest.starts_with('<')) {
        follow(rest.substr(1, rest.find_first_of("\">\n", 1) - 1), beside);
      } else if (!std::exchange(has_met_macro_, true)) {
        follow_any_name();
      }
    }
  }

  void follow(std::string_view name, const Path& beside) {
    add(path_from(beside, to_path(std::string(name))));
    for (const auto& folder : folders_) add(path_from(folder, to_path(std::string(name))));
  }

  // The name comes from a macro, so any source in a folder that the options name may be meant.
  void follow_any_name() {
    auto folders = folders_;
    for (const auto& value : values_) {
      follow(value, folders_.front());
      folders.push_back(path_from(folders_.front(), to_path(value)));
    }
    for (const auto& folder : folders) {
      if (!is_folder(folder)) continue;
      for (const auto* extension : {".h", ".cl", ".clh", ".inc"}) {
        for (const auto& file : files_in(folder, extension)) add(file);
      }
    }
  }

  void add(const Path& path) {
    if (!is_file(path) || !seen_.insert(real_path(path)).second) return;
    std::string text;
    try {
      const File file(path, File::Mode::read);
      text.resize(std::min(file.size(), most_included_bytes));
      if (!file.read(0, std::as_writable_bytes(std::span(text)))) return;
    } catch (const Error&) {
      return;  // The compiler cannot read it either, and will say so if it needs it.
    }
    sum_.add(text);
    scan(text, folder_above(path));
    texts_.push_back(std::move(text));
  }

  std::vector<Path> folders_;
  std::vector<std::string> values_;  // A macro in the options may hold the name of a file or a folder.
  std::set<Path> seen_;
  bool has_met_macro_ = false;
  Checksum sum_;
  std::vector<std::string> texts_;
};

}  // namespace

IncludedFiles find_included_files(const Recipe& recipe) { return IncludeSearch(recipe).found(); }

}  // namespace stint::journal
