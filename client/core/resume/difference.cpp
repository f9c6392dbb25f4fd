#include "client/core/resume/difference.hpp"

namespace stint::client {
namespace {

std::string_view request_text(std::uint16_t type) {
  switch (type) {
    case journal::BuildProgram::type: return "a build";
    case journal::ExportProgram::type: return "a program's binary";
    case journal::ListImageFormats::type: return "the image formats";
    case journal::CreateBuffer::type: return "a buffer";
    case journal::CreateSubBuffer::type: return "a sub-buffer";
    case journal::AskAboutQueue::type: return "a queue";
    case journal::AskAboutKernel::type:
    case journal::AskForLocalSize::type:
    case journal::AskForArgumentInfo::type: return "information about a kernel";
    case journal::CreateImageView::type:
    case journal::CreateImage::type: return "an image";
    case journal::CreateSampler::type: return "a sampler";
    case journal::Write::type: return "an upload";
    case journal::Read::type: return "a read";
    case journal::Copy::type: return "a copy";
    case journal::Fill::type: return "a fill";
    case journal::Launch::type: return "a launch";
    default: return "something else";
  }
}

}  // namespace

void DifferenceWording::note_answer(journal::Bytes command, const journal::HistoryEntry& entry) {
  if (entry.sum.type != journal::BuildProgram::type || entry.kind != journal::HistoryEntry::Kind::done)
    return;
  auto& names = kernels_[journal::decode<journal::BuildProgram>(journal::view_text(command)).program];
  for (auto& kernel : journal::from_answer(entry.answer()).kernels) names.push_back(std::move(kernel.name));
}

std::string DifferenceWording::kernel_in(journal::Bytes launch) const {
  const auto command = journal::decode<journal::Launch>(journal::view_text(launch));
  const auto names = kernels_.find(command.program);
  if (names == kernels_.end() || command.kernel >= names->second.size()) return "a kernel";
  return fmt::format("kernel '{}'", names->second[command.kernel]);
}

std::string DifferenceWording::describe(const journal::CommandSum& now, journal::Bytes body,
                                        const std::optional<journal::CommandSum>& before) const {
  constexpr std::string_view other_path =
      "The likely cause is changed input, a choice made by the clock, or threads that share one context.";
  constexpr std::string_view other_values =
      "The likely cause is a new random seed, the clock, or changed input.";
  const bool is_launch = now.type == journal::Launch::type;
  if (now.type == journal::ExportProgram::type && (!before || before->type != now.type)) {
    return "it asks for a program's binary, which it had not done.\nThe likely cause is a cache of binaries "
           "that has been emptied.";
  }
  if (before == now) {
    return fmt::format(
        "it asks for {}, which had not finished when its process ended.\nThe history has no answer to that.",
        request_text(now.type));
  }
  if (!before || before->type != now.type) {
    return fmt::format("it asks for {}{}, where it had {}{}.\n{}", request_text(now.type),
                       is_launch ? " of " + kernel_in(body) : "",
                       before ? "asked for " : "finished with the context",
                       before ? request_text(before->type) : "", other_path);
  }
  if (now.type == journal::BuildProgram::type) {
    return "it builds other source, or with other options.\nThe likely cause is an edited kernel or header, "
           "a seed or a time in its text, or a cache of binaries that has changed.";
  }
  if (now.shape != before->shape && is_launch) {
    return fmt::format(
        "it launches {}, where it had another kernel, range or work-group size.\nThe likely cause is tuning "
        "by time, or changed input.",
        kernel_in(body));
  }
  if (now.shape != before->shape)
    return fmt::format("it asks for {} of another size or place.\n{}", request_text(now.type), other_path);
  if (is_launch && before->is_like(now)) {
    return fmt::format(
        "it gives {} a struct or a vector with other bytes.\nThe likely cause is a new random seed, changed "
        "input, or padding that is not initialised.",
        kernel_in(body));
  }
  if (is_launch) return fmt::format("it gives {} other arguments.\n{}", kernel_in(body), other_values);
  if (now.type != journal::Write::type)
    return fmt::format("it asks for {} with other values.\n{}", request_text(now.type), other_values);
  return fmt::format(
      "it uploads other bytes to buffer {}.\nThe likely cause is changed input, a restart file of its own, a "
      "new random seed, or padding that is not initialised.",
      journal::decode<journal::Write>(journal::view_text(body)).to.memory);
}

}  // namespace stint::client
