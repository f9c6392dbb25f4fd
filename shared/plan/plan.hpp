#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/base/element_type.hpp"
#include "shared/base/program_source.hpp"
#include "shared/plan/expression.hpp"

// A plan is a job that has been bound to its kernels' signatures. It holds nothing about a device. The run's
// folder stores it, and a resume reads it from there.
namespace stint {

// An input holds the elements of a user's file, ready to map. They are converted, little-endian and in C
// order.
struct Input {
  std::string path;  // The path is relative to the run's folder, unless the file is `outside`.
  bool outside = false;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::uint64_t checksum = 0;
  std::string stamp;  // An outside file had this stamp when its checksum was taken.
  // A shard's copy may hold only a part of the data. `skipped` counts the bytes ahead of that part, and
  // `whole_checksum` covers all of the data.
  std::uint64_t skipped = 0;
  std::uint64_t whole_checksum = 0;
};

// Says how kernels see a buffer that they take as an image. The buffer's extents are the image's, in C order,
// and may be followed by one for the channels.
struct ImageUse {
  enum class Kind { one_d, one_d_buffer, one_d_array, two_d, two_d_array, three_d };
  Kind kind = Kind::two_d;
  bool normalized = false;  // Kernels see the integers as floats from 0, or -1, to 1.

  bool operator==(const ImageUse&) const = default;
};

struct ImageKindTraits {
  ImageUse::Kind kind;
  std::string_view name;     // This is the type in OpenCL C.
  std::string_view extents;  // These are the extents' names, in C order.
  std::size_t dimensions;
};

// The entries are in the order of the enum.
constexpr std::array<ImageKindTraits, 6> image_kinds{{
    {ImageUse::Kind::one_d, "image1d_t", "width", 1},
    {ImageUse::Kind::one_d_buffer, "image1d_buffer_t", "width", 1},
    {ImageUse::Kind::one_d_array, "image1d_array_t", "layers, width", 2},
    {ImageUse::Kind::two_d, "image2d_t", "height, width", 2},
    {ImageUse::Kind::two_d_array, "image2d_array_t", "layers, height, width", 3},
    {ImageUse::Kind::three_d, "image3d_t", "depth, height, width", 3},
}};

inline const ImageKindTraits& traits(ImageUse::Kind kind) {
  return image_kinds.at(static_cast<std::size_t>(kind));
}

struct Sampler {
  enum class Address { none, clamp_to_edge, clamp, repeat, mirrored_repeat };
  Address address = Address::clamp_to_edge;
  bool linear = false;
  bool normalized = false;  // Coordinates run from 0 to 1.
};

// How an input file is read. Plans store these by number.
enum class FileFormat { table, raw, png, npy, rgba };
enum class Initial { fill, index, values, file, raw_stream, csv_stream };
enum class Merge { none, sum, min, max, bit_and, bit_or, bit_xor };

struct Buffer {
  std::string name;
  ElementType type = ElementType::u8;
  Shape shape;  // In a streamed job, a tiled buffer has 0 rows.
  // This is as in NpyHeader. If it is set, the last extent counts the parts of one complex number or struct.
  std::string item;
  std::optional<ImageUse> image;  // Some kernel takes the buffer as an image.

  Initial initial = Initial::fill;
  std::vector<Expression> values;  // A fill has one value.
  Input input;
  std::vector<std::string> columns;  // These columns were taken from a table.
  std::optional<FileFormat> format;

  bool writable = false;
  bool save = false;
  bool reset = false;
  bool record = false;
  bool tiled = false;
  bool strided = false;  // The kernels find elements through its strides, so a tile may be transposed.
  bool in_constant_memory = false;
  Merge merge = Merge::none;
  // The kernels use this type. The merge rules `min` and `max` follow its signedness.
  std::optional<ElementType> written_as;

  [[nodiscard]] std::uint64_t cols() const { return element_count(std::span(shape).subspan(1)); }
  [[nodiscard]] std::uint64_t row_bytes() const { return cols() * traits(type).bytes; }
  [[nodiscard]] std::uint64_t bytes() const { return shape.front() * row_bytes(); }
  [[nodiscard]] bool streamed() const {
    return initial == Initial::raw_stream || initial == Initial::csv_stream;
  }
  // Returns whether the buffer's result grows row by row in a file of its own, outside the checkpoints.
  [[nodiscard]] bool has_row_file() const { return record || (tiled && save); }
  // Returns whether the initial contents must be uploaded, because they are not one value that the device can
  // fill in.
  [[nodiscard]] bool uploaded() const { return initial != Initial::fill; }
  // Returns whether a reset copies from a second buffer on the device.
  [[nodiscard]] bool keeps_original() const;
};

struct Argument {
  enum class Kind {
    buffer,
    buffer_bytes,  // a struct passed by value
    scalar,        // or a vector
    local,
    null,
    read_image,
    written_image,
    sampler,
  };
  std::string name;
  Kind kind = Kind::null;
  std::size_t buffer = 0;
  ElementType type = ElementType::u8;
  std::vector<Expression> values;  // These are a scalar's components, or the bytes of local memory.
  Sampler sampler;

