#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/units.hpp"
#include "shared/plan/plan.hpp"
#include "shared/store/slot.hpp"

namespace stint {

// Names a user's file of numbers. Stint never modifies the file.
struct DatasetFile {
  Path path;
  // A file with no type of its own needs this. Any other file is converted to it.
  std::optional<ElementType> type;
  std::vector<std::string> columns;  // of a table, by header name; empty for all
  std::optional<FileFormat> format;  // overrides the extension

  // By the extension, in any case, a file is .npy, a table (.csv .tsv .txt) or else raw.
  [[nodiscard]] FileFormat read_as() const;
};

struct Dataset {
  ElementType type = ElementType::u8;
  Shape shape;  // A table is [rows, columns], or [rows] if it has one column. A raw file is [elements].
  // This is set if the file holds exactly the bytes that the sink gets, from this offset on.
  std::optional<std::uint64_t> plain_offset;
  std::string notice;  // This says why the user may have wanted the file read in another way.
  std::string item;    // This is as in NpyHeader.
};

// Reads the whole file once, in bounded private memory. Whatever is wrong with it, or keeps it from being
// read, is a bad-input error that gives the file, the place, the cause and the remedy. The sink gets the
// elements in C order, little-endian, in pieces of whole elements.
Dataset read_dataset(const DatasetFile& file, const ByteSink& sink);

}  // namespace stint
