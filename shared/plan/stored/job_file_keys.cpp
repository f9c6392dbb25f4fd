// What a file in changes/, results.stint and a stream's header.stint hold.
// Every key in this file is part of the format. Never change or reuse one. A new key needs a default.

#include "shared/format/encodable.hpp"
#include "shared/plan/stored/change.hpp"
#include "shared/plan/stored/manifest.hpp"
#include "shared/plan/stored/plan_fields.hpp"
#include "shared/plan/stored/table_layout.hpp"

namespace stint {

void fields(Fields& field, Change& change) {
  field("number", change.number);
  field("fingerprint", change.fingerprint);
  field("command", change.command);
  field("time", change.time);
  field("lines", change.lines);
  field("params", change.params);
  field("replaced", change.replaced);
  field("place", change.place);
  field("plan", change.plan);
  field("amendment", change.amendment);
  field("steered", change.steered);
}

void fields(Fields& field, TableLayout& layout) {
  field("delimiter", layout.delimiter);
  field("margin", layout.margin);
  field("width", layout.width);
  field("width_line", layout.width_line);
  field("names", layout.names);
  field("taken", layout.taken);
}

void fields(Fields& field, Manifest::Covered& covered) {
  field("file_bytes", covered.file_bytes);
  field("covered_bytes", covered.covered_bytes);
  field("checksum", covered.checksum);
  field("nans", covered.non_finite.nans, 0);
  field("infinities", covered.non_finite.infinities, 0);
}

void fields(Fields& field, Manifest& manifest) {
  field("fingerprint", manifest.fingerprint);
  field("files", manifest.files);
}

STINT_ENCODABLE(Change)
STINT_ENCODABLE(Manifest)
STINT_ENCODABLE(TableLayout)

}  // namespace stint
