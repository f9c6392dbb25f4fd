#include "supervisor/job/table/table.hpp"

#include <cmath>

#include "tests/unit/error_of.hpp"
#include "tests/unit/temporary_folder.hpp"

namespace stint {
namespace {

class Tables : public testing::Test {
 protected:
  using Names = std::vector<std::string>;
  using Rows = std::vector<std::vector<double>>;

  Names read(std::string_view text, const Names& columns = {}) {
    rows.clear();
    lines.clear();
    return read_table(folder.write("t.csv", text), columns, sink);
  }
  std::string refusal(std::string_view text, const Names& columns = {}) {
    return error_of([&] { read(text, columns); });
  }
  // As a file, and as a stream that arrives a byte at a time.
  void expect_rows(std::string_view text, const Names& columns, const Rows& expected) {
    SCOPED_TRACE(text);
    read(text, columns);
    EXPECT_EQ(std::exchange(rows, {}), expected);
    TableStream stream("input", columns, expected.front().size(), sink);
    for (const char& letter : text) stream.feed({&letter, 1});
    stream.finish(true);
    EXPECT_EQ(rows, expected);
  }

  TemporaryFolder folder;
  Rows rows;
  std::vector<std::size_t> lines;
  RowSink sink = [this](std::span<const Number> cells, std::size_t line) {
    auto& row = rows.emplace_back();
    for (const auto& cell : cells) row.push_back(as_double(cell));
    lines.push_back(line);
  };
};

TEST_F(Tables, ReadsEveryWayOfSavingOneTable) {
  for (const auto* text : {
           "a,b\n1.5,-2\n3000,0.25\n",
           "a,b\n1.5,-2\n3000,0.25",
           "\xEF\xBB\xBF\"a\",b\r\n1.5,-2\r\n3000,0.25\r\n",
           "a,b\r1.5,-2\r3000,0.25\r",
           "a;b\n1,5;-2\n3000;0,25\n",
           "a\tb\n1,5\t-2\n3000\t0,25\n",
           "   a     b\n 1.5    -2 \n3000 \t0.25\n",
           "a b\n1,5 -2\n3000 0,25\n",
           "a|b\n1.5|-2\n3000|.25\n",
           "a , b\n1.5, -2\n3000 ,\t0.25\n",
           "\"a\",\"b\"\n\"1,5\",\"-2\"\n\"\",\"\"\n\"3000\",\"0,25\"\n",
           "a,b\n+1.5,\xE2\x88\x92"
           "2\n3.00E+03,2.5D-01\n",
           "# it's \"raw\n\na,b\n// one\n1.5,-2\n\n,,,\n #two\n3000,0.25\n\n",
           "# made by hand\n# a,b\n1.5,-2\n3000,0.25\n",
           "# a,b\n1.5 -2\n3000 0.25\n",
           "a,b,\n1.5,-2,\n3000,0.25,,\n",
           ",a,b\n,1.5,-2\n,3000,0.25\n",
           "Run 3 of 5\" discs,\nrate,100 Hz\n,\na,b\n1.5,-2\n3000,0.25\n",
           "sep=;\na;b\n1,5;-2\n3000;0,25\n",
       }) {
    expect_rows(text, {}, {{1.5, -2}, {3000, 0.25}});
    expect_rows(text, {"B", "a"}, {{-2, 1.5}, {0.25, 3000}});
    EXPECT_EQ(read(text), (Names{"a", "b"})) << text;
  }
}

TEST_F(Tables, NeedsNoHeader) {
  for (const auto* text : {"1,2\n3,4\n",
                           "\xEF\xBB\xBF"
                           "1;2\n3;4\n",
                           "My own data\n1 2\n3 4\n"}) {
    expect_rows(text, {}, {{1, 2}, {3, 4}});
    EXPECT_EQ(read(text), Names{});
  }
}

TEST_F(Tables, ReadsOneColumn) {
  expect_rows("Report\n\"\"\nPM2.5\n1.5\n2\n", {}, {{1.5}, {2}});
  expect_rows("wind speed\n1,5\n2\n", {"Wind Speed"}, {{1.5}, {2}});
  expect_rows("sep=;\nx\n1,5\n2\n", {}, {{1.5}, {2}});
}

TEST_F(Tables, KeepsIntegersExact) {
  std::vector<Number> numbers;
  read_table(folder.write("t.csv", "9007199254740993,+7,18446744073709551615,2.0,-Inf,NaN\n"), {},
             [&](auto cells, std::size_t) { numbers.assign(cells.begin(), cells.end()); });
  EXPECT_TRUE(std::isnan(as_double(numbers.back())));
  numbers.pop_back();
  EXPECT_EQ(numbers, (std::vector<Number>{std::int64_t{9007199254740993}, std::int64_t{7}, ~std::uint64_t{0},
                                          2.0, -HUGE_VAL}));
}

TEST_F(Tables, IgnoresColumnsThatAreNotAskedFor) {
  EXPECT_EQ(
      read("name,X,note\n\"Ode, \"\"A\"\"\",1,\"two\r\nlines\"\n5\" disc,2,\nTotal,3,1.2.3\nb,4,\n", {"x"}),
      Names{"X"});
  EXPECT_EQ(rows, (Rows{{1}, {2}, {3}, {4}}));
  EXPECT_EQ(lines, (std::vector<std::size_t>{2, 4, 5, 6}));
  expect_rows("t,T,400\n1,2,3\n", {"T", "400"}, {{2, 3}});
  EXPECT_EQ(read("\xB0"
                 "C\n1\n"),
            Names{"\xEF\xBF\xBD"
                  "C"});
}

TEST_F(Tables, SettlesTheDecimalMarkByAnyNumber) {
  expect_rows("1,234;5\n6;7\n0,125;8\n", {}, {{1.234, 5}, {6, 7}, {0.125, 8}});
  expect_rows("1.234;5\n6.5;7\n", {}, {{1.234, 5}, {6.5, 7}});
  expect_rows("1.234\t5.678\n", {}, {{1.234, 5.678}});
}

TEST_F(Tables, GivesThePlaceOfEachFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"a,b\n1,2\n3\n", ":3: column 2 ('b') is missing"},
      {"a,b\r\n1,2\r\n3,4,5\r\n", ":3: column 3 is one too many"},
      {"a,b,c\n1,2\n3,4,5\n", ":2: column 3 ('c') is missing"},
      {"a,b\n1\n2,3\n", ":2: column 2 ('b') is missing"},
      {"1,2,3\n4,,6\n", ":2: column 2 is empty"},
      {"1\t\t3\n", ":1: column 2 is empty"},
      {"a,b\n,2\n", ":2: column 1 ('a') is empty"},
      {",2\n3,4\n", ":2: column 1 holds '3'"},
      {"x\n1\n\"\"\n", ":3: column 1 ('x') is empty"},
      {"1,2\n#DIV/0!,4\n", ":2: column 1 holds '#DIV/0!'"},
      {"1,2\n3,1e999\n", ":2: column 2 holds '1e999'"},
      {"1,2\n3,+-4\n", ":2: column 2 holds '+-4'"},
      {"a;b\n1;1,234\n", ":2: column 2 ('b') holds '1,234', which could be a fraction or 1234"},
      {"a;b\n1.234;2\n", ":2: column 1 ('a') holds '1.234', which could be a fraction or 1234"},
      {"1;0,5\n1.234;2\n", ":2: column 1 holds '1.234', but line 1, column 2 holds '0,5'"},
      {"1,0.5\n\"1,234\",2\n", ":2: column 1 holds '1,234', but line 1"},
      {"1;2\n1.234,5;2\n", ":2: column 1 holds '1.234,5', which is not one plain number"},
      {"x\n1,5\n", ":2: column 1 holds '1,5', which could be one number or two"},
      {",a,b\n0,1,2\n", ":1: column 1 has no name"},
      {"name,x\nann,1\nbob,2\n", ":2: column 1 holds 'ann'"},
      {"1,2\n\"3,4\n5,6\n", ":2: a quote opens"},
      {std::string("\xFF\xFE"
                   "1\0",
                   4),
       ":1: this is UTF-16"},
      {"a,b\n", " has no rows"},
      {"", " is empty"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(text), HasSubstr("t.csv" + message)) << text;
}

TEST_F(Tables, DoesNotTakeAMistypedFirstRowForAHeader) {
  for (const std::string row : {"1,2x", "1x,2x", "O.5,2", "NA,NA", "1;2x", "#N/A,2"}) {
    EXPECT_THAT(refusal(row + "\n3,4\n"), HasSubstr("t.csv:1: column")) << row;
    EXPECT_THAT(refusal("a,b\n" + row + "\n3,4\n"), HasSubstr("t.csv:2: column")) << row;
  }
  for (const std::string row : {"1.5.", "l.5", "about 1.5", "\"\"", "n.d.", "TRUE"}) {
    EXPECT_THAT(refusal("x\n" + row + "\n3\n"), HasSubstr("t.csv:2: column 1")) << row;
  }
}

TEST_F(Tables, RefusesColumnsItCannotBeSureOf) {
  EXPECT_THAT(refusal("Title\na,b\n1,2\n", {"c"}),
              HasSubstr(":2: the header has no column 'c'.\nIt has 'a', 'b'."));
  EXPECT_THAT(refusal("1,2\n", {"a"}), HasSubstr(":1: the table has no header"));
  EXPECT_THAT(refusal("a,a\n1,2\n", {"a"}), HasSubstr("both called 'a'"));
  EXPECT_THAT(refusal("id,x\nb,1\n#7,2\n", {"x"}), HasSubstr(":3: column 1 ('id') holds '#7'"));
  EXPECT_THAT(refusal("id,x\n#7,2\nb,1\n", {"x"}), HasSubstr(":2: column 1 ('id') holds '#7'"));
  EXPECT_THAT(refusal("id,x\nb,1\nTotal,1\n", {"x"}),
              HasSubstr(":3: column 1 ('id') labels the last row as totals"));
}

TEST_F(Tables, RefusesPastItsLimits) {
  EXPECT_THAT(refusal(std::string(longest_table_line + 1, '1')),
              HasSubstr("longer than the limit of 32.0 MiB"));
  std::string wide = "1";
  for (std::size_t column = 0; column < most_table_columns; ++column) wide += ",1";
  EXPECT_THAT(refusal(wide), HasSubstr("more than 1,000,000 columns"));
  TableStream stream("input", {}, 1, sink);
  for (std::size_t line = 0; line < most_title_lines; ++line) stream.feed("words\n");
  EXPECT_THAT(error_of([&] { stream.feed("words\n"); }), HasSubstr("no row of numbers"));
}

TEST_F(Tables, StreamsEachRowAsSoonAsItIsCertain) {
  TableStream stream("input", {}, 2, sink);
  stream.feed("a;b\r\n1;2\r");
  EXPECT_EQ(rows, (Rows{{1, 2}}));
  EXPECT_FALSE(stream.inside_line());
  stream.feed("\n1,250;3\n");
  EXPECT_EQ(rows.size(), 1U);
  stream.feed("0,5;4\n5;6");
  EXPECT_TRUE(stream.inside_line());
  stream.finish(false);
  EXPECT_EQ(rows, (Rows{{1, 2}, {1.25, 3}, {0.5, 4}}));
  EXPECT_EQ(lines, (std::vector<std::size_t>{2, 3, 4}));
}

TEST_F(Tables, HoldsAStreamToItsWidthAndColumns) {
  EXPECT_THAT(error_of([&] { TableStream("input", {}, 2, sink).feed("1,2,3\n"); }),
              HasSubstr("input:1: this row gives 3 columns"));
  EXPECT_THAT(error_of([&] {
                TableStream("input", {"a", "c"}, 2, sink).feed("a,b\n1,2\n");
              }),
              HasSubstr("no column 'c'"));
}

}  // namespace
}  // namespace stint
