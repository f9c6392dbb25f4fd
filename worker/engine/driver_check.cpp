#include "worker/engine/driver_check.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <span>
#include <utility>

#include "shared/base/checksum.hpp"
#include "shared/base/embedded_file.hpp"

namespace stint {
namespace {

template <typename T>
std::vector<T> arbitrary_values(std::size_t count) {
  std::mt19937_64 random(count);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random());
  return values;
}

template <typename T>
void require_same(const std::vector<T>& got, const std::vector<T>& right, const std::string& what) {
  const auto [one, other] = std::ranges::mismatch(got, right);
  if (one == got.end()) return;
  throw DeviceFailure(
      fmt::format("{} left {} in element {}, where {} is right", what, *one, one - got.begin(), *other));
}

// These are what kernels/driver_check.cl writes: first for the item, and then for each dimension.
constexpr std::array facts_of_item{"the number of runs", "get_work_dim()", "get_global_linear_id()"};
constexpr std::array facts_of_dimension{"get_global_id", "get_global_size", "get_global_offset",
                                        "get_group_id",  "get_num_groups",  "get_local_id",
                                        "get_local_size"};
constexpr std::size_t told_facts = facts_of_item.size() + 3 * facts_of_dimension.size();

void require_right_ids(const std::vector<cl_ulong>& told, const Range& range, const Extents& offset) {
  for (std::uint64_t item = 0; item < range.items(); ++item) {
    const auto require = [&](std::size_t fact, std::uint64_t right, const auto& name) {
      const auto got = told[item * told_facts + fact];
      if (got == right) return;
      throw DeviceFailure(
          fmt::format("{} was {} for work-item {}, where {} is right", name(), got, item, right));
    };
    const std::array<std::uint64_t, facts_of_item.size()> of_item{1, range.dimensions, item};
    for (std::size_t i = 0; i < of_item.size(); ++i)
      require(i, of_item.at(i), [&] { return facts_of_item.at(i); });
    for (std::uint64_t d = 0, rest = item; d < 3; rest /= range.global.at(d++)) {
      const auto size = range.global.at(d);
      const auto local = range.local.at(d);
      const auto id = rest % size;
      const std::array right{offset.at(d) + id, size,       offset.at(d), id / local,
                             size / local,      id % local, local};
      for (std::size_t i = 0; i < right.size(); ++i) {
        require(of_item.size() + d * right.size() + i, right.at(i),
                [&] { return fmt::format("{}({})", facts_of_dimension.at(i), d); });
      }
    }
  }
}

}  // namespace

std::string own_kernels_checksum() {
  Checksum sum;
  for (const auto& file : own_kernels()) sum.add(file.text);
  return checksum_text(sum.value());
}

DriverCheck::DriverCheck(const cl::Device& device, PhaseReporter& phases)
    : phases_(phases), device_(device), queue_(device_.new_queue()) {}

void DriverCheck::run() {
  check_transfers();
  try {
    begin("building its own kernels", build_deadline);
    module_.emplace(Module::with_own_kernels(device_, {own_source("driver_check.cl")}));
    check_note();
    check_digest();
    check_transpose();
    check_launches();
  } catch (const Error& refusal) {
    // The source is Stint's, so this is no mistake of the user's.
    throw DeviceFailure(refusal.what());
  } catch (const CannotCut& refusal) {
    throw DeviceFailure(fmt::format("the kernel cannot be cut, because {}\n{}", refusal.what(), refusal.log));
  }
}

void DriverCheck::begin(const std::string& step, Seconds deadline) {
  // Some drivers compile at a launch too.
  phases_.announce({.doing = step, .deadline = deadline, .compiling = true, .checks_driver = true});
}

template <typename T>
cl::Buffer DriverCheck::uploaded(std::vector<T> values) const {
  return {device_.context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data()};
}

template <typename T>
std::vector<T> DriverCheck::downloaded(const cl::Buffer& buffer) const {
  std::vector<T> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(T));
  queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data());
  return values;
}

void DriverCheck::enqueue(const Kernel& kernel, unsigned dimensions, const Box& box,
                          const Extents& local) const {
  check_call(
      clEnqueueNDRangeKernel(queue_(), kernel.handle(), dimensions, to_sizes(box.offset).data(),
                             to_sizes(box.size).data(), local == Extents{} ? nullptr : to_sizes(local).data(),
                             0, nullptr, nullptr),
      "clEnqueueNDRangeKernel");
}

