#include "worker/exec/command_runner.hpp"

#include "shared/journal/meeting_place.hpp"
#include "shared/platform/files.hpp"
#include "worker/exec/driver_answers.hpp"
#include "worker/exec/memory/sharing_probe.hpp"
#include "worker/exec/memory_commands.hpp"

namespace stint::exec {
namespace {

// On NVIDIA's driver, a read that does not block costs 50 µs more if its place is not pinned. Up to this
// size, a further copy costs less than that.
constexpr std::uint64_t largest_small_read = 64 * kib;
constexpr std::uint64_t small_reads_bytes = 8 * largest_small_read;

std::uint64_t receipt_for(cl_int status) { return static_cast<std::uint32_t>(status); }

std::string image_formats(const cl::Context& context, const journal::ListImageFormats& command) {
  // A driver for OpenCL 1.2 rejects the newer flags, and has no formats for them.
  const auto formats = list_from<cl_image_format>(clGetSupportedImageFormats, "clGetSupportedImageFormats",
                                                  context(), command.flags, command.image_type);
  return std::string(journal::view_text(std::as_bytes(std::span(formats))));
}

}  // namespace

// One call for each kind of command.
struct CommandRunner::Performer {
  CommandRunner& runner;
  const journal::Record& record;
  const cl::CommandQueue& queue;
  const std::function<void()>& await_copies;
  ObjectTable& objects = runner.objects_;
  cl::Event event{};

  [[nodiscard]] bool is_repeat() const { return runner.replies_.is_repeat(record.number); }
  ObjectTable::Memory& changed(ObjectId id) {
    auto& memory = objects.memory(id);
    memory.storage->changed_at = record.number;
    return memory;
  }

  void create_storage(const auto& command) {
    try {
      objects.create(command, queue);
    } catch (const cl::Error&) {
      if (!record.wishes.verdict) throw;
      await_copies();
      objects.create(command, queue);
    }
    runner.journal_.note_context_bytes(objects.stored_bytes());
  }

  void answer(const auto& ask) {
    if (!is_repeat()) runner.replies_.add_answer(record, journal::encode(ask()));
  }

