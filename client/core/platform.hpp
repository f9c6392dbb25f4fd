#pragma once

#include <cstring>
#include <map>

#include "client/core/object.hpp"
#include "shared/base/units.hpp"
#include "shared/journal/meeting_place.hpp"

namespace stint::client {

// The answers to a platform's or a device's queries.
class Answers {
 public:
  explicit Answers(const std::vector<journal::QueryAnswer>& real);

  [[nodiscard]] bool has(cl_uint query) const { return answers_.contains(query); }
  void give(cl_uint query, const Info& info) const;
  [[nodiscard]] std::string text(cl_uint query) const;
  [[nodiscard]] bool has_word(cl_uint query, std::string_view word) const;
  template <typename T>
  [[nodiscard]] std::vector<T> list(cl_uint query) const {
    const auto found = answers_.find(query);
    std::vector<T> values(found == answers_.end() ? 0 : found->second.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), found->second.data(), values.size() * sizeof(T));
    return values;
  }
  // Zero where the driver had no answer.
  template <typename T>
  [[nodiscard]] T value(cl_uint query) const {
    const auto values = list<T>(query);
    return values.empty() ? T{} : values[0];
  }

  void set_text(cl_uint query, const std::string& text) { answers_[query] = text + '\0'; }
  template <typename T>
  void set_list(cl_uint query, const std::vector<T>& values) {
    answers_[query] = journal::view_text(std::as_bytes(std::span(values)));
  }
  template <typename T>
  void set(cl_uint query, std::type_identity_t<T> value) {
    set_list<T>(query, {value});
  }
  void erase(cl_uint first, cl_uint last) {
    answers_.erase(answers_.lower_bound(first), answers_.upper_bound(last));
  }

 private:
  std::map<cl_uint, std::string> answers_;
};

class Device;

class Platform final : public ObjectOf<cl_platform_id, CL_INVALID_PLATFORM> {
 public:
  Platform(std::uint32_t index_in_catalogue, const journal::CataloguePlatform& real);

  // The real ones, in their order. None where the program was not started by Stint.
  static const std::vector<std::shared_ptr<Platform>>& all();
  // The first one for a null handle.
  static std::shared_ptr<Platform> named(cl_platform_id handle);

  // Fails where there is none.
  [[nodiscard]] std::vector<std::shared_ptr<Device>> devices_of_type(cl_device_type type) const;
  // Returns whether any of its devices has it.
  [[nodiscard]] bool has_extension(std::string_view name) const;

  const std::uint32_t index;
  Answers answers;

 private:
  std::vector<std::shared_ptr<Device>> devices_;
};

// The folder in which this process finds the supervisor, or an empty path.
const Path& meeting_folder();

// What the entrances learn of the program's loader. A loader fills it in on one thread, before it lets the
// program ask for platforms.
struct ProgramLoader {
  const void* code = nullptr;
  bool has_client_as_driver = false;
};
ProgramLoader& program_loader();

// Tells the supervisor how this process looks for its drivers, the first time, and returns the answer. There
// is none where the program was not started by Stint.
const std::optional<journal::Welcome>& welcome();
// Names the platforms that a loader has found below the layer, so that the user hears of any that the workers
// lack. They have those of the process's first loader.
void tell_of_hidden_platforms(const std::vector<std::string>& names);

}  // namespace stint::client
