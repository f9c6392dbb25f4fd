#pragma once

#include "shared/journal/journal.hpp"

namespace stint::journal {

// Encodes a command into the journal without publishing it. Returns false if the journal is full.
template <typename T>
bool try_write(JournalWriter& writer, const T& command, Wishes wishes = {}) {
  const auto body = writer.try_begin(T::type, wishes, encoded_size(command));
  if (body) Encoder(body->data()).put(command);
  return body.has_value();
}

}  // namespace stint::journal
