#include "shared/journal/builds/included_files.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>
#include <utility>

#include "shared/base/checksum.hpp"
#include "shared/base/letter_case.hpp"
#include "shared/base/program_source.hpp"
#include "shared/journal/replies.hpp"
#include "shared/platform/files.hpp"

namespace stint::journal {
namespace {

constexpr std::uint64_t most_included_bytes = 64 * mib;  // for one file
constexpr std::size_t most_searched_folders = 10'000;

constexpr std::array<std::string_view, 4> folder_flags{"-I", "-isystem", "-iquote", "-idirafter"};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return (lower_case(letter) >= 'a' && lower_case(letter) <= 'z') || is_digit(letter) || letter == '_' ||
         static_cast<unsigned char>(letter) > 127;
}

bool is_in_path(char letter) {
  return is_in_word(letter) || std::string_view("/\\.:-+").find(letter) != std::string_view::npos;
}

// Returns the longest runs of such letters.
std::vector<std::string_view> runs_in(std::string_view text, bool (*belongs)(char)) {
  std::vector<std::string_view> runs;
  for (auto begin = text.begin(); (begin = std::find_if(begin, text.end(), belongs)) != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), belongs);
    runs.emplace_back(std::exchange(begin, end), end);
  }
  return runs;
}

// Joins continued lines, and spells # in one way.
std::string plainly_spelled(std::string text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> spellings{
      {{"?\?=", "#"}, {"?\?/", "\\"}, {"\\\r\n", ""}, {"\\\n", ""}, {"%:", "#"}}};
  for (const auto& [other, plain] : spellings) {
    std::string replaced;
    std::size_t from = 0;
    for (std::size_t at = 0; (at = text.find(other, from)) != std::string::npos; from = at + other.size())
      replaced.append(text, from, at - from).append(plain);
    if (from > 0) text = std::move(replaced.append(text, from));
  }
  return text;
}

// Returns how long the string or character is that begins the text. None outlasts its line.
std::size_t quoted_length(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != text.front() && text[at] != '\n') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

// Puts blanks in place of comments, so that all else stays where it is.
std::string without_comments(std::string text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto rest = std::string_view(text).substr(at);
    // A raw string of C++ may hold anything, so all from there on counts as code.
    if (rest.starts_with("R\"") && rest.find('(') < rest.find_first_of("\" \n", 2)) break;
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const auto end = rest[1] == '/' ? std::min(rest.find_first_of("\r\n"), rest.size())
                                      : std::min(rest.find("*/", 2), rest.size() - 2) + 2;
      std::fill_n(&text[at], end, ' ');
      at += end;
    } else {
      at += rest[0] == '"' || rest[0] == '\'' ? quoted_length(rest) : 1;
    }
  }
  return text;
}

// Comments and an opening parenthesis count as blanks.
std::string_view after_blanks(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\v\f("), text.size()));
    if (!text.starts_with("/*")) return text;
    text.remove_prefix(std::min(text.find("*/", 2), text.size() - 2) + 2);
  }
}

// The preprocessor can make a name only of the words that it has read, so this knows which names are out of
// its reach without evaluating anything.
class Vocabulary {
 public:
  void add(std::string_view text) {
    for (const auto word : runs_in(text, is_in_word)) words_.insert(in_lower_case(std::string(word)));
    can_paste_ = can_paste_ || text.find("##") != std::string_view::npos;
  }

  [[nodiscard]] bool can_spell(const Path& name, bool may_paste) const {
    const auto text = in_lower_case(to_text(name));
    const auto parts = runs_in(text, is_in_word);
    return std::ranges::all_of(parts, [&](const std::string_view& part) {
      // Nobody pastes an extension together, and that keeps a program's outputs out.
      const bool is_extension = &part == &parts.back() && parts.size() > 1;
      return words_.contains(part) || (can_paste_ && may_paste && !is_extension && can_paste(part));
    });
  }

 private:
  // Digits may come from the compiler's own macros.
  [[nodiscard]] bool can_paste(std::string_view word) const {
    std::vector<bool> is_reached(word.size() + 1);
    is_reached[0] = true;
    for (std::size_t begin = 0; begin < word.size(); ++begin) {
      for (std::size_t end = begin + 1; is_reached[begin] && end <= word.size(); ++end) {
        if (is_digit(word[begin]) && end == begin + 1) is_reached[end] = true;
        if (words_.contains(word.substr(begin, end - begin))) is_reached[end] = true;
      }
    }
    return is_reached.back();
  }

  std::set<std::string, std::less<>> words_;
  bool can_paste_ = false;
};

