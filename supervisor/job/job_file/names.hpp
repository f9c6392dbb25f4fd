#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "shared/plan/plan.hpp"
#include "supervisor/job/job_file/job.hpp"

namespace stint {

// Resolves the names in a job's expressions. Params, buffers and table columns share one namespace. The job
// must outlive this object.
class Names {
 public:
  // Gives a buffer with its type and shape resolved, which may itself ask for names.
  using BufferLookup = std::function<const Buffer&(std::size_t)>;

  Names(const Job& job, std::vector<std::string> columns, BufferLookup buffer);

  Expression expression(const Entry& value);
  // Reads an expression whose value must be known before the run.
  Expression constant(const Entry& value);

  [[nodiscard]] std::optional<std::size_t> find_buffer(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view name) const;
  // The buffer that a value names.
  [[nodiscard]] std::size_t buffer(const Entry& value) const;
  [[nodiscard]] bool has(std::string_view name) const;
  // Returns whether the value is that keyword, in a place where an expression may stand too. If the letter
  // case differs and the job has a name spelled that way, the value is the name.
  [[nodiscard]] bool is_keyword(const Entry& value, std::string_view word) const;
  [[nodiscard]] const std::vector<std::string>& all() const { return all_; }

 private:
  Expression look_up(std::string_view name, const Entry& where);
  Expression param(const Entry& definition);
  [[nodiscard]] IndexedBuffer indexed(std::string_view name, const Entry& where) const;
  std::optional<Expression> built_in(std::string_view name, const Entry& where) const;
  std::optional<Expression> buffer_property(std::string_view name, const Entry& where) const;

  const Job& job_;
  std::vector<std::string> columns_;
  BufferLookup buffer_;
  std::vector<std::string> buffers_;
  std::vector<std::string> all_;
  std::map<std::string, Expression> params_;
  std::set<std::string> being_defined_;
};

// Whether the job's steps have no count.
bool runs_forever(const Job& job);

}  // namespace stint
