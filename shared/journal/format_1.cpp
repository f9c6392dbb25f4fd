// Where format 1 put each member of a program's structs. Stored runs and cached binaries have these layouts,
// so they never change, whatever becomes of the structs.
#include <algorithm>

#include "shared/journal/named.hpp"
#include "shared/journal/programs.hpp"

namespace stint::journal {
namespace {

// Each layout lists its members in order, as KEY:FORM. A form is a count of bytes, `text`, the name of a
// layout, or `*` and the form of a list's items.
constexpr auto format_1_layouts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"context", "runner:runner launch_kinds:*8"},
    {"runner", "next:8 objects:objects staged:text printed:text"},
    {"objects",
     "programs:*program storage:*storage sub_buffers:*sub_buffer buffer_images:*image samplers:*sampler"},
    {"program", "id:8 device:4 recipe:recipe"},
    {"storage",
     "buffer:buffer image:image bytes:8 name:text element_type:text changed_at:8 written_by_kernel_at:8 "
     "lent_to_kernel_at:8"},
    {"buffer", "memory:8 flags:8 bytes:8 upload_follows:1"},
    {"sub_buffer", "memory:8 parent:8 flags:8 offset:8 bytes:8"},
    {"image", "memory:8 buffer:8 flags:8 image_type:4 channel_order:4 channel_type:4 size:24"},
    {"sampler", "sampler:8 normalized:1 addressing:4 filter:4"},
    {"recipe",
     "step:1 source:text options:text folder:text headers:*header inputs:*recipe included_sum:8 is_settled:1 "
     "has_prelude:1 binary_type:4 binary:text kernels:*kernel"},
    {"header", "name:text text:text"},
    {"kernel",
     "name:text attributes:text parameters:*parameter required_local:24 most_group_items:8 "
     "preferred_multiple:8 local_bytes:8 private_bytes:8"},
    {"parameter",
     "kind:1 bytes:4 name:text type_name:text address_qualifier:4 access_qualifier:4 type_qualifier:8"},
    {"build_result", "status:4 log:text binary_type:4 kernels:*kernel may_print:1"},
});

std::string_view take_until(char end, std::string_view& text) {
  const auto word = text.substr(0, text.find(end));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

void migrate(Decoder& in, std::string_view form, std::string& out, int depth) {
  if (depth > Decoder::most_depth) reject("lists are nested too deeply");
  const auto layout = std::ranges::find(format_1_layouts, form, [](const auto& row) { return row.first; });
  if (layout != format_1_layouts.end()) {
    for (auto members = layout->second; !members.empty();) {
      put_part(out, [&] { out += take_until(':', members); });
      put_part(out, [&] { migrate(in, take_until(' ', members), out, depth); });
    }
  } else if (form.starts_with('*')) {
    for (auto left = in.count(); left > 0; --left)
      put_part(out, [&] { migrate(in, form.substr(1), out, depth + 1); });
  } else {
    out += view_text(form == "text" ? in.part() : in.take(std::stoul(std::string(form))));
  }
}

}  // namespace

std::string from_format_1(std::string_view stored, std::string_view layout) {
  Decoder in(view_bytes(stored));
  std::string out(named_mark);
  migrate(in, layout, out, 0);
  if (!in.is_done()) reject("a record is too long");
  return out;
}

// This is the layout `recipe`, with zeros for the folder and for all that the worker adds.
std::string summed_bytes(const Recipe& recipe) {
  const auto zeros = [](std::size_t bytes) { return std::string(bytes, '\0'); };
  auto bytes = encode(recipe.step) + encode(recipe.source) + encode(recipe.options) + zeros(4);
  bytes += encode(static_cast<std::uint32_t>(recipe.headers.size()));
  for (const auto& header : recipe.headers) bytes += encode(header.name) + encode(header.text);
  bytes += encode(static_cast<std::uint32_t>(recipe.inputs.size()));
  for (const auto& input : recipe.inputs) bytes += summed_bytes(input);
  const bool is_foreign =
      recipe.step == Recipe::Step::load_foreign || recipe.step == Recipe::Step::build_foreign;
  return bytes +=
         encode(recipe.included_sum) + zeros(6) + (is_foreign ? encode(recipe.binary) : zeros(4)) + zeros(4);
}

}  // namespace stint::journal
