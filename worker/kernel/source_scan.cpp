#include "worker/kernel/source_scan.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "shared/base/vocabulary.hpp"

namespace stint {
namespace {

using Words = std::initializer_list<std::string_view>;

bool mentions(std::string_view text, Words parts) {
  return std::ranges::any_of(parts,
                             [&](std::string_view part) { return text.find(part) != std::string::npos; });
}

// Whether the word follows one of these characters, blanks aside.
bool has_word_after(std::string_view text, std::string_view word, std::string_view characters) {
  for (auto at = text.find(word, 1); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const auto before = text.find_last_not_of(" \t\r\f\v", at - 1);
    if (before != std::string_view::npos && characters.find(text[before]) != std::string_view::npos)
      return true;
  }
  return false;
}

bool may_include(std::string_view text) {
  // The characters end `#` in its three spellings, a comment, `__has_` and an option's dash.
  return mentions(text, {"-imacros"}) ||
         std::ranges::any_of(Words{"include", "import", "embed"},
                             [&](auto word) { return has_word_after(text, word, "#:=/_-"); });
}

// The prelude makes macros of the work-item functions, so such a test would get another answer.
bool tests_for_macro(std::string_view text, std::string_view name) {
  for (auto at = text.find(name, 1); at != std::string_view::npos; at = text.find(name, at + 1)) {
    const auto before = text.substr(0, text.find_last_not_of(" \t(", at - 1) + 1);
    const bool is_whole_word = at + name.size() == text.size() || !is_word_character(text[at + name.size()]);
    if (is_whole_word &&
        (before.ends_with("ifdef") || before.ends_with("ifndef") || before.ends_with("defined")))
      return true;
  }
  return false;
}

bool is_ptx(std::string_view binary) { return mentions(binary, {"\n.target sm_"}); }

}  // namespace

SourceTraits scan_sources(std::span<const ProgramSource> sources) {
  SourceTraits traits;
  Vocabulary words;
  std::string all;
  for (const auto& source : sources) {
    std::string text = source.text + "\n\n" + source.options + "\n\n";
    for (const auto& file : source.files) text += file.second + "\n\n";
    words.add(text);
    const auto joined = with_lines_joined(text);
    traits.includes_files |= source.files.empty() && (mentions(text, {"?\?/"}) || may_include(joined));
    traits.bypasses_prelude |=
        mentions(" " + source.options, {" -include", " --include", "-imacros", "_ctaid_"}) ||
        std::ranges::any_of(Words{"get_global_", "get_group_id", "get_num_groups", "get_work_dim"},
                            [&](auto name) { return has_word_after(source.options, name, "D"); });
    traits.bypasses_prelude |=
        std::ranges::any_of(Words{"get_global_id", "get_global_size", "get_global_offset", "get_group_id",
                                  "get_num_groups", "get_work_dim"},
                            [&](auto name) { return tests_for_macro(joined, name); });
    traits.relaxes_math |=
        mentions(source.options, {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"});
    all += joined;
  }
  const auto may_say = [&](Words names, Words prefixes = {}) {
    return traits.includes_files ||
           std::ranges::any_of(names, [&](auto name) { return words.may_form(name); }) ||
           std::ranges::any_of(prefixes, [&](auto prefix) { return words.may_form_word_starting(prefix); });
  };
  traits.asks_position = may_say(
      {"get_group_id", "get_num_groups", "get_global_size", "get_global_offset", "get_global_linear_id",
       "asm"},
      {"__asm", "__builtin_amdgcn_", "__builtin_IB_", "__nvvm_", "__ockl_", "__spirv_", "_Z1", "_Z2"});
  traits.asks_group = may_say({"get_group_id", "get_num_groups", "get_local_id", "get_local_size",
                               "get_local_linear_id", "get_enqueued_local_size"});
  // Stored checkpoints count a launch's items in the order that this guess has led to, so it must not change.
  traits.may_use_group = traits.includes_files || mentions(all, {"##", "%:%:", "?\?=", "local", "group",
                                                                 "barrier", "asm", "__builtin_"});
  traits.has_local_memory = may_say({"local", "__local"});
  traits.has_atomics = may_say({"asm"}, {"atom_", "atomic_", "__asm", "__atomic_", "__sync_"});
  traits.prints = may_say({"printf"});
  return traits;
}

bool assembly_may_read_ids(std::string_view binary) {
  // PTX is text, with a comment before and after each piece of a source's own assembly.
  constexpr std::string_view mark = "inline as";  // "asm" in a function, and "assembly" outside one
  for (auto begin = binary.find(mark); begin != std::string_view::npos;) {
    const auto end = binary.find(mark, begin + 1);
    if (end == std::string_view::npos ||
        mentions(binary.substr(begin, end - begin), {"ctaid", "envreg", "%clusterid", "%nclusterid"}))
      return true;
    begin = binary.find(mark, end + 1);
  }
  return !is_ptx(binary);
}

bool binary_may_have_variables(std::string_view binary) {
  for (const auto* start : {"\n.global ", ".visible .global ", ".weak .global ", ".common .global "}) {
    for (auto at = binary.find(start); at != std::string_view::npos; at = binary.find(start, at + 1)) {
      // The compiler's own library has tables there, as for each kernel that takes a sine.
      if (!mentions(binary.substr(at, binary.find_first_of("[=;", at) - at), {" __cudart_"})) return true;
    }
  }
  return !is_ptx(binary);
}

}  // namespace stint
