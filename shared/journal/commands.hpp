#pragma once

#include <variant>

#include "shared/journal/binary.hpp"

// What a program asks of its worker. Commands hold no address and no time, so a program that does the same
// again writes the same bytes. Each `type` and each order of fields is part of the stored format. OpenCL's
// own constants keep their values.
namespace stint::journal {

// Commands count from 1 in each context.
using CommandNumber = std::uint64_t;
// The client numbers a context's programs, memory objects and samplers from 1, and never uses a number twice.
using ObjectId = std::uint64_t;
using Triple = std::array<std::uint64_t, 3>;

// The most data in one command or reply. Larger transfers are several commands, so a checkpoint can fall
// inside one, and the client's copying overlaps the driver's.
constexpr std::uint64_t piece_bytes = std::uint64_t{1} << 20;

// A corner in a buffer, where x counts bytes, or in an image, where x counts pixels and the pitches are 0.
struct Place {
  ObjectId memory = 0;
  Triple origin{};
  std::uint64_t row_pitch = 0;
  std::uint64_t slice_pitch = 0;
  static auto fields(auto& s) { return std::tie(s.memory, s.origin, s.row_pitch, s.slice_pitch); }
};

// Holds a part of the bytes that the next BuildProgram takes.
struct Stage {
  static constexpr std::uint16_t type = 1;
  Bytes bytes;
  bool continues = false;  // It is not the first part.
  static auto fields(auto& s) { return std::tie(s.bytes, s.continues); }
};
constexpr std::uint64_t most_staged_bytes = std::uint64_t{1} << 30;

// Follows the staged Recipe, for one device. The answer is a BuildResult. The object exists if its status is
// 0.
struct BuildProgram {
  static constexpr std::uint16_t type = 2;
  ObjectId program = 0;
  std::uint32_t device = 0;      // counted within the context
  std::vector<ObjectId> inputs;  // to link
  static auto fields(auto& s) { return std::tie(s.program, s.device, s.inputs); }
};

// The answer is the program's container.
struct ExportProgram {
  static constexpr std::uint16_t type = 3;
  ObjectId program = 0;
  static auto fields(auto& s) { return std::tie(s.program); }
};

// The answer is an array of cl_image_format.
struct ListImageFormats {
  static constexpr std::uint16_t type = 4;
  std::uint64_t flags = 0;
  std::uint32_t image_type = 0;
  static auto fields(auto& s) { return std::tie(s.flags, s.image_type); }
};

struct CreateBuffer {
  static constexpr std::uint16_t type = 5;
  ObjectId memory = 0;
  std::uint64_t flags = 0;  // only those for a kernel's access
  std::uint64_t bytes = 0;
  bool upload_follows = false;  // of all of it, which makes zeroing needless
  static auto fields(auto& s) {
    return std::tuple(keyed("memory", s.memory), keyed("flags", s.flags), keyed("bytes", s.bytes),
                      keyed("upload_follows", s.upload_follows));
  }
};

struct CreateSubBuffer {
  static constexpr std::uint16_t type = 6;
  ObjectId memory = 0;
  ObjectId parent = 0;
  std::uint64_t flags = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  static auto fields(auto& s) {
    return std::tuple(keyed("memory", s.memory), keyed("parent", s.parent), keyed("flags", s.flags),
                      keyed("offset", s.offset), keyed("bytes", s.bytes));
  }
};

struct CreateImage {
  static constexpr std::uint16_t type = 7;
  ObjectId memory = 0;
  ObjectId buffer = 0;  // that holds the pixels, or 0
  std::uint64_t flags = 0;
  std::uint32_t image_type = 0;
  std::uint32_t channel_order = 0;
  std::uint32_t channel_type = 0;
  Triple size{1, 1, 1};  // as the region of the whole image
  static auto fields(auto& s) {
    return std::tuple(keyed("memory", s.memory), keyed("buffer", s.buffer), keyed("flags", s.flags),
                      keyed("image_type", s.image_type), keyed("channel_order", s.channel_order),
                      keyed("channel_type", s.channel_type), keyed("size", s.size));
  }
};

struct CreateSampler {
  static constexpr std::uint16_t type = 8;
  ObjectId sampler = 0;
  bool normalized = true;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
  static auto fields(auto& s) {
    return std::tuple(keyed("sampler", s.sampler), keyed("normalized", s.normalized),
                      keyed("addressing", s.addressing), keyed("filter", s.filter));
  }
};

struct Release {
  static constexpr std::uint16_t type = 9;
  ObjectId object = 0;
  static auto fields(auto& s) { return std::tie(s.object); }
};

// The data has no gaps between its rows.
struct Write {
  static constexpr std::uint16_t type = 10;
  Place to;
  Triple size{};
  Bytes data;
  static auto fields(auto& s) { return std::tie(s.to, s.size, s.data); }
};

struct Read {
  static constexpr std::uint16_t type = 11;
  Place from;
  Triple size{};
  static auto fields(auto& s) { return std::tie(s.from, s.size); }
};

// Where either side is an image, the size counts pixels.
struct Copy {
  static constexpr std::uint16_t type = 12;
  Place from;
  Place to;
  Triple size{};
  static auto fields(auto& s) { return std::tie(s.from, s.to, s.size); }
};

// An image's pattern is a colour of 16 bytes.
struct Fill {
  static constexpr std::uint16_t type = 13;
  Place to;
  Triple size{};
  std::string pattern;
  static auto fields(auto& s) { return std::tie(s.to, s.size, s.pattern); }
};

struct Argument {
  enum class Kind : std::uint8_t { unset = 0, value = 1, memory = 2, sampler = 3, local = 4 };
  Kind kind = Kind::unset;
  std::uint64_t number = 0;  // an object, 0 for a null buffer, or the bytes of local memory
  std::string value;
  static auto fields(auto& s) { return std::tie(s.kind, s.number, s.value); }
};

struct Launch {
  static constexpr std::uint16_t type = 14;
  ObjectId program = 0;
  std::uint32_t kernel = 0;  // an index into the BuildResult's kernels
  std::uint8_t dimensions = 1;
  Triple offset{};
  Triple global{1, 1, 1};
  Triple local{};  // all 0 where the driver is to choose
  std::vector<Argument> arguments;
  static auto fields(auto& s) {
    return std::tie(s.program, s.kernel, s.dimensions, s.offset, s.global, s.local, s.arguments);
  }
};

// Does nothing, and so gives a time to an event that has no work of its own.
struct Marker {
  static constexpr std::uint16_t type = 15;
  static auto fields(auto& /*s*/) { return std::tie(); }
};

// A 2-D image whose pixels are those of a buffer, or of another image.
struct CreateImageView : CreateImage {
  static constexpr std::uint16_t type = 16;
  std::uint64_t row_pitch = 0;  // in a buffer, or 0 where the rows have no gaps
  static auto fields(auto& s) {
    return std::tuple_cat(CreateImage::fields(s), std::tuple(keyed("row_pitch", s.row_pitch)));
  }
};

// The next four commands are questions that only the driver can answer. They change nothing. This is the
// answer to each of them, and histories hold it.
struct DriverAnswer {
  std::int32_t status = 0;
  std::uint64_t size = 0;  // that the driver reports
  std::string bytes;
  static auto fields(auto& s) { return std::tie(s.status, s.size, s.bytes); }
};

// Asks whether the driver makes a queue with these flags. The bytes are the flags that the queue then has.
struct AskAboutQueue {
  static constexpr std::uint16_t type = 17;
  std::uint32_t device = 0;  // counted within the context
  std::uint64_t flags = 0;
  static auto fields(auto& s) { return std::tie(s.device, s.flags); }
};

// Passes on a call of clGetKernelInfo, clGetKernelWorkGroupInfo or clGetKernelSubGroupInfo.
struct AskAboutKernel {
  enum class Function : std::uint8_t { info = 1, work_group_info = 2, sub_group_info = 3 };
  static constexpr std::uint16_t type = 18;
  ObjectId program = 0;
  std::uint32_t kernel = 0;
  Function function = Function::info;
  std::uint32_t query = 0;
  std::string input;
  std::uint32_t room = 0;  // One answer has as many dimensions as there is room for.
  bool wants_bytes = false;
  static auto fields(auto& s) {
    return std::tie(s.program, s.kernel, s.function, s.query, s.input, s.room, s.wants_bytes);
  }
};
constexpr std::uint32_t most_answer_bytes = 16 * piece_bytes;

// Asks for the local size that the driver suggests for this launch.
struct AskForLocalSize {
  static constexpr std::uint16_t type = 19;
  Launch launch;
  static auto fields(auto& s) { return std::tie(s.launch); }
};

// Stint builds with -cl-kernel-arg-info. This asks whether the driver would also describe the parameters of a
// program that was made in this way. The status is that of clGetKernelArgInfo.
struct AskForArgumentInfo {
  enum class Origin : std::uint8_t { source = 1, binary = 2, link = 3 };
  enum class Options : std::uint8_t { null = 1, others = 2, with_argument_info = 3 };
  static constexpr std::uint16_t type = 20;
  std::uint32_t device = 0;  // counted within the context
  Origin origin = Origin::source;
  Options options = Options::null;  // of the last step
  static auto fields(auto& s) { return std::tie(s.device, s.origin, s.options); }
};

// This question's bytes are a Sharing.
struct AskSharing {
  static constexpr std::uint16_t type = 21;
  static auto fields(auto& /*s*/) { return std::tie(); }
};

// Says which of a program's memory the driver's device works in directly. An array is memory that was given
// with CL_MEM_USE_HOST_PTR.
struct Sharing {
  std::uint32_t array_alignment =
      0;  // An array is shared if its address is a multiple of this, unless it is 0,
  std::uint32_t array_size_multiple = 1;    // and its size a multiple of this.
  bool copies_arrays_at_first_use = false;  // Otherwise, one that is not shared is copied when it is given.
  bool allocated_maps = false;              // Those of buffers with CL_MEM_ALLOC_HOST_PTR are shared.
  bool other_maps = false;
  bool images = false;  // All of this holds for images too.
  static auto fields(auto& s) {
    return std::tie(s.array_alignment, s.array_size_multiple, s.copies_arrays_at_first_use, s.allocated_maps,
                    s.other_maps, s.images);
  }
};

constexpr bool is_question(std::uint16_t type) {
  return type >= AskAboutQueue::type && type <= AskSharing::type;
}

using Command =
    std::variant<Marker, Stage, BuildProgram, ExportProgram, ListImageFormats, CreateBuffer, CreateSubBuffer,
                 CreateImage, CreateSampler, Release, Write, Read, Copy, Fill, Launch, CreateImageView,
                 AskAboutQueue, AskAboutKernel, AskForLocalSize, AskForArgumentInfo, AskSharing>;

// What the program wants to hear about a command, besides that it has finished.
struct Wishes {
  bool timing = false;
  bool verdict = false;   // whether the driver takes it; the program waits for that
  bool previews = false;  // of a read, while the launch before it runs
};

}  // namespace stint::journal
