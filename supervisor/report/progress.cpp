#include "supervisor/report/progress.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace stint {
namespace {

std::string per_second(double rate, std::string_view unit) {
  if (rate >= 100) return fmt::format("{} {}/s", count_text(static_cast<std::uint64_t>(rate)), unit);
  if (rate >= 0.1) return fmt::format("{:.3g} {}/s", rate, unit);
  return rate * 60 >= 0.1 ? fmt::format("{:.3g} {}/min", rate * 60, unit)
                          : fmt::format("{:.3g} {}/h", rate * 3600, unit);
}

std::string whole_seconds(double seconds) {
  return seconds < 1 ? "0 s" : time_text(Seconds(std::floor(seconds)));
}

std::string bar(double progress, std::size_t width, bool colour) {
  const auto filled = static_cast<std::size_t>(std::clamp(progress, 0.0, 1.0) * static_cast<double>(width));
  std::string text = colour ? "\x1b[32m" : "";
  for (std::size_t i = 0; i < filled; ++i) text += "█";
  if (colour) text += "\x1b[90m";
  for (auto i = filled; i < width; ++i) text += "░";
  return text + (colour ? "\x1b[0m " : " ");
}

}  // namespace

Rates RateMeter::sample(const Position& position, Clock::time_point now) {
  // Start-up is no part of the rate: measuring begins with the last sample before anything moved.
  const auto same = [&](const Position& other) {
    return other.progress == position.progress && other.steps_done == position.steps_done &&
           other.rows_done == position.rows_done;
  };
  if (samples_.size() == 1 && same(samples_.front().second)) samples_.clear();
  samples_.emplace_back(now, position);
  while (samples_.size() > 2 && now - samples_[1].first > 30s) samples_.pop_front();

  const auto& [then, before] = samples_.front();
  const double seconds = Seconds(now - then).count();
  const auto rate = [&](auto from, auto to) {
    return to > from ? std::optional((static_cast<double>(to) - static_cast<double>(from)) / seconds)
                     : std::nullopt;
  };
  Rates rates{.progress_per_s = rate(before.progress.value_or(0), position.progress.value_or(0)),
              .steps_per_s = position.rows_done ? std::nullopt : rate(before.steps_done, position.steps_done),
              .rows_per_s = rate(before.rows_done.value_or(0), position.rows_done.value_or(0))};
  if (rates.progress_per_s) rates.time_left_s = (1 - position.progress.value_or(0)) / *rates.progress_per_s;
  return rates;
}

std::string rate_text(const Status& status) {
  const Rates& rates = status.rates;
  if (rates.rows_per_s) return per_second(*rates.rows_per_s, "rows");
  if (rates.steps_per_s) return per_second(*rates.steps_per_s, "steps");
  const auto* unit = status.program_pid ? "% of a launch" : "%";
  return rates.progress_per_s ? per_second(100 * *rates.progress_per_s, unit) : "";
}

std::string progress_line(const Status& status, std::optional<int> columns, bool colour) {
  const Position& at = status.position;
  std::vector<std::string> parts{at.progress    ? fmt::format("{:.1f}%", std::floor(1000 * *at.progress) / 10)
                                 : at.rows_done ? count_text(*at.rows_done, "row")
                                                : count_text(at.steps_done, "step")};
  if (status.program_pid) {
    parts.front() = count_text(at.steps_done, "command") +
                    (at.progress ? fmt::format(" and {} of a launch", parts.front()) : "");
  }
  if (status.rates.time_left_s)
    parts.push_back(whole_seconds(std::ceil(*status.rates.time_left_s)) + " left");
  if (!status.program_pid) parts.push_back(rate_text(status));
  parts.push_back(status.checkpoint_time
                      ? fmt::format("saved {} ago", whole_seconds(wall_time() - *status.checkpoint_time))
                      : "not saved yet");
  if (status.counters.restarts > 0) parts.push_back(count_text(status.counters.restarts, "restart"));
  std::erase(parts, "");
  auto text = fmt::format("{}", fmt::join(parts, ", "));
  if (!columns) return text;

  // The bar's width depends only on the terminal's, so that it does not jump about.
  const auto room = static_cast<std::size_t>(std::max(1, *columns - 1));
  const auto width = at.progress && room > 70 ? std::min<std::size_t>(40, room - 64) : 0;
  return (width > 0 ? bar(*at.progress, width - 1, colour) : "") +
         fmt::format("{0:{1}.{1}}", text, room - width);
}

}  // namespace stint
