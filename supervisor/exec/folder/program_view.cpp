#include "supervisor/exec/folder/program_view.hpp"

#include <charconv>

#include "shared/base/nearest.hpp"
#include "supervisor/exec/folder/program_folder.hpp"

namespace stint {
namespace {

struct ProgramBuffer {
  const Stored* stored;
  const Payload* payload;
  BufferNumber number;
  std::string name;
};

// A payload's name is the buffer's number, a space, and the argument that last took it, if one has. Number 0
// is the worker's own state.
std::vector<ProgramBuffer> buffers_in(const std::map<std::uint32_t, Stored>& contexts) {
  std::vector<ProgramBuffer> buffers;
  for (const auto& [context, stored] : contexts) {
    for (const auto& payload : stored.snapshot().layout.payloads) {
      const std::string& text = payload.name;
      BufferNumber number{context};
      std::from_chars(text.data(), text.data() + text.size(), number.in_context);
      if (number.in_context == 0) continue;
      number.text = contexts.size() == 1 ? std::to_string(number.in_context)
                                         : fmt::format("{}:{}", context, number.in_context);
      const auto argument = text.substr(text.find(' ') + 1);
      buffers.push_back({&stored, &payload, number, argument.empty() ? number.text : argument});
    }
  }
  return buffers;
}

ProgramBuffer buffer_called(const Path& path, const std::vector<ProgramBuffer>& buffers,
                            const std::string& name) {
  std::vector<std::string> known;
  std::vector<std::string> fitting;
  const ProgramBuffer* found = nullptr;
  for (const auto& buffer : buffers) {
    known.push_back(buffer.name);
    const BufferNumber& number = buffer.number;
    if (name != buffer.name && name != std::to_string(number.in_context) &&
        name != fmt::format("{}:{}", number.context, number.in_context))
      continue;
    fitting.push_back(number.text);
    found = &buffer;
  }
  if (found == nullptr) refuse("{} holds no buffer '{}'. {}", to_text(path), name, suggestion(name, known));
  if (fitting.size() > 1)
    refuse("{} holds several buffers called '{}'.\nName one by its number: {}.", to_text(path), name,
           fmt::join(fitting, ", "));
  return *found;
}

View view_of_contexts(const Path& path, const std::map<std::uint32_t, Stored>& contexts,
                      const std::optional<std::string>& only) {
  View view{.file = path, .checkpoint = Checkpoint(), .is_of_program = true};
  if (contexts.empty()) return view;
  auto buffers = buffers_in(contexts);
  const Stored* shown = &std::ranges::max_element(contexts, {}, [](const auto& context) {
                           return context.second.checkpoint.time;
                         })->second;
  if (only) {
    buffers = {buffer_called(path, buffers, *only)};
    shown = buffers.front().stored;
  }
  view.file = shown->slot;
  view.checkpoint = shown->checkpoint;
  view.position = context_position(shown->snapshot().cursor);
  for (const auto& buffer : buffers) {
    Contents& contents = view.buffers.emplace_back(payload_contents(*buffer.stored, *buffer.payload));
    contents.name = buffer.name;
    contents.number = buffer.number;
  }
  return view;
}

}  // namespace

View program_view(const RunLayout& run, const std::optional<std::string>& only, bool past_damage) {
  std::vector<Fault> faults;
  const auto contexts = newest_of_contexts(run, past_damage, faults);
  View view = view_of_contexts(run.root, contexts, only);
  if (!past_damage) return view;
  for (const auto& fault : faults)
    view.warnings.push_back(fault.problem + " This is the newest checkpoint that is sound.");
  return view;
}

View context_slot_view(const Stored& stored, const std::optional<std::string>& only) {
  return view_of_contexts(stored.slot, {{*context_of(stored.checkpoint), stored}}, only);
}

}  // namespace stint
