#pragma once

#include <map>
#include <string>

#include "client/core/connection.hpp"
#include "shared/base/mutex.hpp"

namespace stint::client {

// Asks a context's driver what neither the catalogue nor a build's result says. An answer comes only after
// all earlier commands have finished, so each is remembered.
class DriverQuestions {
 public:
  explicit DriverQuestions(Connection& connection) : connection_(connection) {}

  // The driver's error ends the call.
  template <typename Question>
  journal::DriverAnswer ask(const Question& question) {
    const auto key = journal::encode(Question::type) + journal::encode(question);
    Lock lock(mutex_);
    const auto known = answers_.find(key);
    auto text = known == answers_.end() ? "" : known->second;
    lock.unlock();
    if (text.empty()) remember(key, text = connection_.ask(question));
    auto answer = journal::decode<journal::DriverAnswer>(text);
    require(answer.status == CL_SUCCESS, answer.status);
    return answer;
  }

 private:
  void remember(const std::string& key, const std::string& answer) {
    constexpr std::size_t most_answers = 4096;
    const Lock lock(mutex_);
    if (answers_.size() == most_answers) answers_.clear();
    answers_[key] = answer;
  }

  Connection& connection_;
  Mutex mutex_;
  std::map<std::string, std::string> answers_ STINT_GUARDED_BY(mutex_);
};

}  // namespace stint::client
