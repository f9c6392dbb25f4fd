#include "supervisor/job/source/source_search.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <deque>

#include "shared/base/error.hpp"
#include "shared/base/letter_case.hpp"
#include "shared/base/vocabulary.hpp"
#include "shared/platform/files.hpp"
#include "shared/store/input_file.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/job/source/source_text.hpp"

namespace stint {
namespace {

std::string folder_of_name(const std::string& name) { return name.substr(0, name.rfind('/') + 1); }

// Calls `visit(word, the text after it)` for each word.
template <typename Visit>
void each_word(std::string_view text, const Visit& visit) {
  for (std::string_view rest = text; !rest.empty();) {
    rest = {std::ranges::find_if(rest, is_word_character), rest.end()};
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_character));
    rest.remove_prefix(word.size());
    visit(word, rest);
  }
}

class SourceSearch {
 public:
  // With `resolves_links`, a file in a linked folder is stored at its real place. Its other name is an alias.
  SourceSearch(const Path& job_file, const std::vector<std::string>& include_folders, bool resolves_links)
      : job_file_(job_file), resolves_links_(resolves_links) {
    found_.folders = {""};
    for (const auto& folder : include_folders)
      found_.folders.push_back(resolves_links ? real_name(folder) : folder);
    loose_folders_.insert(found_.folders.begin(), found_.folders.end());
    words_.allow_joining();
  }

  FoundSources run(const std::vector<NamedSource>& sources, const std::string& options) {
    for (const auto& [name, named_at] : sources) add(name, named_at);
    read_text("", options);
    // Each new file may name others, and brings words that names can be made of.
    while (!unread_.empty()) {
      for (; !unread_.empty(); unread_.pop_front())
        read_text(unread_.front(), without_comments(with_lines_joined(found_.files.at(unread_.front()))));
      search_loosely();
    }
    return std::move(found_);
  }

  // Returns whether some name has gone up from a link. That leads to another place on the disk than in a
  // copy.
  [[nodiscard]] bool has_left_a_link() const { return has_left_a_link_; }

 private:
  [[nodiscard]] Path path_of(const std::string& name) const {
    return path_from(job_file_.parent_path(), to_path(name));
  }

  [[nodiscard]] std::string real_name(const std::string& folder) const {
    const Path real = real_path(path_of(folder) / ".");
    return source_name("",
                       to_text(is_absolute_name(folder) ? real : way_from(real_path(path_of(".")), real)));
  }

  void add(const std::string& name, const std::string& named_at) {
    if (found_.files.contains(name) || found_.aliases.contains(name)) return;
    const auto folder = folder_of_name(name);
    if (resolves_links_) {
      if (const auto real = source_name(real_name(folder), name.substr(folder.size())); real != name)
        add(real, named_at);
    }
    const Path path = path_of(name);
    const auto& first =
        first_names_.emplace(real_path(path.parent_path()) / path.filename(), name).first->second;
    if (first != name) return void(found_.aliases[name] = first);
    bytes_ += (found_.files[name] = read_text_file(path, named_at, most_source_bytes)).size();
    if (bytes_ > most_source_bytes) {
      refuse("{}: with its includes, the source is larger than the limit of {}.", name,
             size_text(most_source_bytes));
    }
    loose_folders_.insert(folder);
    unread_.push_back(name);
  }

  bool add_if_there(const std::string& folder, const std::string& spelling) {
    const auto name = source_name(folder, spelling);
    if (spelling.find("..") != std::string::npos) {
      const Path on_disk = path_from(path_of(folder), to_path(boost::replace_all_copy(spelling, "\\", "/")));
      if ((is_file(on_disk) || is_file(path_of(name))) && !is_same_file(on_disk, path_of(name))) {
        has_left_a_link_ = true;
        if (!resolves_links_ || !is_file(on_disk)) return false;
        // The link is within the spelling itself. The file is stored at its real place, and named by that.
        const auto real = source_name("", to_text(real_path(on_disk)));
        add(real, "");
        const auto [known, is_new] = found_.respelled.emplace(spelling, real);
        if (known->second == real) return true;
        refuse(
            "The path \"{}\" in the sources goes up from a link, and leads to two different files.\nName "
            "them without the link.",
            spelling);
      }
    }
    if (!is_file(path_of(name))) return false;
    add(name, "");
    if (is_absolute_name(source_name("", spelling)) || spelling.find('\\') != std::string::npos)
      found_.foreign_paths.insert(spelling);
    return true;
  }

  void read_text(const std::string& name, const std::string& text) {
    words_.add(in_lower_case(text));
    note_paths(text);
    std::string_view before;
    each_word(text, [&](std::string_view word, std::string_view rest) {
      const auto previous = std::exchange(before, word);
      const bool is_test = word == "__has_include" || word == "__has_include_next";
      if (!is_test && word != "include" && word != "include_next" && word != "import") return;
      const auto start = std::min(rest.find_first_not_of(" \t(\\\n"), rest.size());
      const bool is_angled = rest.substr(start).starts_with('<');
      const auto end = rest.find_first_of(is_angled ? ">\n" : "\"\n", start + 1);
      if (!is_angled && !rest.substr(start).starts_with('"')) {
        has_computed_name_ |= previous != "defined" && previous != "ifdef" && previous != "ifndef";
      } else if (const std::string spelling(rest.substr(start + 1, end - start - 1)); word == "include") {
        follow_include(folder_of_name(name), spelling, is_angled);
      } else {
        loose_names_.insert(spelling);
      }
    });
  }

