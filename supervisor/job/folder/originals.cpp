#include "supervisor/job/folder/originals.hpp"

#include "shared/base/checksum.hpp"
#include "shared/store/input_file.hpp"

namespace stint {
namespace {

std::uint64_t file_checksum(const Path& path) {
  const InputFile file(path);
  return file.checksum(0, file.size());
}

Original original_at(const RunLayout& run, const Path& file) {
  const Path place = real_path(file);
  return {.path = to_text(place), .from_run = to_text(way_from(real_path(run.root), place))};
}

// The first release did not note the originals. They are looked for beside the run's folder, where they most
// often lie.
std::vector<Original> guessed_originals(const RunLayout& run, const Plan& plan) {
  const Path folder = folder_above(real_path(run.root));
  std::vector<Original> found;
  found.reserve(plan.copies.size());
  for (const auto& [name, sum] : plan.copies)
    found.push_back({.path = to_text(path_from(folder, to_path(name))), .checksum = sum});
  auto job = stored_job(run, plan);
  if (!job) return found;
  job->file = folder / to_path(plan.name);
  for (const auto& [name, input] : plan.inputs()) {
    const Entry* file = name == "steps.table"    ? job->section("steps").find("table")
                        : name == "tiles.select" ? job->section("tiles").find("select")
                                                 : job->section("buffers").at(name).find("file");
    if (file != nullptr) found.push_back({.path = to_text(job->path(*file)), .input = name});
  }
  return found;
}

std::vector<Original> originals_of(const RunLayout& run, const Plan& plan) {
  return plan.originals.empty() ? guessed_originals(run, plan) : plan.originals;
}

// A run may have been moved or copied together with its job, or alone.
Path present_place(const RunLayout& run, const Original& original) {
  const Path beside = normal_path(path_from(real_path(run.root), to_path(original.from_run)));
  return is_file(beside) ? beside : to_path(original.path);
}

bool is_edited(const Plan& plan, const Original& original, const Path& file) {
  try {
    if (original.input.empty()) return file_checksum(file) != original.checksum;
    // An amendment does not take the file of a buffer that keeps its contents.
    if (!plan.inputs().contains(original.input)) return false;
    // Reading an input takes long, so it is skipped if the file's stamp is unchanged.
    const Input input = plan.inputs().at(original.input);
    return !input.outside && !original.stamp.empty() && file_stamp(file) != original.stamp &&
           check_as_input(plan, original.input, file).checksum != input.whole_checksum;
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

void copy_job(const RunLayout& run, const Draft& draft, Plan& plan) {
  auto files = draft.sources.files;
  files[plan.name] = draft.job.text;
  for (const auto& [name, text] : files) {
    const bool elsewhere = name.starts_with("../") || to_path(name).has_root_path();
    const auto copy =
        elsewhere ? fmt::format("elsewhere/{}-{}", plan.copies.size(), to_text(to_path(name).filename()))
                  : name;
    const Path path = run.job() / to_path(copy);
    make_folder(path.parent_path());
    replace_file(path, text, Durability::flushed);
    plan.copies[copy] = checksum(bytes_of(text));
  }
  plan.sets = draft.job.sets;
  if (draft.table) plan.table_columns = draft.table->columns;
}

void note_originals(const RunLayout& run, const Draft& draft, Plan& plan) {
  plan.originals.clear();
  const auto note_text = [&](const Path& file, const std::string& text) {
    plan.originals.push_back(original_at(run, file));
    plan.originals.back().checksum = checksum(bytes_of(text));
  };
  note_text(draft.job.file, draft.job.text);
  for (const auto& [name, text] : draft.sources.files)
    note_text(path_from(draft.job.file.parent_path(), to_path(name)), text);
  for (const auto& [name, input] : draft.inputs) note_original_input(run, plan, name, input);
}

void note_original_input(const RunLayout& run, Plan& plan, const std::string& name,
                         const CheckedInput& input) {
  plan.originals = originals_of(run, plan);
  Original& original = plan.originals.emplace_back(original_at(run, input.file));
  original.input = name;
  original.stamp = input.stamp;
}

std::vector<Path> original_files(const RunLayout& run, const Plan& plan) {
  std::vector<Path> files;
  for (const auto& original : originals_of(run, plan))
    files.insert(files.end(), {to_path(original.path), present_place(run, original)});
  return files;
}

std::vector<Path> edited_originals(const RunLayout& run, const Plan& plan) {
  std::vector<Path> files;
  for (const auto& original : originals_of(run, plan)) {
    const Path file = present_place(run, original);
    if (is_file(file) && is_edited(plan, original, file)) files.push_back(file);
  }
  return files;
}

std::optional<Job> stored_job(const RunLayout& run, const Plan& plan) {
  // The job has the names of a table's columns only if it names a table, which --input may have done.
  std::vector<std::string> table;
  if (!plan.table_columns.empty()) table.push_back("steps.table=" + plan.steps.table->path);
  for (const auto& [name, sum] : plan.copies) {
    const Path file = run.job() / to_path(name);
    if (to_text(file.filename()) == plan.name && is_file(file) && file_checksum(file) == sum)
      return load_job(file, plan.sets, table);
  }
  return std::nullopt;
}

}  // namespace stint
