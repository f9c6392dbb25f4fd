#pragma once

#include <set>
#include <string>
#include <string_view>

#include "supervisor/job/job_file/job.hpp"

// These functions find what an expression depends on. Expressions have their params folded in, so only the
// text still shows them.
namespace stint {

using NameSet = std::set<std::string>;

enum class Divisors { counted, skipped };

// Adds the params and sizes that an expression's text uses, and those that their params use.
void add_names_used(const Job& job, std::string_view text, Divisors divisors, NameSet& names);

bool uses_any_name(const Job& job, std::string_view text, const NameSet& names);

// Returns the expressions that stand within braces in the job's options, as one text.
std::string option_expressions(const Job& job);

}  // namespace stint