  [[nodiscard]] bool is_image() const { return kind == Kind::read_image || kind == Kind::written_image; }
};

struct Stage {
  std::string kernel;
  std::string origin;
  std::vector<Expression> global;
  std::vector<Expression> local;  // This is empty if Stint chooses the work-group size.
  std::vector<Argument> arguments;
  Expression when = Expression::constant(std::int64_t{1});
  Expression repeat = Expression::constant(std::int64_t{1});

  bool reads_elements = false;  // This saves looking through the expressions for NAME[i] at every launch.
  // A stage that never runs may not fit its kernel. This then says why `stint set` must not switch it on.
  std::string fault;

  [[nodiscard]] bool never_runs() const;
  [[nodiscard]] std::vector<const Expression*> expressions() const;
  // Returns whether `op` has a say in how many work-items run, once `when` holds.
  [[nodiscard]] bool size_uses(Expression::Op op) const;
  // Returns whether any of the stage's expressions uses `op`.
  [[nodiscard]] bool uses(Expression::Op op, std::optional<std::size_t> number = {}) const;
};

struct Steps {
  std::optional<std::uint64_t> count = 1;  // There is no count for "forever".
  std::optional<Input> table;              // The table has a row for each step, and 8 bytes for each cell.
  std::vector<ElementType> column_types;
  bool batched = false;
  bool bounds_batches = false;  // A batch may have to end for a record, or where other stages run.
  std::uint64_t record_every = 1;
  std::vector<std::array<std::size_t, 2>> swaps;
  std::optional<std::size_t> flag;  // This is the buffer of `until` or `while`.
  bool ends_on_zero = false;        // This is true for `while`.
  // This is the result of user_of_step_count. A plan of the first release has none.
  std::optional<std::string> count_used_by;
  bool raised = false;                        // `resume --steps` has set the count.
  std::optional<std::uint64_t> count_in_job;  // The count was this before `resume --steps` set it.
};

struct Tiles {
  std::optional<std::uint64_t> rows;  // This many rows go to the device. A stream has no count.
  std::optional<std::uint64_t> size;
  std::optional<Input> select;       // This holds the selected row numbers, as ulong.
  std::optional<FileFormat> format;  // The user's file for `select` has this format.
};

// A shard is the part of the job that this run does. It covers [begin, end) along one axis.
struct Shard {
  enum class Axis { rows, steps, items };
  Axis axis = Axis::rows;
  std::uint64_t index = 0;
  std::uint64_t count = 1;  // This is 0 for a local shard, since those are made as the devices need them.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

// Records one of the user's files that a run was made from.
struct Original {
  std::string path;            // absolute
  std::string from_run;        // This path leads to the file from the run's folder.
  std::uint64_t checksum = 0;  // Only the job file and the sources have this.
  std::string input;           // An input has this name in Plan::inputs.
  std::string stamp;           // Only an input has this.

  bool operator==(const Original&) const = default;
};

struct Plan {
  std::string name;  // This is the job file's name.
  // The identity decides whether two jobs are the same. It holds each key of the job file but `merge` with
  // its value, and checksums of the sources and inputs.
  std::map<std::string, std::string> identity;
  // The run's folder has these copies of the job and its sources. The values are checksums.
  std::map<std::string, std::uint64_t> copies;
  std::vector<Original> originals;
  // The copy of the job file and these two are enough to read its expressions again, as `stint set` does.
  std::vector<std::string> sets;  // Each is the NAME=VALUE of a --set.
  std::vector<std::string> table_columns;

  ProgramSource program;
  std::vector<Buffer> buffers;
  std::vector<Stage> stages;
  Steps steps;
  std::optional<Tiles> tiles;
  std::optional<Shard> shard;

  // Sets the fields that sum up the stages' expressions.
  void note_what_stages_use();

  [[nodiscard]] std::string fingerprint() const;
  [[nodiscard]] const Buffer* find_buffer(std::string_view buffer_name) const;
  [[nodiscard]] const Buffer* stream() const;
  [[nodiscard]] std::vector<Strides> c_order_strides() const;
  // Returns every input that the plan maps, by the name that `--input` knows it by.
  [[nodiscard]] std::map<std::string, Input*> inputs();
  [[nodiscard]] std::map<std::string, Input> inputs() const;
  [[nodiscard]] bool sharded_by(Shard::Axis axis) const { return shard && shard->axis == axis; }
  // Under `select` any shard may need any row, because the result also holds the rows that are not selected.
  [[nodiscard]] bool needs_only_own_rows(const Buffer& buffer) const {
    return shard && buffer.tiled && !tiles->select;
  }
  // Returns how many rows a buffer's row file ends with, if that is known in advance.
  [[nodiscard]] std::optional<std::uint64_t> final_rows(const Buffer& buffer) const;
  // Returns how many of a buffer's records gather on the device before they are downloaded together.
  [[nodiscard]] std::uint64_t gathered_records(const Buffer& buffer) const;
};

// Returns the shape of one row of a buffer's row file. Such a row is a record, or a row of a tiled buffer.
Shape row_shape(const Buffer& buffer);
Shape with_rows(std::uint64_t rows, const Shape& row);

}  // namespace stint
