#include "worker/engine/rewritten_kernels.hpp"

#include "shared/platform/host_process.hpp"
#include "shared/store/sealed_file.hpp"
#include "worker/kernel/clang.hpp"
#include "worker/kernel/suspend/rewriter.hpp"
#include "worker/opencl/device.hpp"

namespace stint {
namespace {

// Kernels share a fixed number of files, so the cache needs no cleaning.
Path cache_file(std::uint64_t key) {
  return user_state_folder() / "kernels" / fmt::format("{:02x}.stint", key % 256);
}

// An upgrade may have deleted this program's file. No other worker then uses what this one caches.
std::string own_stamp() {
  return is_file(host_program()) ? file_stamp(host_program()) : fmt::format("{}", wall_time());
}

}  // namespace

RewrittenKernels::RewrittenKernels() = default;
RewrittenKernels::~RewrittenKernels() = default;

void RewrittenKernels::restore(std::string stored) {
  kernels_ = decode<std::vector<RewrittenKernel>>(stored, "A checkpoint's list of rewritten kernels");
  stored_ = std::move(stored);
}

const RewrittenKernel* RewrittenKernels::find(std::uint64_t key) const {
  const auto found = std::ranges::find(kernels_, key, &RewrittenKernel::key);
  return found == kernels_.end() ? nullptr : &*found;
}

void RewrittenKernels::forget(std::uint64_t key) {
  std::erase_if(kernels_, [&](const RewrittenKernel& kernel) { return kernel.key == key; });
  stored_ = kernels_.empty() ? "" : encode(kernels_);
}

RewrittenKernel RewrittenKernels::with_clang(const Module& module, const std::string& name) {
  if (std::exchange(read_identity_, module.identity()) != module.identity()) {
    read_.reset();
    try {
      const auto sources = module.sources();
      if (!sources) throw suspend::Refusal("a file that it includes has changed since its build");
      read_ = std::make_unique<ReadModule>(read_with_clang(*sources));
    } catch (const suspend::Refusal& refusal) {
      refusal_ = refusal.what();
    }
  }
  if (!read_) throw suspend::Refusal(refusal_);
  const bool fuses =
      compiles_to_ptx(module.main().device) && read_->options.find("-cl-opt-disable") == std::string::npos;
  const auto [text, has_group_functions, has_sub_groups, has_loose_groups, doubtful_product] =
      suspend::rewrite(*read_->source, name, fuses);
  return {.text = text.empty() ? "" : own_source("suspension.cl") + text,
          .options = read_->options,
          .has_group_functions = has_group_functions,
          .has_sub_groups = has_sub_groups,
          .has_loose_groups = has_loose_groups,
          .doubtful_product = doubtful_product};
}

const RewrittenKernel* RewrittenKernels::rewrite(const Module& module, const std::string& name) {
  const auto key = module.key_of(name);
  if (const auto* known = find(key)) return known;
  const cl::Device& device = module.main().device;
  const auto made_by = fmt::format("{} {} {}", device.getInfo<CL_DEVICE_VERSION>(),
                                   device.getInfo<CL_DRIVER_VERSION>(), own_stamp());
  auto kernel = try_read_sealed<RewrittenKernel>(cache_file(key));
  if (!kernel || kernel->key != key || kernel->made_by != made_by) {
    kernel = with_clang(module, name);
    kernel->key = key;
    kernel->made_by = made_by;
    try {
      make_folder(cache_file(key).parent_path());
      write_sealed(cache_file(key), *kernel, Durability::unflushed);
    } catch (const Error&) {
      // The cache only saves time.
    }
  }
  if (kernel->text.empty()) return nullptr;
  kernels_.push_back(std::move(*kernel));
  stored_ = encode(kernels_);
  return &kernels_.back();
}

}  // namespace stint
