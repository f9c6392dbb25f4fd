#include "supervisor/job/job_file/sources.hpp"

#include <sstream>

#include "shared/base/vocabulary.hpp"
#include "supervisor/job/source/source_text.hpp"
#include "tests/unit/error_of.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint {
namespace {

TEST(SourceText, CommentsAreBlankedAndEverythingElseStaysInPlace) {
  EXPECT_EQ(without_comments("a/*b\nc*/d // e\nf"), "a   \n   d     \nf");
  EXPECT_EQ(without_comments("// a \\\nb\nc"), "      \n \nc");
  EXPECT_EQ(without_comments("/*/ a */b"), "        b");
  EXPECT_EQ(without_comments("\xEF\xBB\xBF"
                             "a\r\nb\rc"),
            "a\nb\nc");
  for (const char* text : {R"(printf("// \" /* */");)", "c = '\"'; d = \"//\";", "a /* never closed", "\"\\"})
    EXPECT_EQ(without_comments(text), text);
}

TEST(SourceText, ACommentDoesNotEndADirective) {
  EXPECT_EQ(without_comments("#define A 1 /*\n*/ + 2\n/*\n*/"), "#define A 1   \\\n   + 2\n  \n  ");
  EXPECT_EQ(without_comments("#error don't\n// a"), "#error don't\n    ");
}

TEST(Vocabularies, HoldEveryWordThatThePreprocessorCanMake) {
  const auto forms = [](const char* text) { return Vocabulary({.text = text}).may_form("get_group_id"); };
  for (const char* text :
       {"get_group_id(0)", "get_gro\\\nup_id", "get_gro\\ \r\nup_id", "get_##what F(group_id)",
        "a %:%: b F(get_, F(group, _id))", "\xEF\xBB\xBFget_group_id"})
    EXPECT_TRUE(forms(text)) << text;
  for (const char* text : {"get_ group_id", "my_get_group_id", "get_group_ids", "get_##what F(global_id)"})
    EXPECT_FALSE(forms(text)) << text;
}

class Includes : public testing::Test {
 protected:
  using Files = std::vector<std::string>;

  Sources load(std::string_view keys = "source = 'a.cl'") {
    const auto text = fmt::format("{}\n[params]\nn = 3\n[[stage]]\nkernel = 'k'\nglobal = 1\n", keys);
    const Job job = load_job(folder.write("job.toml", text), {}, {});
    Names names(job, {}, {});
    return load_sources(job, names);
  }

  Files stored(std::string_view keys = "source = 'a.cl'") {
    Files names;
    for (const auto& file : load(keys).files) names.push_back(file.first);
    return names;
  }

  TemporaryFolder folder;
};

TEST_F(Includes, ResolveFromTheIncludingFileThenTheJobThenTheOptions) {
  folder.write("a.cl", "#include \"sub\\b.h\"");
  folder.write("sub/b.h", "  #  include \"c.h\"\n#include \"d.h\"\n#include <e.h>\n");
  for (const char* name : {"sub/c.h", "c.h", "d.h", "my lib/d.h", "my lib/e.h"}) folder.write(name, "x;");
  EXPECT_EQ(stored("source = 'a.cl'\noptions = '-I \"my lib\" -w'"),
            (Files{"a.cl", "d.h", "my lib/e.h", "sub/b.h", "sub/c.h"}));
}

TEST_F(Includes, MayBeCircularMissingOrCommentedOut) {
  folder.write("a.cl", "#include \"b.h\"\n// #include \"c.h\"\n#include \"gone.h\"\n");
  folder.write("b.h", "#pragma once\n#include \"a.cl\"\n");
  folder.write("c.h", "x;");
  EXPECT_EQ(stored(), (Files{"a.cl", "b.h"}));
}

TEST_F(Includes, ThatAMacroNamesBringEveryFileThatItCouldName) {
  folder.write("a.cl", "#include QUOTE(inc/JOIN(level, LEVEL).h)");
  for (const char* name : {"inc/level2.h", "inc/level31.h", "inc/other.h", "level.csv", "notes/level2.h"})
    folder.write(name, "x;");
  EXPECT_EQ(stored(), (Files{"a.cl", "inc/level2.h", "inc/level31.h"}));
}

TEST_F(Includes, ChangeTheTextThatADriverCachesBy) {
  folder.write("a.cl", "#include \"b.h\"");
  folder.write("b.h", "one;");
  const auto before = load().program.text;
  folder.write("b.h", "two;");
  EXPECT_NE(load().program.text, before);
}

TEST_F(Includes, ReachTheDriverWithNoSpaceInAnyFolder) {
  folder.write("a.cl", "#include <b.h>");
  folder.write("my lib/inner one/b.h", "x;");
  std::istringstream words(
      load("source = 'a.cl'\noptions = '-I \"my lib/inner one\"'").program.include_options);
  for (std::string word; words >> word;) EXPECT_THAT(word, testing::MatchesRegex("-I[a-z0-9_./]+"));
}

TEST_F(Includes, OptionsHoldExpressionsAsCLiterals) {
  folder.write("a.cl", "a;");
  EXPECT_EQ(
      load("source = 'a.cl'\noptions = '-DA={n * 2} -DB={n / 1.5} -DC={{{n}}} -DD={0xFFFFFFFFFFFFFFFF}'")
          .options,
      "-DA=6 -DB=2.0 -DC={3} -DD=18446744073709551615UL");
}

}  // namespace
}  // namespace stint
