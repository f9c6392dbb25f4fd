#include "supervisor/job/input/stream_feed.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>

#include "shared/base/mutex.hpp"
#include "shared/plan/stored/job_files.hpp"
#include "shared/platform/console.hpp"
#include "shared/platform/power.hpp"
#include "supervisor/job/input/element_converter.hpp"
#include "supervisor/job/input/file_kind.hpp"
#include "supervisor/job/table/table.hpp"

namespace stint {

struct StreamFeed::State {
  State(StreamStore opened, bool replay, std::optional<std::uint64_t> expected)
      : store(std::move(opened)), expect_rows(expected), to_skip(replay ? rows_at_start * row_bytes : 0) {}

  void read_all();
  void read_until_end();
  bool take(std::span<const std::byte> bytes);
  void judge_end(bool inside_line, bool from_file);
  void store_gathered() STINT_REQUIRES(mutex);

  Mutex mutex;
  std::condition_variable room_made;
  StreamStore store STINT_GUARDED_BY(mutex);
  const std::uint64_t row_bytes = store.buffer().row_bytes();
  const std::uint64_t rows_at_start = store.rows();
  const std::uint64_t most_rows = 8 * segment_rows(store.buffer());
  const std::optional<std::uint64_t> expect_rows;

  std::uint64_t to_skip STINT_GUARDED_BY(mutex);  // bytes
  StreamDigest skipped STINT_GUARDED_BY(mutex){store.buffer()};
  std::vector<std::byte> gathered STINT_GUARDED_BY(mutex);
  Clock::time_point arrived STINT_GUARDED_BY(mutex) = Clock::now();
  Clock::time_point ripened STINT_GUARDED_BY(mutex) = Clock::now();
  RowSupply supply STINT_GUARDED_BY(mutex);
  bool closed STINT_GUARDED_BY(mutex) = false;
  std::optional<Error> fault STINT_GUARDED_BY(mutex);
};

void StreamFeed::State::read_all() {
  try {
    read_until_end();
  } catch (const std::exception& failure) {
    const Lock lock(mutex);
    const auto* error = dynamic_cast<const Error*>(&failure);
    if (!closed) fault = error != nullptr ? *error : Error(ExitCode::storage, failure.what());
  }
}

void StreamFeed::State::read_until_end() {
  Lock lock(mutex);
  const Buffer buffer = store.buffer();
  // A producer that goes on at a later row sends no header.
  const auto earlier = rows_at_start > 0 && to_skip == 0 ? store.table_layout() : std::nullopt;
  lock.unlock();
  std::vector<std::byte> parsed;
  ElementConverter converter(buffer.type,
                             [&](auto bytes) { parsed.insert(parsed.end(), bytes.begin(), bytes.end()); });
  std::optional<TableStream> table;
  if (buffer.initial == Initial::csv_stream) {
    table.emplace("standard input", buffer.columns, buffer.cols(),
                  [&](std::span<const Number> cells, std::size_t line) {
                    for (std::size_t i = 0; i < cells.size(); ++i) {
                      if (!converter.add(cells[i]))
                        refuse("standard input:{}: column {} is {}", line, i + 1,
                               converter.misfit_text(cells[i]));
                    }
                  });
  }
  bool keeps_header = table && !buffer.columns.empty();
  if (earlier && keeps_header) table->continue_after(*earlier);
  const auto take_parsed = [&] {
    converter.flush();
    if (!parsed.empty() && std::exchange(keeps_header, false)) {
      const Lock guard(mutex);
      store.set_table_layout(*table->layout());
    }
    return take(std::exchange(parsed, {}));
  };
  // The rows ahead of a bad one are kept.
  const auto parse = [&](const auto& feed) {
    try {
      feed();
    } catch (const Error&) {
      take_parsed();
      throw;
    }
    return take_parsed();
  };

  const bool from_file = standard_input_kind() == InputKind::file;
  bool may_be_text = !table && !buffer.format && traits(buffer.type).bytes > 1 && rows_at_start == 0;
  std::vector<std::byte> piece(mib);
  while (const auto bytes = read_standard_input(piece)) {
    const std::string_view text(reinterpret_cast<const char*>(piece.data()), bytes);
    if (std::exchange(may_be_text, false) && looks_like_text(text.substr(0, page_bytes))) {
      refuse(
          "Standard input reads as text, not as raw {} values.\n"
          "Set stream = \"csv\" in [buffers.{}], or add format = \"raw\" to take its bytes as they are.",
          traits(buffer.type).name, buffer.name);
    }
    if (!(table ? parse([&] { table->feed(text); }) : take(std::span(piece).first(bytes)))) return;
    // Letting small writes gather in the pipe spares the producer waking this thread for each.
    if (bytes < 16 * kib) nap(100us);
  }
  const bool inside_line = table && table->inside_line() && !from_file;
  if (table) parse([&] { table->finish(from_file); });
  judge_end(inside_line, from_file);
}

bool StreamFeed::State::take(std::span<const std::byte> bytes) {
  Lock lock(mutex);
  if (closed) return false;
  if (to_skip > 0) {
    const auto known = bytes.first(std::min<std::uint64_t>(bytes.size(), to_skip));
    skipped.add(known);
    bytes = bytes.subspan(known.size());
    to_skip -= known.size();
    if (to_skip == 0 && skipped.value() != store.digest()) {
      refuse(
          "--replay: the first {} of standard input are not those that the run received.\n"
          "Feed it the same input, or without --replay only the rows from {} on.",
          count_text(rows_at_start, "row"), rows_at_start);
    }
  }
  if (!bytes.empty()) arrived = Clock::now();
  gathered.insert(gathered.end(), bytes.begin(), bytes.end());
  if (gathered.size() >= 256 * kib) store_gathered();
  while (!closed && store.held_rows() >= most_rows) room_made.wait(lock.held());
  return !closed;
}

void StreamFeed::State::store_gathered() {
  const auto whole = gathered.size() / row_bytes * row_bytes;
  const auto rest = std::vector(gathered.begin() + static_cast<std::ptrdiff_t>(whole), gathered.end());
  closed = true;  // If storing fails, some of these rows may be stored, so no more may follow.
  try {
    store.append(std::span(gathered).first(whole));
  } catch (const Error& error) {
    fault = error;
    return gathered.clear();
  }
  closed = false;
  gathered.assign(rest.begin(), rest.end());
}

void StreamFeed::State::judge_end(bool inside_line, bool from_file) {
  const Lock lock(mutex);
  if (closed) return;
  store_gathered();
  const auto dead = [rows = store.rows()](const std::string& sign) {
    fail(ExitCode::stopped,
         "Standard input ended {}, as when its producer dies. {} stored.\n"
         "Resume with the input from row {} on, or with all of it and --replay.",
         sign, count_text(rows, "row"), rows);
  };
  if (to_skip > 0) dead("among the rows that were being replayed");
  if (!gathered.empty() && from_file) {
    refuse("Standard input ends with {}, and a row of '{}' has {}.\nCheck its type and shape.",
           count_text(gathered.size(), "stray byte"), store.buffer().name, row_bytes);
  }
  if (!gathered.empty() || inside_line) dead("in the middle of a row");
  if (store.rows() < expect_rows.value_or(0))
    dead(fmt::format("short of the {} rows expected", count_text(*expect_rows)));
  supply.ended = !fault;
}

StreamFeed::StreamFeed(StreamStore store, bool replay, std::optional<std::uint64_t> expect_rows)
    : state_(std::make_shared<State>(std::move(store), replay, expect_rows)) {
  std::thread([state = state_] { state->read_all(); }).detach();
}

StreamFeed::~StreamFeed() { close(); }

std::uint64_t StreamFeed::rows_at_start() const { return state_->rows_at_start; }

RowSupply StreamFeed::poll() {
  State& state = *state_;
  const Lock lock(state.mutex);
  if (!state.closed && state.gathered.size() >= state.row_bytes) state.store_gathered();
  state.supply.rows = state.store.rows();
  // A slow producer that never pauses must not keep its rows waiting for a full tile either.
  if (since(state.arrived) >= 100ms || since(state.ripened) >= 1s) {
    state.supply.ripe = state.supply.rows;
    state.ripened = Clock::now();
  }
  return state.supply;
}

std::optional<Error> StreamFeed::fault() const {
  const Lock lock(state_->mutex);
  return state_->fault;
}

void StreamFeed::end_early() {
  close();
  const Lock lock(state_->mutex);
  state_->supply.ended = true;
  if (state_->fault && state_->fault->code() == ExitCode::stopped) state_->fault.reset();
}

std::uint64_t StreamFeed::close() {
  const Lock lock(state_->mutex);
  if (!state_->closed) state_->store_gathered();
  state_->closed = true;
  state_->room_made.notify_all();
  return state_->store.rows();
}

bool StreamFeed::is_short_of_room() const {
  const Lock lock(state_->mutex);
  return state_->store.held_rows() > state_->most_rows / 2;
}

std::uint64_t StreamFeed::seed_at(std::uint64_t row) const {
  const Lock lock(state_->mutex);
  return state_->store.seed_at(row);
}

void StreamFeed::drop_before(std::uint64_t row) {
  const Lock lock(state_->mutex);
  state_->store.drop_before(row);
  state_->room_made.notify_all();
}

}  // namespace stint