class IncludeSearch {
 public:
  explicit IncludeSearch(const Recipe& recipe) : here_(to_path(recipe.folder)), folders_{here_} {
    const auto words = option_words(recipe.options);
    for (std::size_t i = 0; i < words.size(); ++i) {
      const auto& word = words[i];
      for (const auto flag : folder_flags) {
        if (!word.starts_with(flag) || (word == flag && i + 1 == words.size())) continue;
        folders_.push_back(path_from(here_, to_path(word == flag ? words[i + 1] : word.substr(flag.size()))));
      }
      if (const auto equals = word.find('='); equals != std::string::npos)
        values_.push_back(word.substr(equals + 1));
    }
    unread_.push_back(recipe.options);
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      if (words[i] == "-include" || words[i] == "-imacros") follow(words[i + 1], here_);
    }
    scan(recipe.source, here_);
    for (const auto& header : recipe.headers) scan(header.text, here_);
    while (!macro_folders_.empty() && !unread_.empty()) follow_any_name();
  }

  // A search that was cut short gives a sum that no history has.
  IncludedFiles found() && { return {is_cut_short_ ? timing_now() : sum_.value(), std::move(texts_)}; }

 private:
  void scan(const std::string& source, const Path& beside) {
    const std::string text = plainly_spelled(source);
    std::string code = without_comments(text);
    for (const std::string_view mark : {"#", "__has_"}) {
      for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1))
        scan_directive(after_blanks(std::string_view(text).substr(at + mark.size())), beside,
                       code[at] == ' ');
    }
    unread_.push_back(std::move(code));
  }

  // A file that a comment names in full costs little, and the sums in stored runs include it.
  void scan_directive(std::string_view rest, const Path& beside, bool is_in_comment) {
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_in_word));
    if (name != "include" && name != "include_next" && name != "import" && name != "embed") return;
    rest = after_blanks(rest.substr(name.size()));
    if (rest.starts_with('"') || rest.starts_with('<')) {
      follow(rest.substr(1, rest.find_first_of("\">\n", 1) - 1), beside);
    } else if (!is_in_comment && !rest.empty() && (is_in_word(rest.front()) || rest.front() == '$')) {
      macro_folders_.insert(beside);
    }
  }

  void follow(std::string_view name, const Path& beside) {
    add(path_from(beside, to_path(name)));
    for (const auto& folder : folders_) add(path_from(folder, to_path(name)));
  }

  // A name comes from a macro, so any file whose path the words so far can spell may be meant.
  void follow_any_name() {
    for (const auto& text : std::exchange(unread_, {})) {
      vocabulary_.add(text);
      for (const auto run : runs_in(text, is_in_path)) {
        const bool is_absolute = run.size() > 1 && (run[0] == '/' ? is_in_word(run[1]) : run[1] == ':');
        if (is_absolute || run.starts_with("../") || run.starts_with("..\\") || run == "..")
          outer_paths_.emplace(run);
      }
    }
    searched_.clear();
    auto starts = macro_folders_;
    starts.insert(folders_.begin(), folders_.end());
    for (const auto& start : starts) search(start, true);
    for (const auto& start : starts) {
      for (const auto& value : values_) search(path_from(start, to_path(value)), true);
      for (const auto& outer : outer_paths_) {
        // Macros may yet change the rest of the path.
        Path path = path_from(start, to_path(outer));
        while (path.has_relative_path() && !is_folder(path)) path = path.parent_path();
        if (path.has_relative_path()) search(path, false);
      }
    }
  }

  void search(const Path& path, bool may_paste) {
    if (!is_folder(path)) return add(path, true);
    is_cut_short_ = is_cut_short_ || searched_.size() >= most_searched_folders;
    std::vector<Path> names;
    try {
      if (!is_cut_short_ && searched_.insert(real_path(path)).second) names = list_folder(path);
    } catch (const std::runtime_error&) {
      return;  // The compiler cannot look there either.
    }
    std::ranges::sort(names);
    for (const auto& name : names) {
      if (vocabulary_.can_spell(name, may_paste)) search(path / name, may_paste);
    }
  }

  void add(const Path& path, bool is_guess = false) {
    std::string text;
    try {
      if (!is_file(path) || !seen_.insert(real_path(path)).second) return;
      const File file(path, File::Mode::read);
      const auto read_first = [&](std::uint64_t most) {
        text.resize(std::min(file.size(), most));
        return file.read(0, std::as_writable_bytes(std::span(text)));
      };
      // Data that happens to have such a name is no header.
      if (is_guess && (!read_first(page_bytes) || text.empty() || text.find('\0') != std::string::npos))
        return;
      if (!read_first(most_included_bytes)) return;
    } catch (const std::runtime_error&) {
      return;  // The compiler cannot read it either, and will say so if it needs it.
    }
    sum_.add(text);
    scan(text, folder_above(path));
    texts_.push_back(std::move(text));
  }

  Path here_;
  std::vector<Path> folders_;
  std::vector<std::string> values_;  // A macro in the options may hold the name of a file or a folder.
  std::set<Path> seen_;
  Checksum sum_;
  std::vector<std::string> texts_;

  std::set<Path> macro_folders_;     // The files in these have includes whose names come from macros.
  std::vector<std::string> unread_;  // The vocabulary lacks these texts so far.
  Vocabulary vocabulary_;
  std::set<std::string> outer_paths_;  // These are absolute, or lead upwards.
  std::set<Path> searched_;
  bool is_cut_short_ = false;
};

}  // namespace

IncludedFiles find_included_files(const Recipe& recipe) { return IncludeSearch(recipe).found(); }

}  // namespace stint::journal