  void follow_include(const std::string& own_folder, const std::string& spelling, bool is_angled) {
    if (!is_angled && add_if_there(own_folder, spelling)) return;
    for (const auto& folder : found_.folders) {
      if (add_if_there(folder, spelling)) return;
    }
    // A name in angle brackets may also lie beside the file that includes it.
    if (is_angled && add_if_there(own_folder, spelling)) found_.folders.push_back(own_folder);
  }

  // A macro can lead out of the known folders only through a path that goes up or is absolute.
  void note_paths(std::string_view text) {
    for (const std::string_view delimiters : {" \t\n\"<>(),=", "\n\""}) {
      for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
        end = std::min(text.find_first_of(delimiters, begin), text.size());
        const std::string run(text.substr(begin, end - begin));
        const bool has_two_parts = run.find_first_of("/\\", 3) != std::string::npos;
        if (run.find("..") != std::string::npos || has_two_parts || run.find('\\') != std::string::npos)
          possible_paths_.insert(run);
      }
    }
  }

  // Finds the files that a macro could name. Such a name may be relative to any folder, and made of any of
  // the words.
  void search_loosely() {
    auto folders = loose_folders_;
    for (const auto& folder : loose_folders_) {
      if (has_computed_name_) follow_possible_paths(folder, folders);
    }
    for (const auto& folder : folders) {
      for (const auto& spelling : loose_names_) add_if_there(folder, spelling);
      if (has_computed_name_) add_formable_files(folder, 0);
    }
  }

  void follow_possible_paths(const std::string& from, std::set<std::string>& folders) {
    for (const auto& spelling : possible_paths_) {
      if (spelling.starts_with("\\") || spelling.starts_with("//") || add_if_there(from, spelling)) continue;
      // The last part may be the start of a name that a macro completes.
      for (const auto& part : {spelling, spelling.substr(0, spelling.find_last_of("/\\") + 1)}) {
        const auto folder = source_name(from, part);
        if (const Path on_disk = path_from(path_of(from), to_path(part));
            part.find("..") != std::string::npos && is_folder(on_disk) &&
            !is_same_file(on_disk, path_of(folder) / ".")) {
          has_left_a_link_ = true;
          if (!resolves_links_) break;
          const auto real = source_name("", to_text(real_path(on_disk)));
          folders.insert(real);
          found_.respelled.emplace(part, part.ends_with('/') && !real.ends_with('/') ? real + '/' : real);
          break;
        }
        if (part.size() < 2 || !is_folder(path_of(folder))) continue;
        folders.insert(folder);
        if (is_absolute_name(source_name("", part))) found_.foreign_paths.insert(part);
        break;
      }
    }
  }

  void add_formable_files(const std::string& folder, int depth) {
    constexpr int deepest = 16;  // This limit ends a loop of links.
    if (depth > deepest || (depth > 0 && path_exists(RunLayout{path_of(folder)}.lock()))) return;
    for (const auto& entry : list_folder(path_of(folder) / ".")) {
      const auto own = in_lower_case(to_text(entry));
      bool is_formable = true;
      each_word(own, [&](std::string_view word, std::string_view) { is_formable &= words_.may_form(word); });
      if (!is_formable) continue;
      const auto name = source_name(folder, to_text(entry));
      if (is_folder(path_of(name))) {
        add_formable_files(name, depth + 1);
      } else if (words_.has(own.substr(own.rfind('.') + 1)) && could_be_source(path_of(name))) {
        add(name, "");
      }
    }
  }

  static bool could_be_source(const Path& path) {
    try {
      const InputFile file(path);
      return file.size() <= most_source_bytes && file.text_at(0, file.size()).find('\0') == std::string::npos;
    } catch (const Error&) {
      return false;  // The compiler could not read it either.
    }
  }

  Path job_file_;
  bool resolves_links_;
  bool has_left_a_link_ = false;
  FoundSources found_;
  std::deque<std::string> unread_;
  std::map<Path, std::string> first_names_;
  std::uint64_t bytes_ = 0;

  Vocabulary words_;  // The words are in lower case, since file names may be in any case.
  bool has_computed_name_ = false;
  std::set<std::string> loose_names_;
  std::set<std::string> loose_folders_;
  std::set<std::string> possible_paths_;
};

}  // namespace

bool is_absolute_name(const std::string& name) {
  return name.starts_with('/') || to_path(name).has_root_name();
}

std::string source_name(const std::string& folder, std::string path) {
  std::ranges::replace(path, '\\', '/');  // so that a job written on Windows runs elsewhere
  if (!is_absolute_name(path) && !folder.empty())
    path.insert(0, folder.ends_with('/') ? folder : folder + '/');
  const bool is_network_path = path.starts_with("//");
  auto name = to_text(to_path(path.substr(is_network_path ? 2 : 0)).lexically_normal());
  std::ranges::replace(name, '\\', '/');
  return is_network_path ? "//" + name : name == "." ? "" : name;
}

FoundSources find_sources(const Path& job_file, const std::vector<NamedSource>& sources,
                          const std::vector<std::string>& include_folders, const std::string& options) {
  // The names are part of a job's identity, so they stay as they are written wherever that is right.
  SourceSearch plain(job_file, include_folders, false);
  auto found = plain.run(sources, options);
  if (!plain.has_left_a_link()) return found;
  return SourceSearch(job_file, include_folders, true).run(sources, options);
}

}  // namespace stint
