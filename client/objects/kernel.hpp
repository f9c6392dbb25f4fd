#pragma once

#include "client/objects/program.hpp"

namespace stint::client {

// A kernel exists only in the client: each launch carries the program, the kernel's index and all arguments.
// As the specification allows, its arguments are not guarded against other threads.
class Kernel final : public ObjectOf<cl_kernel, CL_INVALID_KERNEL> {
 public:
  struct OnDevice {
    std::shared_ptr<BuiltProgram> built;  // null where the program has no executable
    std::uint32_t index = 0;
    journal::AskForArgumentInfo making;  // how the program made it

    [[nodiscard]] const journal::KernelDescription& description() const {
      return built->result.kernels[index];
    }
  };

  // The program must be locked.
  Kernel(std::shared_ptr<Program> its_program, std::string_view name);
  ~Kernel() override { --program->kernel_count; }

  [[nodiscard]] const journal::KernelDescription& description() const { return first_->description(); }
  // This is the first device that has an executable.
  [[nodiscard]] const OnDevice& first() const { return *first_; }
  // Fails where the program has no executable for this device of the context.
  [[nodiscard]] const OnDevice& on(std::uint32_t device) const;
  void set_argument(cl_uint index, std::size_t size, const void* value);

  const std::shared_ptr<Program> program;
  std::vector<journal::Argument> arguments;
  // What the arguments name. Setting an argument must not keep its object alive.
  std::vector<std::weak_ptr<Object>> argument_objects;

 private:
  std::vector<OnDevice> on_devices_;
  const OnDevice* first_ = nullptr;
};

}  // namespace stint::client
