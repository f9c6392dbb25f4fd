#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "supervisor/job/input/dataset.hpp"

namespace stint {

// Turns numbers into elements of one type, and gives them to a sink in large pieces.
class ElementConverter {
 public:
  ElementConverter(ElementType type, ByteSink sink);

  // Returns false for a value that the type cannot hold. A float type rounds, but never to infinity.
  [[nodiscard]] bool add(const Number& value);
  // Passes on what has been added since the last piece.
  void flush();
  // Explains a value that add() refused, as in "1.5, which int cannot hold.". A second line gives the remedy.
  [[nodiscard]] std::string misfit_text(const Number& value) const;

 private:
  ElementType type_;
  std::size_t element_bytes_;
  ByteSink sink_;
  std::vector<std::byte> piece_;
  std::size_t used_ = 0;
};

}  // namespace stint
