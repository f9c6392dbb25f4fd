#include "supervisor/job/table/table_lines.hpp"

#include <algorithm>
#include <utility>

#include "shared/base/error.hpp"
#include "supervisor/job/table/table_cells.hpp"

namespace stint {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// A quote opens a cell only where one can begin, so the inch mark in 5" does not.
bool ends_in_quotes(std::string_view text, bool inside) {
  for (auto at = text.find('"'); at != std::string_view::npos; at = text.find('"', at + 1)) {
    const auto before = text.substr(0, at).find_last_not_of(' ');
    if (!inside) {
      inside = before == std::string_view::npos ||
               std::string_view(",;\t|").find(text[before]) != std::string_view::npos;
    } else if (text.substr(at + 1).starts_with('"')) {
      ++at;
    } else {
      inside = false;
    }
  }
  return inside;
}

}  // namespace

TableLines::TableLines(std::string source, Sink sink) : source_(std::move(source)), sink_(std::move(sink)) {}

void TableLines::feed(std::string_view text) {
  // Nearly all text has neither, and then a line costs one search and no copy.
  const bool has_quotes = text.find('"') != std::string_view::npos;
  const auto first_zero = text.find('\0');
  const bool has_zero = first_zero != std::string_view::npos;
  text = text.substr(0, first_zero);

  std::size_t next_feed = text.find('\n');
  std::size_t next_return = text.find('\r');
  for (std::size_t at = 0; at < text.size();) {
    if (next_feed < at) next_feed = text.find('\n', at);
    if (next_return < at) next_return = text.find('\r', at);
    const auto end = std::min(next_feed, next_return);
    if (std::exchange(after_return_, false) && next_feed == at) {
      ++at;
      continue;
    }
    const auto part = text.substr(at, end - at);
    if (end == std::string_view::npos) {
      keep(part);
      break;
    }
    if (has_quotes || inside_line() || number_ == 1 || part.size() > longest_table_line) {
      end_line(part);
    } else {
      sink_(part, number_++);
    }
    after_return_ = end == next_return;
    at = end + 1;
  }
  if (has_zero) {
    refuse("{}:{}: this is UTF-16 or binary data, not plain text.\nSave the table as CSV in UTF-8.", source_,
           number_);
  }
}

void TableLines::keep(std::string_view part) {
  if (begun_.size() + part.size() > longest_table_line) {
    refuse("{}:{}: the line is longer than the limit of {}.\n{}", source_, number_,
           size_text(longest_table_line),
           in_quotes_ ? "Close the quote that opens on it."
                      : "Put each row on a line of its own, or use a .npy file.");
  }
  begun_ += part;
}

void TableLines::end_line(std::string_view last_part) {
  keep(last_part);
  if (number_ == 1 && breaks_ == 0 && begun_.starts_with(byte_order_mark))
    begun_.erase(0, byte_order_mark.size());
  const auto unscanned = std::string_view(begun_).substr(scanned_);
  in_quotes_ = (in_quotes_ || !is_comment(begun_)) && ends_in_quotes(unscanned, in_quotes_);
  if (in_quotes_) {
    keep(" ");
    scanned_ = begun_.size();
    ++breaks_;
    return;
  }
  sink_(begun_, number_);
  number_ += 1 + std::exchange(breaks_, 0);
  begun_.clear();
  scanned_ = 0;
}

void TableLines::finish() {
  if (inside_line()) end_line({});
  if (in_quotes_)
    refuse("{}:{}: a quote opens on this line and never closes.\nClose or remove it.", source_, number_);
}

}  // namespace stint
