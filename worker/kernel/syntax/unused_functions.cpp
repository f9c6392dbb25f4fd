#include "worker/kernel/syntax/unused_functions.hpp"

#include <unordered_map>
#include <utility>

#include "shared/base/vocabulary.hpp"

namespace stint::suspend {
namespace {

// These are numbers of tokens.
struct BracePair {
  std::size_t opening = 0;
  std::size_t closing = 0;
};

// Returns the name before the list of parameters that ends at this token, or nothing if it may be no such
// list.
std::string_view name_before_list(const SourceText& text, std::size_t number) {
  if (text.token(number) != ")") return {};
  for (int depth = 0; number > 0; --number) {
    depth += text.token(number) == ")" ? 1 : text.token(number) == "(" ? -1 : 0;
    if (depth != 0) continue;
    const auto name = text.token(number - 1);
    return is_word_character(name[0]) && name[0] != '_' ? name : std::string_view();
  }
  return {};
}

// The outermost braces of a text. Those of functions other than kernels go by their names.
struct OuterBraces {
  std::unordered_multimap<std::string_view, BracePair> named;
  std::vector<BracePair> others;
};

OuterBraces outer_braces(const SourceText& text) {
  OuterBraces found;
  bool is_kernel = false;
  int depth = 0;
  for (std::size_t number = 1, opening = 0; number < text.tokens().size(); ++number) {
    const auto before = text.token(number - 1);
    is_kernel |= depth == 0 && before.find("kernel") != std::string_view::npos;
    if (text.token(number) == "{" && depth++ == 0) opening = number;
    if (text.token(number) != "}" || --depth != 0) continue;
    const auto name = std::exchange(is_kernel, false) ? "" : name_before_list(text, opening - 1);
    if (name.empty()) found.others.push_back({opening, number});
    if (!name.empty()) found.named.emplace(name, BracePair{opening, number});
  }
  return found;
}

}  // namespace

std::vector<Span> bodies_of_unused_functions(const SourceText& text) {
  auto [unused, used] = outer_braces(text);
  while (!used.empty()) {
    const BracePair body = used.back();
    used.pop_back();
    for (auto number = body.opening; number < body.closing; ++number) {
      const auto [begin, end] = unused.equal_range(text.token(number));
      for (auto one = begin; one != end; ++one) used.push_back(one->second);
      unused.erase(begin, end);
    }
  }
  std::vector<Span> bodies;
  for (const auto& [name, body] : unused)
    bodies.push_back({text.tokens()[body.opening].begin, text.tokens()[body.closing].end});
  return bodies;
}

}  // namespace stint::suspend
