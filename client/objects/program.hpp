#pragma once

#include <optional>
#include <unordered_set>

#include "client/objects/context.hpp"
#include "shared/base/mutex.hpp"
#include "shared/journal/programs.hpp"

namespace stint::client {

// A program as the worker has it, for one device. Building again makes another.
class BuiltProgram {
 public:
  BuiltProgram(std::shared_ptr<Context> its_context, ObjectId its_id, journal::BuildResult its_result)
      : context(std::move(its_context)), id(its_id), result(std::move(its_result)) {}
  BuiltProgram(const BuiltProgram&) = delete;
  BuiltProgram& operator=(const BuiltProgram&) = delete;
  ~BuiltProgram() { context->connection.release(id); }

  const std::shared_ptr<Context> context;
  const ObjectId id;
  const journal::BuildResult result;
  // The kinds of launch that the driver has accepted.
  std::unordered_set<std::string> accepted_launches STINT_GUARDED_BY(context->connection.turn);
};

class Program final : public ObjectOf<cl_program, CL_INVALID_PROGRAM> {
 public:
  struct OnDevice {
    std::uint32_t device = 0;  // counted within the context
    cl_build_status status = CL_BUILD_NONE;
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    std::string options;
    bool has_options = false;  // PoCL tells a null pointer from an empty text.
    std::string log;
    std::optional<journal::Recipe> given;  // as a binary
    std::string binary;                    // for the program, once it has asked
    std::shared_ptr<BuiltProgram> built;

    [[nodiscard]] bool is_executable() const {
      return status == CL_BUILD_SUCCESS && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    }
  };

  Program(std::shared_ptr<Context> its_context, std::optional<std::string> its_source,
          std::vector<std::uint32_t> its_devices);

  // Returns the device's place in `devices` and `on_devices`, and fails if it has none.
  [[nodiscard]] std::uint32_t index_of(cl_device_id device) const;
  // Fails where no device has an executable.
  [[nodiscard]] const std::vector<journal::KernelDescription>& kernels() const STINT_REQUIRES(mutex);
  // Has the worker follow a recipe, notes the outcome, and returns the driver's status.
  cl_int make(OnDevice& target, const journal::Recipe& recipe, const std::vector<ObjectId>& inputs = {})
      STINT_REQUIRES(mutex);

  const std::shared_ptr<Context> context;
  const std::optional<std::string> source;
  const std::vector<std::uint32_t> devices;  // counted within the context
  std::atomic<int> kernel_count = 0;

  Mutex mutex;  // taken before the connection's turn
  std::vector<OnDevice> on_devices STINT_GUARDED_BY(mutex);
};

}  // namespace stint::client
