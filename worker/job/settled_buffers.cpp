#include "worker/job/settled_buffers.hpp"

#include "shared/platform/machine/disk.hpp"
#include "worker/kernel/signatures.hpp"
#include "worker/memory/payload_files.hpp"

namespace stint {

SettledBuffers::SettledBuffers(const JobOrder& job, const Module& module) : plan_(job.plan) {
  for (std::size_t i = 0; i < plan_.buffers.size(); ++i) {
    const Buffer& buffer = plan_.buffers[i];
    if (buffer.writable && !buffer.tiled && !buffer.reset && !buffer.image &&
        buffer.bytes() >= PayloadFiles::least_bytes)
      digests_[i];
  }
  for (const auto& pair : plan_.steps.swaps) {
    for (const auto buffer : pair) digests_.erase(buffer);
  }
  if (digests_.empty()) return;
  const auto kernels = read_signatures(module.main());
  for (std::size_t number = 1; number <= plan_.stages.size(); ++number) {
    const Stage& stage = plan_.stages[number - 1];
    const auto kernel = std::ranges::find(kernels, stage.kernel, &KernelDescription::name);
    if (stage.never_runs() || kernel == kernels.end()) continue;
    for (std::size_t i = 0; i < std::min(stage.arguments.size(), kernel->parameters.size()); ++i) {
      const Argument& argument = stage.arguments[i];
      if (argument.kind != Argument::Kind::buffer || is_read_only(kernel->parameters[i])) continue;
      if (stage.when.is_constant()) digests_.erase(argument.buffer);
      if (digests_.contains(argument.buffer)) last_set_up_stage_ = number;
    }
  }
  // A job's slots have their room reserved, and its payload files must not be what fills the disk.
  constexpr std::uint64_t margin = 4;
  std::uint64_t bytes = 0;
  for (const auto& each : digests_) bytes += plan_.buffers[each.first].bytes();
  if (free_disk_bytes(to_path(job.folder)) / margin < bytes) digests_.clear();
}

void SettledBuffers::restore(const Snapshot& snapshot, const Buffers& buffers, IntegrityCheck& integrity) {
  if (is_setting_up(job_cursor(snapshot.cursor))) return;
  std::erase_if(digests_, [&](const auto& each) {
    const Payload* payload = snapshot.layout.find(plan_.buffers[each.first].name);
    return payload == nullptr || payload->file == 0;
  });
  for (auto& [buffer, digest] : digests_)
    digest = integrity.digest_of(buffers[buffer], plan_.buffers[buffer].bytes());
}

std::uint64_t SettledBuffers::saved_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [buffer, digest] : digests_) bytes += digest ? plan_.buffers[buffer].bytes() : 0;
  return bytes;
}

std::string SettledBuffers::version_of(std::size_t buffer, const cl::Buffer& memory, const JobCursor& at,
                                       IntegrityCheck& integrity) {
  const auto found = digests_.find(buffer);
  if (found == digests_.end() || is_setting_up(at)) return {};
  const auto digest = integrity.digest_of(memory, plan_.buffers[buffer].bytes());
  if (std::exchange(found->second, digest).value_or(digest) == digest)
    return fmt::format("{} {}", plan_.buffers[buffer].name, digest);
  digests_.erase(found);
  return {};
}

}  // namespace stint
