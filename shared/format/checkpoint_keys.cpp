// What a slot's header holds.
// Every key and number in this file is part of the format. Never change or reuse one. A new key needs a
// default.
#include "shared/format/encodable.hpp"
#include "shared/format/stored_fields.hpp"

namespace stint {

// A cursor's numbers keep the names that the first release gave them, whatever their source means by them.
void fields(Fields& field, Cursor& cursor) {
  field("first_row", cursor.launch[0]);
  field("rows", cursor.sizes[0]);
  field("step", cursor.launch[2]);
  field("batch", cursor.sizes[1]);
  field("stage", cursor.launch[3]);
  field("repeat", cursor.launch[4]);
  field("item", cursor.item);
  field("fuel", cursor.fuel, 0);
  field("begun", cursor.begun, 0);
  if (field.is_reading()) cursor.launch[1] = cursor.sizes[0] != 0 ? 1 : 0;
}

void fields(Fields& field, SlowRange& range) {
  field("stage", range.kind);
  field("begin", range.begin);
  field("end", range.end);
  field("most_work", range.most_work);
}

void fields(Fields& field, Payload& payload) {
  field("name", payload.name);
  field("type", payload.type);
  field("shape", payload.shape);
  field("offset", payload.offset);
  field("first_chunk", payload.first_chunk);
  field("file", payload.file, 0);
  field("version", payload.version, 0);
}

void fields(Fields& field, SlotLayout& layout) {
  field("payloads", layout.payloads);
  field("checksums_offset", layout.checksums_offset);
  field("chunks", layout.chunks);
  field("own_payloads", layout.own_payloads, {});
}

void fields(Fields& field, Snapshot& snapshot) {
  field("cursor", snapshot.cursor);
  field("progress", snapshot.progress);
  field("layout", snapshot.layout);
  field("digest", snapshot.digest);
  field("hazards", snapshot.slow_ranges);
  field("launch_s", snapshot.launch_s, 0);
  field.others(snapshot.source_state);
}

void fields(Fields& field, Counters& counters) {
  field("restarts", counters.restarts);
  field("checkpoints", counters.checkpoints);
  field("slices", counters.slices);
  field("uploaded_bytes", counters.uploaded_bytes);
  field("longest_slice_ms", counters.longest_slice_ms);
  field("elapsed_s", counters.elapsed_s);
  field("kernel_s", counters.kernel_s);
  field("upload_s", counters.upload_s);
  field("download_s", counters.download_s);
}

void fields(Fields& field, Checkpoint& checkpoint) {
  field("fingerprint", checkpoint.fingerprint);
  field("sequence", checkpoint.sequence);
  field("time", checkpoint.time);
  field("device", checkpoint.device);
  field("snapshot", checkpoint.snapshot);
  field("stream_seed", checkpoint.stream_seed);
  field("counters", checkpoint.counters);
  field("changes", checkpoint.changes, 0);
}

void fields(Fields& field, RewrittenKernel& kernel) {
  field("key", kernel.key);
  field("made_by", kernel.made_by);
  field("text", kernel.text);
  field("options", kernel.options);
  field("has_group_functions", kernel.has_group_functions);
  field("has_sub_groups", kernel.has_sub_groups);
  field("has_loose_groups", kernel.has_loose_groups);
  field("doubtful_product", kernel.doubtful_product);
}

STINT_ENCODABLE(Checkpoint)
STINT_ENCODABLE(RewrittenKernel)
STINT_ENCODABLE(std::vector<RewrittenKernel>)

}  // namespace stint
