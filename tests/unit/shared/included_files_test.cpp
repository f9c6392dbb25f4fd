// A resume must notice an edit to any file that a compiler could open, and should not mind the others.
#include "shared/journal/builds/included_files.hpp"

#include <gtest/gtest.h>

#include "shared/platform/files.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint::journal {
namespace {

bool notices_edit(const std::string& source, const std::string& options, const Path& file) {
  const TemporaryFolder top;
  const Path here = top / "here";
  const auto with_top = [&](std::string text) {
    if (const auto at = text.find("TOP"); at != std::string::npos) text.replace(at, 3, to_text(top.path()));
    return text;
  };
  const Recipe recipe{.source = with_top(source), .options = with_top(options), .folder = to_text(here)};
  make_folder(here);
  make_folder((here / file).parent_path());
  replace_file(here / file, "#define V 1\n", Durability::unflushed);
  const auto before = find_included_files(recipe).sum;
  replace_file(here / file, "#define V 2\n", Durability::unflushed);
  return find_included_files(recipe).sum != before;
}

TEST(IncludedFiles, AreFoundHoweverTheDirectiveIsSpelled) {
  for (const char* source :
       {"#include \"a.h\"", "# /* */ include /**/ <a.h>", "#inc\\\nlude \"a.h\"", "%:include \"a.h\"",
        "?\?=include \"a.h\"", "#import \"a.h\"", "#if __has_include(<a.h>)\n#endif"})
    EXPECT_TRUE(notices_edit(source, "", "a.h")) << source;
  for (const char* options : {"-Iinc", "-w\t-I\ninc", "-I \"inc\"", "-isystem inc", "-include inc/a.h"})
    EXPECT_TRUE(notices_edit("#include <a.h>", options, "inc/a.h")) << options;
}

TEST(IncludedFiles, AreFoundWhereverMacrosMayLead) {
  const std::string macros = "#define S(x) #x\n#define NAME(x) S(x)\n";
  EXPECT_TRUE(notices_edit(macros + "#include NAME(inc/model.h)", "-I .", "inc/model.h"));
  EXPECT_TRUE(notices_edit(macros + "#include NAME(KIND/table.def)", "-DKIND=fine", "fine/table.def"));
  EXPECT_TRUE(notices_edit(macros + "#include NAME(DIR/model.h)", "-DDIR=TOP/far", "../far/model.h"));
  EXPECT_TRUE(notices_edit(macros + "#include NAME(TOP/far/model.h)", "", "../far/model.h"));
  EXPECT_TRUE(notices_edit(macros + "#define D far\n#include NAME(../D/model.h)", "", "../far/model.h"));
  EXPECT_TRUE(notices_edit(macros + "#define J(a, b) a##b\n#include NAME(J(model, 12).h)", "", "model12.h"));
}

TEST(IncludedFiles, LeaveOutWhatNoMacroCanName) {
  EXPECT_FALSE(notices_edit("#include \"a.h\"", "", "b.h"));
  EXPECT_FALSE(notices_edit("#define J(a, b) a##b\nint chain, t, x;\n#include NAME", "-I .", "chain.txt"));
}

TEST(IncludedFiles, AreNotSearchedForBecauseOfAComment) {
  for (const char* comment : {"// Define it before #include-ing this.", "/* Do not\n#include it twice. */",
                              "char c = '\"'; // #include NAME", "#if defined(__has_include)\n#endif"})
    EXPECT_FALSE(notices_edit(std::string("int a, h;\n") + comment, "", "a.h")) << comment;
  EXPECT_FALSE(notices_edit("#include NAME // It ends up in out.txt.", "", "out.txt"));
  EXPECT_FALSE(notices_edit("int a, h;\n#include NAME /* See TOP/far/a.h */", "", "../far/a.h"));
  // Stored runs have such a file in their sums.
  EXPECT_TRUE(notices_edit("// #include \"a.h\"", "", "a.h"));
}

TEST(IncludedFiles, AreFoundAfterWhatOnlyLooksLikeAComment) {
  for (const char* line :
       {"char* s = \"\\\"/*\";", "// /*", "#if 0\nit's /*\n#endif", "auto s = R\"(\n/*)\";"})
    EXPECT_TRUE(notices_edit(std::string(line) + "\n#include NAME\n", "-DNAME=<a.h>", "a.h")) << line;
}

#ifdef __linux__
// These links lead to no path.
TEST(IncludedFiles, LeaveOutWhatHasNoRealPath) {
  for (const char* source : {"#include \"/proc/self/ns/ipc\"", "#include NAME(/proc/self/ns/ipc)"})
    EXPECT_FALSE(notices_edit(source, "", "a.h")) << source;
}
#endif

}  // namespace
}  // namespace stint::journal