// No kernel has a part in this, so it comes before the first step. A device that is full, or is still
// recovering from a reset, fails here, and that counts as its own failure.
void DriverCheck::check_transfers() const {
  const auto values = arbitrary_values<cl_ulong>(1 << 15);
  const cl::Buffer copy = device_.new_buffer(values.size() * sizeof(cl_ulong));
  queue_.enqueueCopyBuffer(uploaded(values), copy, 0, 0, values.size() * sizeof(cl_ulong));
  require_same(downloaded<cl_ulong>(copy), values, "a copy on the device");
}

void DriverCheck::check_note() {
  begin("running stint_note", quiet_deadline);
  auto cells = arbitrary_values<cl_uint>(16);
  auto out = arbitrary_values<cl_uint>(20);
  const cl::Buffer cells_there = uploaded(cells);
  const cl::Buffer out_there = uploaded(out);
  Kernel kernel = module_->kernel("stint_note");
  // The host has made the same change just before.
  const auto note = [&](const char* name, cl_uint operation, cl_uint at, cl_uint nonce) {
    set_all_arguments(kernel.handle, cells_there, out_there, operation, at, nonce);
    enqueue(kernel, 1, {}, {1, 1, 1});
    require_same(downloaded<cl_uint>(cells_there), cells, fmt::format("its {}", name));
    require_same(downloaded<cl_uint>(out_there), out, fmt::format("its {}", name));
  };
  const auto advance = [](cl_uint& chain) { chain = chain * 1664525U + 1013904223U; };

  advance(cells[1]);
  note("tick", 0, 1, 0);
  cells[12] = std::exchange(cells[10], 0);
  cells[13] = std::exchange(cells[11], 0);
  note("watch", 1, 10, 0);
  cells[14] = 1;
  note("comparison", 2, 10, 0);
  constexpr cl_uint nonce = 0x5717A5A5;
  for (std::size_t i = 0; i < cells.size(); ++i) out[i] = cells[i] ^ nonce;
  note("seal", 3, 16, nonce);
  advance(cells[0]);
  std::copy_n(out.begin() + 17, 3, cells.begin() + 4);
  note("fetch", 4 + 3, 0, 17);
}

void DriverCheck::check_digest() {
  begin("running stint_digest", quiet_deadline);
  constexpr cl_ulong begin_word = 3;
  constexpr cl_ulong end_word = 1000;
  constexpr cl_ulong end_byte = 8 * end_word + 5;
  const auto words = arbitrary_values<cl_ulong>(end_word + 1);
  const cl::Buffer words_there = uploaded(words);
  Kernel kernel = module_->kernel("stint_digest");
  const bool is_cpu = device_.info.is_cpu();
  const std::uint64_t group = is_cpu ? 1 : std::min<std::uint64_t>(128, kernel.most_group_items);
  const auto items = static_cast<cl_uint>(3 * group);
  const auto turns = static_cast<cl_uint>(divide_up(end_word - begin_word, items));

  std::vector<std::uint64_t> sums(items);
  for (std::uint64_t i = begin_word; i < end_word; ++i) {
    std::uint64_t mixed = words[i] + i * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93U;
    sums[is_cpu ? (i - begin_word) / turns : (i - begin_word) % items] += mixed ^ mixed >> 29;
  }
  for (const std::byte byte : std::as_bytes(std::span(words)).subspan(8 * end_word, end_byte % 8))
    sums[0] = sums[0] * 257 + std::to_integer<unsigned>(byte);
  std::vector<cl_uint> cells(3);
  const cl::Buffer cells_there = uploaded(cells);
  for (const auto sum : sums) {
    cells[1] += static_cast<cl_uint>(sum);
    cells[2] += static_cast<cl_uint>(sum >> 32);
  }

  set_all_arguments(kernel.handle, words_there, cl_ulong{8 * begin_word}, end_byte, is_cpu ? turns : 1U,
                    is_cpu ? 1U : items, turns, cells_there, cl_uint{1});
  enqueue(kernel, 1, {.size = {items, 1, 1}}, {group, 1, 1});
  require_same(downloaded<cl_uint>(cells_there), cells, "it");
}

