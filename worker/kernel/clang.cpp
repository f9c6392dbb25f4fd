#include "worker/kernel/clang.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <istream>

#include "shared/platform/files.hpp"
#include "shared/platform/host_process.hpp"
#include "shared/platform/machine/search_path.hpp"
#include "shared/platform/machine/tool.hpp"
#include "worker/kernel/driver_macros.hpp"
#include "worker/kernel/suspend/rewriter.hpp"
#include "worker/kernel/syntax/unused_functions.hpp"
#include "worker/opencl/device.hpp"

namespace stint {
namespace {

using suspend::Refusal;
using Macros = std::map<std::string, std::string>;

Path find_clang() {
  if (const auto named = environment_variable("STINT_CLANG"); !named.empty()) {
    if (const auto found = locate_program(named)) return *found;
    throw Refusal(
        fmt::format("STINT_CLANG is {}, which is no program. Give it the full path of Clang", named));
  }
  if (const auto found = locate_program("clang")) return *found;
  for (const auto& folder : usual_clang_folders()) {
    if (const auto found = locate_program(to_text(folder / "clang"))) return *found;
  }
  throw Refusal(
      "that needs Clang. Install it with `winget install LLVM.LLVM` or `apt install clang`, or name it in "
      "STINT_CLANG");
}

struct SortedOptions {
  std::vector<std::string> for_preprocessor;
  std::vector<std::string> for_compiler;
};

SortedOptions sorted_options(const std::string& options) {
  SortedOptions sorted;
  bool takes_value = false;
  for (auto& word : option_words(options)) {
    if (word.empty() || word.starts_with("-W")) continue;
    const suspend::Words flags{"-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"};
    const bool is_flag = std::ranges::any_of(flags, [&](auto flag) { return word.starts_with(flag); });
    (takes_value || is_flag ? sorted.for_preprocessor : sorted.for_compiler).push_back(word);
    takes_value = !takes_value && suspend::is_among(word, flags);
  }
  return sorted;
}

// A macro of the driver's that stands for numbers is expanded, since a condition may test it. Any other stays
// in the text, for the driver to expand when it builds that.
std::string macro_definitions(const Macros& macros, const Vocabulary& words) {
  std::string text;
  for (const auto& word : words.words_starting("")) {
    if (is_plain_name(word)) text += fmt::format("#undef {}\n", word);
    // Another Clang than the driver's could give another answer, so asking is an error.
    if (word.starts_with("__has_") && !word.starts_with("__has_include"))
      text += fmt::format("#undef {0}\n#define {0}(x) @{0}\n", word);
  }
  for (const auto& [name, value] : macros) {
    const suspend::SourceText tokens(value);
    const auto is_name = [&](suspend::Span token) {
      const char first = token.end == token.begin ? '0' : value[token.begin];
      return is_word_character(first) && (first < '0' || first > '9');
    };
    text += fmt::format("#undef {0}\n#define {0} {1}\n", name,
                        std::ranges::any_of(tokens.tokens(), is_name) ? name : value);
  }
  return text;
}

// Clang's header makes macros of as_float and its like, which would hide where their arguments lie.
std::string reinterpreting_functions(const suspend::SourceText& source, bool has_doubles) {
  std::vector<std::string> types;
  for (const char* element :
       {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"}) {
    for (const char* width : {"", "2", "3", "4", "8", "16"}) {
      if (has_doubles || element != std::string_view("double"))
        types.push_back(fmt::format("{}{}", element, width));
    }
  }
  std::set<std::string_view> used;
  for (const auto token : source.tokens()) {
    if (source.at(token).starts_with("as_")) used.insert(source.at(token).substr(3));
  }
  // Clang also hides some functions of OpenCL C 3.0 behind a macro that it does not define.
  std::string text =
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define __opencl_c_work_group_collective_functions 1\n";
  for (const auto to : used) {
    if (std::ranges::count(types, to) == 0 &&
        !suspend::is_among(to, {"size_t", "ptrdiff_t", "intptr_t", "uintptr_t"}))
      continue;
    text += fmt::format("#undef as_{}\n", to);
    for (const auto& from : types)
      text += fmt::format("{0} __attribute__((overloadable)) as_{0}({1});\n", to, from);
  }
  return text;
}

void blank_inside(std::string& text, suspend::Span braces) {
  for (auto at = braces.begin + 1; at + 1 < braces.end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
}

// Braces that were emptied may have been those of a struct or a table, which every function could use.
void check_are_functions(const suspend::ParsedSource& source, std::map<std::size_t, std::string> refusals) {
  for (const suspend::Node& top : source.tree.declarations()) {
    const suspend::Node* body = top.is_in_header ? nullptr : top.child("CompoundStmt");
    if (body != nullptr) refusals.erase(body->span.begin);
  }
  if (!refusals.empty()) throw Refusal(refusals.begin()->second);
}

class OutputBuffer : public std::streambuf {
 public:
  explicit OutputBuffer(const ReadOutput& read) : read_(read) {}

 private:
  int_type underflow() override {
    const auto size = read_(bytes_);
    setg(bytes_.data(), bytes_.data(), bytes_.data() + size);
    return size == 0 ? traits_type::eof() : traits_type::to_int_type(bytes_.front());
  }

  const ReadOutput& read_;
  std::vector<char> bytes_ = std::vector<char>(64 * kib);
};

class Clang {
 public:
  Clang(const Compiler& unit, const std::vector<std::string>& options, const Vocabulary& words)
      : macros_(ask_for_macros(unit, fmt::format("{}", fmt::join(options, " ")), words)),
        definitions_(macro_definitions(macros_, words)) {
    auto version = macros_.contains("__OPENCL_C_VERSION__") ? macros_.at("__OPENCL_C_VERSION__") : "110";
    // NVIDIA's pointers are generic in every version of the language, unless they are said to be private.
    if (compiles_to_ptx(unit.device) && version != "200") version = "300";
    const bool has_generic = version == "200" || compiles_to_ptx(unit.device) ||
                             macros_.contains("__opencl_c_generic_address_space");
    const char has_doubles = macros_.contains("cl_khr_fp64") ? '+' : '-';
    flags_ = {
        "-x",
        "cl",
        "-target",
        unit.device.getInfo<CL_DEVICE_ADDRESS_BITS>() == 32 ? "spir" : "spir64",
        version == "300"   ? "-cl-std=CL3.0"
        : version == "200" ? "-cl-std=CL2.0"
                           : "-cl-std=CL1.2",
        "-fasm",
        "-Wno-everything",
        "-fno-color-diagnostics",
        "-fno-caret-diagnostics",
        "-ferror-limit=0",
        "-Xclang",
        fmt::format("-cl-ext={0}cl_khr_fp64,{0}__opencl_c_fp64{1}", has_doubles,
                    has_generic
                        ? ""
                        : ",-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue")};
    if (std::ranges::count(options, "-cl-single-precision-constant") > 0)
      flags_.emplace_back("-cl-single-precision-constant");
  }
  ~Clang() { remove_tree(folder_); }
  Clang(const Clang&) = delete;
  Clang& operator=(const Clang&) = delete;

  std::string preprocess(const Compiler& unit) {
    // The user's own -D must come after the driver's macros, so both go into one file.
    std::string before = definitions_;
    std::vector<std::string> arguments{
        "-cl-no-stdinc", "-undef", "-E", "-I", to_text(folder_ / "headers"), "-I."};
    const auto words =
        sorted_options(unit.source.include_options + ' ' + unit.source.options).for_preprocessor;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (!word.starts_with("-D") && !word.starts_with("-U")) {
        arguments.push_back(word);
        continue;
      }
      const auto macro = word.size() == 2 && i + 1 < words.size() ? words[++i] : word.substr(2);
      const auto equals = macro.find('=');
      before += fmt::format("#undef {}\n", macro.substr(0, macro.find_first_of("=(")));
      if (word[1] == 'D')
        before += fmt::format("#define {} {}\n", macro.substr(0, equals),
                              equals == std::string::npos ? "1" : macro.substr(equals + 1));
    }
    remove_tree(folder_ / "headers");
    for (const auto& [name, text] : unit.headers) {
      const Path path = normal_path(to_path(name));
      if (path.has_root_path() || *path.begin() == "..")
        throw Refusal(fmt::format("a header is named {}", name));
      write(Path("headers") / path, text);
    }
    std::string_view source = unit.source.text;
    if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
    arguments.insert(arguments.begin(), {"-include", write("macros.h", before)});
    arguments.push_back(write("source/kernels.cl", fmt::format("#line 1 \"<source>\"\n{}\n", source)));

    std::string text;
    const SourcesInReach in_reach(unit);
    if (!run(arguments, [&](std::istream& output) { text.assign(std::istreambuf_iterator(output), {}); }))
      throw Refusal(errors().front());
    if (!unit.source.job_folder.empty()) boost::replace_all(text, unit.source.job_folder + '/', "");
    return text;
  }

  // The driver has built the source, so an error is about something that this Clang does not know. A function
  // with one is emptied, and only the kernels that call it are refused.
  std::unique_ptr<suspend::ParsedSource> parse(std::string preprocessed) {
    const suspend::SourceText text(std::move(preprocessed));
    const auto functions =
        write("functions.h", reinterpreting_functions(text, macros_.contains("cl_khr_fp64")));
    std::string shown = text.text();
    std::map<std::size_t, std::string> refusals;
    for (const auto body : suspend::bodies_of_unused_functions(text)) {
      blank_inside(shown, body);
      refusals[body.begin] =
          text.place_of(body.begin) + ": a function that is called by another name than its own";
    }
    for (;;) {
      const auto file = write("parsed.cl", shown);
      std::unique_ptr<suspend::ParsedSource> parsed;
      const auto take = [&](std::istream& json) {
        if (json.peek() != std::istream::traits_type::eof())
          parsed = std::make_unique<suspend::ParsedSource>(text, json);
      };
      if (run({"-include", functions, "-fsyntax-only", "-Xclang", "-ast-dump=json", file}, take) && parsed) {
        check_are_functions(*parsed, refusals);
        parsed->refusals = std::move(refusals);
        return parsed;
      }
      refusals.merge(empty_functions(text, file, shown));
    }
  }

 private:
  // Blanks the inside of the braces around each error, and returns what to say of each pair.
  std::map<std::size_t, std::string> empty_functions(const suspend::SourceText& text, const std::string& file,
                                                     std::string& shown) const {
    std::map<std::size_t, std::string> refusals;
    for (const auto& error : errors()) {
      if (!error.starts_with(file)) throw Refusal(error);
      std::size_t line = 0;
      std::size_t column = 1;
      const char* const end = error.data() + error.size();
      const char* const colon = std::from_chars(error.data() + file.size() + 1, end, line).ptr;
      std::from_chars(colon + 1, end, column);
      const auto offset = text.offset_of(line, column);
      const auto refusal =
          fmt::format("{}: Clang says: {}", text.place_of(offset), error.substr(error.find("error: ") + 7));
      const auto body = text.braces_around(offset);
      if (refusals.contains(body.begin)) continue;
      if (body.end == 0 || shown.find_first_not_of(" \n", body.begin + 1) + 1 == body.end)
        throw Refusal(refusal);
      refusals[body.begin] = refusal;
      blank_inside(shown, body);
    }
    return refusals;
  }

  std::string write(const Path& name, std::string_view text) {
    make_folder((folder_ / name).parent_path());
    replace_file(folder_ / name, text, Durability::unflushed);
    return to_text(folder_ / name);
  }

  bool run(const std::vector<std::string>& more, const std::function<void(std::istream&)>& take) {
    auto arguments = flags_;
    arguments.insert(arguments.end(), more.begin(), more.end());
    try {
      return run_tool(program_, arguments, folder_ / "errors", [&](const ReadOutput& read) {
        OutputBuffer buffer(read);
        std::istream output(&buffer);
        take(output);
      });
    } catch (const std::runtime_error& cause) {
      throw Refusal(fmt::format("{} has failed: {}", to_text(program_), cause.what()));
    }
  }

  // Returns at least one line.
  [[nodiscard]] std::vector<std::string> errors() const {
    const File file(folder_ / "errors", File::Mode::read);
    std::string log(std::min(file.size(), mib), '\0');
    if (!file.read(0, std::as_writable_bytes(std::span(log)))) log.clear();
    std::vector<std::string> lines;
    for (std::size_t at = 0; (at = log.find("error: ", at)) != std::string::npos;) {
      const auto begin = log.rfind('\n', at) + 1;
      at = log.find_first_of("\r\n", at);
      lines.push_back(log.substr(begin, at - begin));
    }
    if (lines.empty() || log.find("unknown argument") != std::string::npos)
      lines = {fmt::format("{} has failed. Stint needs Clang 13 or later", to_text(program_))};
    return lines;
  }

  Path program_ = find_clang();
  Path folder_ = current_folder() / "clang";
  Macros macros_;
  std::string definitions_;
  std::vector<std::string> flags_;
};

}  // namespace

ReadModule read_with_clang(const ModuleSources& sources) {
  if (sources.units.empty()) throw Refusal("it comes from a binary that was not made under Stint");
  auto options = sorted_options(sources.units.front().source.options).for_compiler;
  for (const Compiler& unit : sources.units) {
    if (unit.source.options.find("-cl-std=CLC++") != std::string::npos)
      throw Refusal("it is written in C++ for OpenCL");
    if (!std::ranges::is_permutation(sorted_options(unit.source.options).for_compiler, options))
      throw Refusal("its units are compiled with different options");
  }
  Clang clang(sources.units.front(), options, sources.words);
  std::vector<std::unique_ptr<suspend::ParsedSource>> units;
  units.reserve(sources.units.size());
  for (const Compiler& unit : sources.units) units.push_back(clang.parse(clang.preprocess(unit)));
  for (const auto& word : option_words(sources.link_options)) {
    if (word.starts_with("-cl-")) options.push_back(word);
  }
  return {units.size() == 1 ? std::move(units.front()) : clang.parse(suspend::joined_units(units)),
          fmt::format("{} -w", fmt::join(options, " "))};
}

}  // namespace stint
