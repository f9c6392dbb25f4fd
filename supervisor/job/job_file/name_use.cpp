#include "supervisor/job/job_file/name_use.hpp"

#include <algorithm>
#include <cctype>

namespace stint {

void add_names_used(const Job& job, std::string_view text, Divisors divisors, NameSet& names) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  char before = 0;
  while (!text.empty()) {
    const std::string word(text.begin(), std::ranges::find_if_not(text, in_word));
    const Entry* param = job.section("params").find(word);
    const bool is_name = param != nullptr || word.ends_with(".rows") || word.ends_with(".cols") ||
                         word.ends_with(".size") || word == "step.total";
    if (is_name && (before != '/' || divisors == Divisors::counted) && names.insert(word).second &&
        param != nullptr)
      add_names_used(job, param->string, divisors, names);
    if (text.front() != ' ') before = text.front();
    text.remove_prefix(std::max<std::size_t>(1, word.size()));
  }
}

bool uses_any_name(const Job& job, std::string_view text, const NameSet& names) {
  NameSet used;
  add_names_used(job, text, Divisors::counted, used);
  return std::ranges::any_of(used, [&](const std::string& name) { return names.contains(name); });
}

std::string option_expressions(const Job& job) {
  if (!job.root.has("options")) return "";
  std::string_view options = job.root.at("options").string;
  std::string found;
  for (auto at = options.find('{'); at != std::string::npos; at = options.find('{')) {
    const bool is_brace = options.substr(at).starts_with("{{");
    options.remove_prefix(at + (is_brace ? 2 : 1));
    if (!is_brace) found.append(options.substr(0, options.find('}'))).append(",");
  }
  return found;
}

}  // namespace stint
