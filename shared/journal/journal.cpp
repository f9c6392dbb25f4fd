#include "shared/journal/journal.hpp"

#include <algorithm>
#include <limits>

#include "shared/platform/machine/disk.hpp"

namespace stint::journal {
namespace {

constexpr std::uint64_t journal_control_bytes = 64 * kib;
static_assert(sizeof(JournalControl) <= journal_control_bytes);

// A receipt follows it, and then the body. Records start at multiples of 8.
struct RecordHeader {
  static constexpr std::uint16_t end_of_block = 0;
  static constexpr std::uint16_t wants_timing = 1;
  static constexpr std::uint16_t wants_verdict = 2;
  static constexpr std::uint16_t wants_previews = 4;
  std::uint32_t body_bytes;
  std::uint16_t type;
  std::uint16_t wishes;
  CommandNumber number;
  // How far back the predecessors are: `all_until`, and then the others. Without any, all are 0.
  std::array<std::uint16_t, 4> distances;
};
constexpr std::uint64_t body_offset = sizeof(RecordHeader) + sizeof(Receipt);

std::uint64_t record_bytes(std::uint64_t body_bytes) { return body_offset + round_up(body_bytes, 8); }

std::uint16_t wish_bits(Wishes wishes) {
  return static_cast<std::uint16_t>((wishes.timing ? RecordHeader::wants_timing : 0) |
                                    (wishes.verdict ? RecordHeader::wants_verdict : 0) |
                                    (wishes.previews ? RecordHeader::wants_previews : 0));
}

// What lies too far back for a distance is covered by the first one.
void put_predecessors(const Predecessors& predecessors, RecordHeader& header) {
  const auto distance = [&](CommandNumber command) {
    return static_cast<std::uint16_t>(std::min<CommandNumber>(
        header.number - std::min(command, header.number - 1), std::numeric_limits<std::uint16_t>::max()));
  };
  header.distances[0] = distance(predecessors.all_until);
  std::ranges::transform(predecessors.others, header.distances.begin() + 1, distance);
}

std::optional<Predecessors> predecessors_in(const RecordHeader& header) {
  if (header.distances[0] == 0) return std::nullopt;
  const auto command = [&](CommandNumber distance) {
    return header.number - std::clamp<CommandNumber>(distance, 1, header.number);
  };
  Predecessors predecessors{command(header.distances[0])};
  std::transform(header.distances.begin() + 1, header.distances.end(), predecessors.others.begin(), command);
  return predecessors;
}

std::uint64_t file_number(const JournalControl& control, std::uint64_t index) {
  return index + most_blocks * control.deleted_files.at(index);
}

// The last command's storage is used again where it has the same type, as in a run of launches.
template <std::size_t index = 0>
void decode_command(std::uint16_t type, Bytes body, Command& command) {
  if constexpr (index == std::variant_size_v<Command>) {
    reject(fmt::format("there is no command of type {}", type));
  } else if (type == std::variant_alternative_t<index, Command>::type) {
    decode_into(body, command.index() == index ? std::get<index>(command) : command.emplace<index>());
  } else {
    decode_command<index + 1>(type, body, command);
  }
}

}  // namespace

JournalControl& journal_control(const SharedFile& file) {
  if (file.bytes().size() < journal_control_bytes) reject("the file is cut short");
  return *reinterpret_cast<JournalControl*>(file.bytes().data());
}

Path block_file(const Path& journal_file, std::uint64_t number) {
  return Path(journal_file) += fmt::format("-{}", number);
}

JournalWriter::JournalWriter(const Path& file, std::uint64_t capacity, CommandNumber first)
    : file_(file, journal_control_bytes),
      control_(journal_control(file_)),
      // Most of a limited address space is left to the program.
      most_blocks_(std::clamp(std::min(capacity, address_space_limit() / 32) / block_bytes, least_blocks,
                              most_blocks)),
      last_(first - 1) {
  file_.reserve(0, journal_control_bytes);
  control_.first_kept = first;
  control_.published = first - 1;
  control_.mark = JournalControl::this_mark;
}

// A full journal costs a checkpoint of all memory. With a fixed capacity, an upload would therefore take a
// time that grows with the square of its size.
bool JournalWriter::may_add_block() const {
  if (blocks_.size() < most_blocks_) return true;
  const std::uint64_t context_bytes = control_.context_bytes;
  const auto most = std::min(
      {most_blocks_ + context_bytes / block_bytes, most_blocks, address_space_limit() / 32 / block_bytes});
  // The checkpoints need the disk more.
  constexpr std::uint64_t slots = 4;
  return most_blocks_ > least_blocks && blocks_.size() < most &&
         free_disk_bytes(file_.path().parent_path()) / slots > context_bytes;
}

bool JournalWriter::try_to_make_block(std::uint64_t index) {
  const bool is_further = index == blocks_.size();
  if (is_further && !may_add_block()) return false;
  if (index >= least_blocks) bulk_.accept();
  if (is_further && index >= least_blocks && index < bulk_.blocks() && bulk_.try_populate(index)) {
    control_.is_in_bulk_memory[index] = 1;
    blocks_.push_back({.bytes = bulk_.block(index)});
    return true;
  }
  const Path path = block_file(file_.path(), file_number(control_, index));
  std::unique_ptr<SharedFile> file;
  try {
    file = std::make_unique<SharedFile>(path, block_bytes);
    file->reserve(0, block_bytes);
  } catch (const Error&) {
    file.reset();
    remove_file(path);
    if (index < least_blocks) throw;
    return false;
  }
  if (!is_further && std::exchange(has_just_deleted_, false)) idle_time_ *= 2;
  if (is_further) blocks_.emplace_back();
  blocks_[index].bytes = file->bytes();
  blocks_[index].file = std::move(file);
  return true;
}

// A reader may still stand at a block's end until it has passed a command of the next block.
void JournalWriter::free_trimmed_blocks(Clock::time_point now) {
  const CommandNumber first_kept = control_.first_kept;
  for (; used_.size() > 1 && used_[1].first < first_kept; used_.pop_front())
    blocks_[used_[0].index].free_since = now;
}

bool JournalWriter::try_next_block() {
  const Lock lock(mutex_);
  free_trimmed_blocks(Clock::now());
  const auto is_ready = [](const Block& block) { return block.free_since && !block.bytes.empty(); };
  auto found = std::ranges::find_if(blocks_, is_ready);
  const bool is_new = found == blocks_.end();
  if (is_new) found = std::ranges::find_if(blocks_, [](const Block& block) { return block.bytes.empty(); });
  const auto index = static_cast<std::uint64_t>(found - blocks_.begin());
  if (is_new && !try_to_make_block(index)) {
    if (control_.full_until.exchange(used_[1].first) != used_[1].first) bell_.ring();
    return false;
  }
  if (!used_.empty()) {
    const RecordHeader end{.type = RecordHeader::end_of_block, .number = last_ + 1};
    std::memcpy(rest_.data(), &end, sizeof end);
  }
  Block& block = blocks_[index];
  block.free_since.reset();
  used_.push_back({index, last_ + 1});
  control_.first_in_block[index] = last_ + 1;
  rest_ = block.bytes;
  new_file_ = is_new ? block.file.get() : nullptr;
  untouched_ = new_file_ != nullptr ? block_bytes : 0;
  return true;
}

void JournalWriter::look_for_idle_blocks(Clock::time_point now) {
  const Lock lock(mutex_);
  next_look_ = now + 400ms;
  free_trimmed_blocks(now);
  for (auto index = least_blocks; index < blocks_.size(); ++index) {
    Block& block = blocks_[index];
    if (!block.file || !block.free_since || now - *block.free_since < idle_time_) continue;
    undeleted_.push_back(block.file->path());
    block = {};
    control_.first_in_block[index] = 0;
    ++control_.deleted_files[index];
    has_just_deleted_ = true;
  }
  while (!undeleted_.empty() && try_remove_file(undeleted_.back())) undeleted_.pop_back();
}

std::optional<std::span<std::byte>> JournalWriter::try_begin(
    std::uint16_t type, Wishes wishes, std::uint64_t bytes, const std::optional<Predecessors>& predecessors) {
  const auto room = record_bytes(bytes) + body_offset;
  if (room > block_bytes)
    fail(ExitCode::bug, "A command of {} is too large for the journal.", size_text(bytes));
  if (room > rest_.size() && !try_next_block()) return std::nullopt;
  if (rest_.size() - room < untouched_) {
    // One call for many new pages costs far less than a fault for each.
    const auto left = (rest_.size() - room) / (64 * kib) * (64 * kib);
    new_file_->populate(block_bytes - untouched_, untouched_ - left);
    untouched_ = left;
  }

  const auto record = rest_.first(record_bytes(bytes));
  RecordHeader header{static_cast<std::uint32_t>(bytes), type, wish_bits(wishes), last_ + 1, {}};
  if (predecessors) put_predecessors(*predecessors, header);
  std::memcpy(record.data(), &header, sizeof header);
  std::memset(&record[sizeof header], 0, sizeof(Receipt));
  rest_ = rest_.subspan(record.size());
  return record.subspan(body_offset, bytes);
}

CommandNumber JournalWriter::publish() {
  const CommandNumber number = ++last_;
  control_.published.store(number, std::memory_order_release);
  bell_.ring();
  return number;
}

void JournalWriter::want(CommandNumber command) {
  for (CommandNumber before = control_.wanted; before < command;) {
    if (control_.wanted.compare_exchange_weak(before, command)) return bell_.ring();
  }
}

void JournalWriter::close() {
  control_.closed = 1;
  bell_.ring();
}

JournalReader::JournalReader(const Path& file, CommandNumber first)
    : file_(file), control_(journal_control(file_)), next_(first) {
  if (control_.mark != JournalControl::this_mark) reject("it is not a journal of this version of Stint");
  if (first < control_.first_kept || first - 1 > control_.published) {
    reject(fmt::format("it does not hold command {}", first));
  }
}

void JournalReader::enter_block_of(CommandNumber command) {
  number_here_ = 0;
  std::uint64_t found = 0;
  for (std::uint64_t index = 0; index < most_blocks; ++index) {
    const CommandNumber first = control_.first_in_block[index];
    if (first > command || first <= number_here_) continue;
    number_here_ = first;
    found = index;
  }
  if (number_here_ == 0) reject(fmt::format("no block holds command {}", command));
  file_here_ = file_number(control_, found);
  rest_ = control_.is_in_bulk_memory[found] != 0
              ? bulk_.block(found)
              : blocks_.try_emplace(file_here_, block_file(file_.path(), file_here_)).first->second.bytes();
  if (rest_.size() != block_bytes) reject("a block is cut short");
}

void JournalReader::let_go_of_deleted_blocks() {
  std::erase_if(blocks_, [this](const auto& entry) {
    return entry.first != file_number(control_, entry.first % most_blocks) && entry.first != file_here_;
  });
}

void JournalReader::read_header() {
  RecordHeader header{};
  std::memcpy(&header, rest_.data(), sizeof header);
  if (header.type == RecordHeader::end_of_block && number_here_ == next_) {
    enter_block_of(next_);
    std::memcpy(&header, rest_.data(), sizeof header);
    if (number_here_ != next_) reject(fmt::format("no block starts with command {}", next_));
  }
  if (header.number != number_here_ || record_bytes(header.body_bytes) + body_offset > rest_.size()) {
    reject(fmt::format("command {} is not where it should be", number_here_));
  }
  record_.number = header.number;
  record_.type = header.type;
  record_.wishes = {.timing = (header.wishes & RecordHeader::wants_timing) != 0,
                    .verdict = (header.wishes & RecordHeader::wants_verdict) != 0,
                    .previews = (header.wishes & RecordHeader::wants_previews) != 0};
  record_.predecessors = predecessors_in(header);
  record_.receipt = reinterpret_cast<Receipt*>(&rest_[sizeof header]);
  record_.body = rest_.subspan(body_offset, header.body_bytes);
}

void JournalReader::seek() {
  for (enter_block_of(next_); number_here_ < next_; ++number_here_) {
    read_header();
    rest_ = rest_.subspan(record_bytes(record_.body.size()));
  }
}

const Record* JournalReader::peek() {
  if (has_record_) return &record_;
  if (next_ > published_) published_ = control_.published.load(std::memory_order_acquire);
  if (next_ > published_) return nullptr;
  if (number_here_ == 0) seek();
  read_header();
  decode_command(record_.type, record_.body, record_.command);
  has_record_ = true;
  return &record_;
}

void JournalReader::advance() {
  rest_ = rest_.subspan(record_bytes(record_.body.size()));
  number_here_ = ++next_;
  has_record_ = false;
}

bool JournalReader::is_full() const {
  const CommandNumber until = control_.full_until;
  return until != 0 && until >= control_.first_kept && next_ > control_.published;
}

}  // namespace stint::journal
