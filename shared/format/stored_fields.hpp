#pragma once

#include "shared/base/program_source.hpp"
#include "shared/format/checkpoint.hpp"
#include "shared/format/fields.hpp"
#include "shared/format/status.hpp"

namespace stint {

// These stored structs also appear in messages and in --json output. docs/contributors/formats.md describes
// their keys.
void fields(Fields& field, ProgramSource& program);
void fields(Fields& field, Cursor& cursor);
void fields(Fields& field, SlowRange& range);
void fields(Fields& field, Snapshot& snapshot);
void fields(Fields& field, LongLaunch& launch);
void fields(Fields& field, Counters& counters);
void fields(Fields& field, Checkpoint& checkpoint);
void fields(Fields& field, KernelRecord& kernel);

}  // namespace stint
