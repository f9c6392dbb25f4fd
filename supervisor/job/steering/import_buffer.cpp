#include "supervisor/job/steering/import_buffer.hpp"

#include <algorithm>
#include <set>

#include "shared/base/error.hpp"
#include "shared/base/list_of.hpp"
#include "shared/base/nearest.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/store/npy.hpp"
#include "supervisor/arrays/npy_elements.hpp"
#include "supervisor/job/folder/input_placing.hpp"
#include "supervisor/job/steering/new_change.hpp"

namespace stint {
namespace {

// What `export` writes must go back in, also where the job took the buffer from a table or a picture.
CheckedInput read_for_buffer(const Buffer& buffer, const Path& file) {
  if (is_npy(file)) return check_buffer_file({file, buffer.type});
  return check_buffer_file({file, buffer.type, buffer.columns, buffer.format});
}

// Returns whether one shape comes from the other by joining neighbouring extents, which keeps C order.
bool have_same_order(const Shape& one, const Shape& other) {
  const auto strides = [](const Shape& shape) {
    std::set<std::uint64_t> all{1};
    for (std::uint64_t stride = 1; const auto extent : shape) all.insert(stride *= extent);
    return all;
  };
  return std::ranges::includes(strides(one), strides(other)) ||
         std::ranges::includes(strides(other), strides(one));
}

Buffer& importable_buffer(Plan& plan, const std::string& name) {
  const auto found = std::ranges::find(plan.buffers, name, &Buffer::name);
  if (found == plan.buffers.end())
    refuse("{} has no buffer '{}'. {}", plan.name, name,
           suggestion(name, list_of(plan.buffers, &Buffer::name)));
  if (found->tiled) {
    refuse(
        "'{}' is tiled, and some of its rows may be finished already, so it cannot be replaced.\n"
        "Start a new run with --input. {}",
        name, advice_on_more_logic);
  }
  return *found;
}

}  // namespace

Change import_buffer(const RunLayout& run, const std::string& name, const Path& file) {
  CheckedInput input;
  const auto prepare = [&](const Plan& /*first*/, Change& change) {
    require_unfinished(run);
    Buffer& buffer = importable_buffer(change.plan, name);
    input = read_for_buffer(buffer, file);
    const Dataset& found = input.dataset;
    if (!buffer.item.empty() && !found.item.empty() && found.item != buffer.item) {
      refuse("The items of '{}' are {}, and those of {} are {}.\nSave it with the buffer's dtype.", name,
             buffer.item, to_text(file), found.item);
    }
    if (element_count(found.shape) != element_count(buffer.shape)) {
      refuse("'{}' has the shape {}, and {} has {}.\nA buffer keeps its size for the whole run.{}", name,
             to_text(buffer.shape), to_text(file), to_text(found.shape),
             found.notice.empty() ? "" : '\n' + found.notice);
    }
    if (buffer.item == complex_item && found.item.empty() && is_npy(file))
      refuse("'{}' holds complex numbers, and {} does not.\nSave it with the buffer's dtype.", name,
             to_text(file));
    if (!have_same_order(found.shape, buffer.shape)) {
      refuse("'{}' has the shape {}, and {} has {}.\nTranspose or reshape it first.", name,
             to_text(buffer.shape), to_text(file), to_text(found.shape));
    }
    buffer.initial = Initial::file;
    buffer.values.clear();
    change.replaced = {name};
    change.lines = {fmt::format("'{}' {} the contents of {}", name, buffer.reset ? "is reset to" : "gets",
                                to_text(file))};
    if (!found.notice.empty()) change.lines.push_back(found.notice);
  };
  return add_change(run, "import", prepare,
                    [&](Change& change) { place_input(run, change.plan, name, input, change.number); });
}

bool restore_import(const RunLayout& run, const Plan& first, const std::string& name, const Path& file) {
  bool restored = false;
  for (Change& change : read_changes(run, first)) {
    if (std::ranges::count(change.replaced, name) == 0) continue;
    const Buffer& buffer = *change.plan.find_buffer(name);
    if (buffer.initial != Initial::file) continue;
    const CheckedInput input = read_for_buffer(buffer, file);
    if (input.checksum != buffer.input.checksum) continue;
    if (!is_same_file(file, input_path(run, buffer.input)))
      place_input(run, change.plan, name, input, change.number);
    restored = true;
  }
  return restored;
}

}  // namespace stint
