#include <algorithm>
#include <string>
#include <vector>

#include "supervisor/job/table/table.hpp"
#include "tests/fuzz/targets.hpp"

namespace stint::fuzz {
namespace {

// As text, so that one NaN equals another.
struct TableContents {
  std::size_t width = 0;
  std::string rows;

  RowSink sink() {
    return [this](std::span<const Number> cells, std::size_t line) {
      require(!cells.empty() && (width == 0 || width == cells.size()));
      width = cells.size();
      rows += std::to_string(line);
      for (const auto& cell : cells) rows += " " + to_text(cell);
      rows += '\n';
    };
  }
};

}  // namespace

// The input is the file. What reads as a file must give the same rows as a stream, however it is cut.
void table(std::string_view input) {
  const Path path = file_with("table.csv", input);
  for (const auto& columns : {std::vector<std::string>{}, std::vector<std::string>{"y", "x"}}) {
    TableContents whole;
    const bool is_table = accepts([&] { read_table(path, columns, whole.sink()); });
    require(!is_table || (whole.width > 0 && (columns.empty() || whole.width == columns.size())));

    TableContents streamed;
    const bool is_stream = accepts([&] {
      TableStream stream("input", columns, is_table ? whole.width : 2, streamed.sink());
      const std::size_t piece = 1 + input.size() % 7;
      for (std::size_t at = 0; at < input.size(); at += piece) stream.feed(input.substr(at, piece));
      stream.finish(true);
    });
    require(is_table ? is_stream && streamed.rows == whole.rows : !is_stream || streamed.rows.empty());
  }
}

}  // namespace stint::fuzz