  void operator()(const journal::Marker& /*command*/) {
    cl::Event marker;
    queue.enqueueMarkerWithWaitList(nullptr, &marker);
    runner.times_.set_marker(std::move(marker));
  }
  void operator()(const journal::Launch& /*command*/) {
    fail(ExitCode::bug, "A launch was performed as another command.");
  }
  void operator()(const journal::Stage& command) {
    // A program that is resumed between two parts sends them all again.
    if (!command.continues) runner.staged_.clear();
    if (runner.staged_.size() > journal::most_staged_bytes) journal::reject("a program is too large");
    runner.staged_ += journal::view_text(command.bytes);
  }
  void operator()(const journal::BuildProgram& command) { runner.build(command); }
  void operator()(const journal::ExportProgram& command) {
    if (!is_repeat())
      runner.replies_.add_answer(record,
                                 journal::to_container(objects.program(command.program).built.exported()));
  }
  void operator()(const journal::ListImageFormats& command) {
    if (!is_repeat()) runner.replies_.add_answer(record, image_formats(objects.context(), command));
  }
  template <typename Question>
    requires(journal::is_question(Question::type))
  void operator()(const Question& question) {
    answer([&] { return answer_to(question, objects); });
  }
  void operator()(const journal::AskForLocalSize& question) {
    KernelLaunch launch(question.launch, record.number, objects, runner.probes_);
    answer([&] { return suggested_local_size(launch, objects); });
  }
  void operator()(const journal::CreateImageView& command) {
    objects.create(command, queue, command.row_pitch);
  }
  void operator()(const journal::CreateBuffer& command) { create_storage(command); }
  void operator()(const journal::CreateImage& command) { create_storage(command); }
  void operator()(const journal::CreateSubBuffer& command) { objects.create(command); }
  void operator()(const journal::CreateSampler& command) { objects.create(command); }
  void operator()(const journal::Release& command) { objects.release(command.object); }
  void operator()(const journal::Write& command) {
    const auto& to = changed(command.to.memory);
    if (piece_size(to, command.size) != command.data.size())
      journal::reject("a write has the wrong amount of data");
    if (command.to.origin == Triple{to.storage->filled_until, 0, 0}) {
      to.storage->filled_until += command.data.size();
      to.storage->filled_at = record.number;
    }
    runner.pinned_blocks_.pin(runner.journal_.bulk_memory(), command.data.data());
    event = enqueue_write(queue, to, command.to, command.size, command.data.data(),
                          record.wishes.timing || runner.uploads_.wants_event(command.data.size()));
    runner.uploads_.count(command.data.size(), event);
  }
  void operator()(const journal::Read& command) {
    const auto& from = objects.memory(command.from.memory);
    const auto bytes = piece_size(from, command.size);
    const auto pinned = runner.pinned_place(bytes);
    const auto place = runner.replies_.add_read(record, bytes, from.storage->name, pinned);
    runner.pinned_blocks_.pin(runner.replies_.writer().bulk_memory(), place.data());
    event = enqueue_read(queue, from, command.from, command.size, (pinned.empty() ? place : pinned).data(),
                         record.wishes.timing || runner.downloads_.wants_event(bytes));
    runner.downloads_.count(bytes, event);
  }
  void operator()(const journal::Copy& command) {
    event = enqueue_copy(queue, objects.memory(command.from.memory), changed(command.to.memory), command,
                         record.wishes.timing);
  }
  void operator()(const journal::Fill& command) {
    event = enqueue_fill(queue, changed(command.to.memory), command, record.wishes.timing);
  }
};

CommandRunner::CommandRunner(const Path& context_folder, DeviceSession& session,
                             const std::vector<cl::Device>& devices, const cl::CommandQueue& queue,
                             const RunnerState& state)
    : folder_(absolute_path(context_folder)),
      journal_(journal::journal_file(folder_), state.next),
      replies_(folder_, state.next, state.printed),
      objects_(session.device.context, devices, session.module.main()),
      pinned_blocks_(session.device),
      uploads_(session.up),
      downloads_(session.down),
      small_reads_(session.device.context, queue, small_reads_bytes),
      staged_(state.staged) {
  for (const auto& device : devices) probes_.emplace_back(session.device.context, device);
  objects_.restore(state.objects, queue);
  journal_.note_context_bytes(objects_.stored_bytes());
  is_mid_launch_ = !state.printed.empty() && peek() == Next::launch;
}

bool CommandRunner::was_refused(const journal::Record& found) {
  return found.wishes.verdict && found.number <= replies_.writer().judged() &&
         *found.receipt != receipt_for(CL_SUCCESS);
}

// The program can take only the replies that have been delivered.
CommandRunner::Next CommandRunner::wait_for_room() {
  if (replies_.writer().unpublished_bytes() > 0) return Next::deliver;
  awaited_bell_ = &replies_.writer().room_bell();
  seen_rings_ = awaited_bell_->rings();
  return replies_.has_room(journal::piece_bytes) ? peek() : Next::nothing;
}

CommandRunner::Next CommandRunner::peek() {
  if (is_mid_launch_) return Next::launch;
  // The bell is noted first, so that wait() also returns for whatever the caller looks at after this.
  awaited_bell_ = &journal_.bell();
  seen_rings_ = awaited_bell_->rings();
  for (;; journal_.advance()) {
    if (refusal_) return Next::finish;
    if (replies_.must_finish_before(journal_.next_number()))
      return replies_.has_room(journal::piece_bytes) ? Next::finish : wait_for_room();
    const auto* found = journal_.peek();
    if (found == nullptr) return Next::nothing;
    if (was_refused(*found)) continue;
    const bool has_reply = found->wishes.timing || std::holds_alternative<journal::Read>(found->command);
    if (has_reply && !replies_.is_repeat(found->number) && !replies_.has_room(journal::piece_bytes))
      return wait_for_room();
    const auto* command = std::get_if<journal::Launch>(&found->command);
    if (command == nullptr) return Next::other;
    if (!launch_) launch_.emplace(*command, found->number, objects_, probes_);
    return Next::launch;
  }
}

void CommandRunner::wait(Seconds timeout) {
  auto& writer = replies_.writer();
  if (awaited_bell_ == &writer.room_bell()) return writer.wait_for_room(seen_rings_, timeout);
  awaited_bell_->wait(seen_rings_, timeout);
}

// Acceptance is no news of work done, so it goes out at once. A refusal looks just like a reset.
template <typename Action>
cl::Event CommandRunner::judge(const Action& action) {
  const auto& current = record();
  if (current.wishes.timing) times_.note_enqueue();
  const bool is_open = current.wishes.verdict && current.number > replies_.writer().judged();
  cl::Event event;
  try {
    event = action();
  } catch (const cl::Error& error) {
    if (!is_open) throw;
    *current.receipt = receipt_for(error.err());
    refusal_ = {current.number, error.err()};
    return event;
  }
  if (is_open) {
    *current.receipt = receipt_for(CL_SUCCESS);
    replies_.writer().publish(journal::Verdict{current.number, CL_SUCCESS});
  }
  if (current.wishes.timing && event() != nullptr) times_.add_work(event);
  return event;
}

void CommandRunner::end_command() {
  const auto& current = record();
  if (current.wishes.timing && !refusal_ && !replies_.is_repeat(current.number)) {
    replies_.add_timing(current.number, std::move(times_));
  }
  times_ = {};
  journal_.advance();
}

void CommandRunner::perform(const cl::CommandQueue& queue, bool is_beside_others,
                            const std::function<void()>& await_copies) {
  times_.is_beside_others = is_beside_others;
  judge([&] {
    Performer performer{*this, record(), queue, await_copies};
    std::visit(performer, record().command);
    return std::move(performer.event);
  });
  end_command();
}

// Returns an empty place for a read that is too large, or finds no room.
std::span<std::byte> CommandRunner::pinned_place(std::uint64_t bytes) {
  if (delivered() == performed()) small_read_bytes_ = 0;
  if (bytes > largest_small_read || small_read_bytes_ + bytes > small_reads_bytes) return {};
  const auto place = small_reads_.bytes().subspan(small_read_bytes_, bytes);
  small_read_bytes_ += round_up(bytes, 256);
  return place;
}

std::optional<IntegrityCheck::Words> CommandRunner::awaited_words() {
  const auto& current = record();
  const auto* read = std::get_if<journal::Read>(&current.command);
  if (read == nullptr || wanted() < current.number || current.wishes.timing || current.wishes.verdict)
    return {};
  const auto& from = objects_.memory(read->from.memory);
  if (from.is_image || read->from.row_pitch != 0 || read->size != Triple{read->size[0], 1, 1}) return {};
  return IntegrityCheck::words_of(from.handle, read->from.origin[0], read->size[0]);
}

void CommandRunner::perform_fetched(std::span<const std::byte> words) {
  const auto& from = objects_.memory(std::get<journal::Read>(record().command).from.memory);
  replies_.add_read(record(), words.size(), from.storage->name, words);
  end_command();
}

void CommandRunner::enqueue(SliceQueue& queue, const LaunchPiece& piece) {
  is_mid_launch_ = true;
  if (refusal_) return;
  times_.is_beside_others = queue.queues.is_beside_others();
  judge([&] {
    launch_->note_uses();
    launch_->set_arguments(*piece.kernel);
    return queue.enqueue(*piece.kernel, piece.dimensions, piece.box, piece.local, record().wishes.timing);
  });
}

void CommandRunner::end_launch() {
  if (launch_->may_print()) replies_.add_printing_launch(record().number);
  launch_.reset();
  is_mid_launch_ = false;
  end_command();
}

Path CommandRunner::recipe_file(CommandNumber command) const {
  return folder_ / fmt::format("program-{}", command);
}

// The files that a program includes may have changed or gone by the time that its build is repeated. So a
// recipe with a binary is kept on disk until a checkpoint holds it.
void CommandRunner::build(const journal::BuildProgram& command) {
  const auto& current = record();
  const auto staged = std::exchange(staged_, {});
  const bool is_repeat = replies_.is_repeat(current.number);
  if (is_repeat && *current.receipt != receipt_for(CL_SUCCESS)) return;

  const auto kept = is_repeat ? journal::read_private_file(recipe_file(current.number)) : std::nullopt;
  auto recipe = kept ? journal::from_container(*kept) : journal::decode<journal::Recipe>(staged);
  if (!recipe) journal::reject("a program that was kept beside it has changed");
  std::vector<const BuiltRecipe*> inputs;
  for (std::size_t i = 0; !kept && i < command.inputs.size(); ++i)
    inputs.push_back(&objects_.program(command.inputs[i]).built);
  const bool came_with_binary = !recipe->binary.empty();
  BuiltRecipe built = objects_.build(command.device, std::move(*recipe), inputs);
  const auto result = built.result();

  const bool keeps = built.is_built() && !came_with_binary && !built.recipe().binary.empty();
  if (keeps) journal::write_private_file(recipe_file(current.number), journal::to_container(built.recipe()));
  if (keeps || kept) recipe_files_.push_back(current.number);
  if (is_repeat) {
    check_call(result.status, "clBuildProgram");
  } else {
    *current.receipt = receipt_for(result.status);
    replies_.add_answer(current, journal::to_answer(result));
  }
  if (built.is_built()) objects_.add(command.program, {command.device, std::move(built)});
}

std::optional<Difference> CommandRunner::deliver(CommandNumber last) {
  uploads_.collect();
  downloads_.collect();
  const bool is_idle = last == performed() && !is_mid_launch_;
  if (is_idle && refusal_) replies_.writer().publish(*std::exchange(refusal_, std::nullopt));
  return replies_.deliver(last, is_idle);
}

RunnerState CommandRunner::state() {
  const bool may_have_printed = is_mid_launch_ && launch_->may_print();
  return {journal_.next_number(), objects_.describe(), staged_,
          may_have_printed ? replies_.printed_so_far() : ""};
}

void CommandRunner::trim(CommandNumber next) {
  journal_.trim(next);
  journal_.let_go_of_deleted_blocks();
  replies_.writer().ring();
  for (; !recipe_files_.empty() && recipe_files_.front() < next; recipe_files_.pop_front()) {
    remove_file(recipe_file(recipe_files_.front()));
  }
}

}  // namespace stint::exec
