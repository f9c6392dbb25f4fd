#pragma once

#include <memory>

#include "shared/format/checkpoint.hpp"
#include "worker/kernel/module.hpp"

namespace stint {

struct ReadModule;

// Has the rewritten kernels of one attempt. Each comes from the checkpoint that the attempt began with, from
// the user's cache, or else from Clang and the rewriter.
class RewrittenKernels {
 public:
  RewrittenKernels();
  ~RewrittenKernels();
  RewrittenKernels(const RewrittenKernels&) = delete;
  RewrittenKernels& operator=(const RewrittenKernels&) = delete;

  // Every checkpoint holds these bytes, so that a run resumes without Clang. They are empty with no kernel.
  [[nodiscard]] const std::string& stored() const { return stored_; }
  void restore(std::string stored);
  [[nodiscard]] const std::vector<RewrittenKernel>& all() const { return kernels_; }
  [[nodiscard]] const RewrittenKernel* find(std::uint64_t key) const;

  // Returns null if the kernel has no loop that could be long. Throws a suspend::Refusal.
  const RewrittenKernel* rewrite(const Module& module, const std::string& name);
  void forget(std::uint64_t key);

 private:
  RewrittenKernel with_clang(const Module& module, const std::string& name);

  std::vector<RewrittenKernel> kernels_;
  std::string stored_;
  // A module often has several long kernels, so the last one that Clang has read is kept.
  std::uint64_t read_identity_ = 0;
  std::unique_ptr<ReadModule> read_;
  std::string refusal_;
};

}  // namespace stint
