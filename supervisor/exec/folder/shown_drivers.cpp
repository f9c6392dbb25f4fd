#include "supervisor/exec/folder/shown_drivers.hpp"

#include <algorithm>
#include <span>
#include <sstream>

#include "shared/journal/meeting_place.hpp"

namespace stint {

ShownDrivers::ShownDrivers(const RunLayout& run) : file_(shown_drivers_file(run)) {
  std::istringstream lines(journal::read_private_file(file_).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream parts(line);
    Entry& entry = entries_.emplace_back();
    for (auto* part : {&entry.device, &entry.driver, &entry.places, &entry.mark})
      std::getline(parts, *part, '\t');
  }
  stored_count_ = entries_.size();
}

ShownDrivers::Verdict ShownDrivers::show(Entry entry) {
  const auto newest = [&](std::size_t count, std::string Entry::*shared) {
    const Entry* found = nullptr;
    for (const Entry& each : std::span(entries_).first(count)) {
      if (each.device == entry.device && each.*shared == entry.*shared) found = &each;
    }
    return found;
  };
  Verdict verdict;
  if (const auto* same = newest(entries_.size(), &Entry::driver)) {
    verdict = {same->mark};
  } else if (const auto* older = newest(stored_count_, &Entry::places)) {
    verdict = {older->mark, older->driver, true};
  } else if (const auto* other = newest(stored_count_, &Entry::device)) {
    verdict = {entry.driver, other->driver};
  }
  entry.mark = verdict.mark;
  if (std::ranges::count(entries_, entry) > 0) return verdict;
  entries_.push_back(std::move(entry));
  std::string text;
  for (const auto& [device, driver, places, mark] : entries_)
    text += fmt::format("{}\t{}\t{}\t{}\n", device, driver, places, mark);
  journal::write_private_file(file_, text);
  return verdict;
}

}  // namespace stint