void DriverCheck::check_transpose() {
  begin("running stint_transpose", quiet_deadline);
  constexpr cl_ulong rows = 23;
  constexpr cl_ulong cols = 13;
  constexpr cl_ulong base = 2;
  constexpr cl_ulong first = 5;
  constexpr cl_ulong end = rows * cols - 3;
  Kernel kernel = module_->kernel("stint_transpose");
  const auto group = std::min<std::uint64_t>(256, kernel.most_group_items);
  for (const cl_uint bytes : {1U, 2U, 4U, 8U}) {
    for (const cl_uint inward : {0U, 1U}) {
      auto tile = arbitrary_values<cl_uchar>(rows * cols * bytes);
      auto ordered = arbitrary_values<cl_uchar>((rows * cols - base) * bytes);
      const cl::Buffer tile_there = uploaded(tile);
      const cl::Buffer ordered_there = uploaded(ordered);
      for (auto i = first; i < end; ++i) {
        cl_uchar* in_tile = &tile[(i % cols * rows + i / cols) * bytes];
        cl_uchar* in_order = &ordered[(i - base) * bytes];
        std::memcpy(inward != 0 ? in_tile : in_order, inward != 0 ? in_order : in_tile, bytes);
      }
      set_all_arguments(kernel.handle, tile_there, ordered_there, rows, cols, base, first, end, bytes,
                        inward);
      enqueue(kernel, 1, {.size = {round_up(end - first, group), 1, 1}}, {group, 1, 1});
      const auto what = fmt::format("moving elements of {}", size_text(bytes));
      require_same(downloaded<cl_uchar>(tile_there), tile, what);
      require_same(downloaded<cl_uchar>(ordered_there), ordered, what);
    }
  }
}

void DriverCheck::check_launches() {
  Launcher launcher(*module_, "stint_tell");
  // The smallest devices have work-groups of one item.
  const bool has_groups =
      launcher.main()->most_group_items >= 12 && std::ranges::min(device_.info.most_local) >= 3;
  const auto range = [&](unsigned dimensions, const Extents& global, const Extents& local) {
    return Range{dimensions, global, has_groups ? local : Extents{1, 1, 1}, true};
  };
  const Range plane = range(2, {10, 21, 1}, {2, 3, 1});
  const Range block = range(3, {6, 12, 10}, {2, 3, 2});
  // The first offset is past 2^31, from where some drivers' own ids are wrong.
  check_cut(launcher, range(1, {66, 1, 1}, {3, 1, 1}), {3'000'000'000, 0, 0}, false);
  check_cut(launcher, plane, {5, 70, 0}, false);
  check_cut(launcher, block, {1, 20, 300}, false);
  check_cut(launcher, {.dimensions = 2, .global = {8, 9, 1}, .local = {4, 3, 1}}, {}, false);
  check_cut(launcher, block, {1, 20, 300}, true);
  check_whole(plane, {5, 70, 0});
}

// If the range has no local size, its `local` is the one that the items are to be told.
void DriverCheck::check_cut(Launcher& launcher, const Range& range, const Extents& offset,
                            bool compiles_layout) {
  const auto step = fmt::format("cutting a launch in {}{}{}", count_text(range.dimensions, "dimension"),
                                range.has_local ? "" : " without a local size",
                                compiles_layout ? " with a compiled layout" : "");
  begin(step, quiet_deadline);
  const cl::Buffer told = uploaded(std::vector<cl_ulong>(range.items() * told_facts));
  Launcher::Request request{
      .part = {.range = range}, .offset = offset, .compiles_layout = compiles_layout, .before_build = [&] {
        begin(step, build_deadline);
      }};
  if (!range.has_local) request.shown_group = std::exchange(request.part.range.local, Extents{1, 1, 1});
  const auto group_items = request.part.range.group_items();
  // These parts have single work-groups, ends of rows, whole rows and whole planes among their boxes.
  const auto groups = range.items() / group_items;
  for (const auto end : {std::uint64_t{1}, groups / 2 + 1, groups}) {
    request.part.at.item = std::exchange(request.part.end, end * group_items);
    for (const auto& piece : launcher.pieces(request, device_.info)) {
      set_all_arguments(piece.kernel->handle, told, static_cast<cl_uint>(range.items()));
      enqueue(*piece.kernel, piece.dimensions, piece.box, piece.local);
    }
  }
  require_right_ids(downloaded<cl_ulong>(told), range, offset);
}

// A program's whole launches also run on a build that has the prelude.
void DriverCheck::check_whole(const Range& range, const Extents& offset) {
  begin("running a whole launch with the prelude", build_deadline);
  const cl::Buffer told = uploaded(std::vector<cl_ulong>(range.items() * told_facts));
  Kernel kernel(module_->with_prelude("", [] {}), "stint_tell");
  set_all_arguments(kernel.handle, told, static_cast<cl_uint>(range.items()));
  enqueue(kernel, range.dimensions, {offset, range.global}, range.local);
  require_right_ids(downloaded<cl_ulong>(told), range, offset);
}

}  // namespace stint
