#include "supervisor/job/run/new_job.hpp"

#include "supervisor/job/binding/job_template.hpp"
#include "supervisor/job/job_file/sources.hpp"
#include "supervisor/job/run/run_session.hpp"

namespace stint {

std::vector<Path> write_job_files(const Path& folder, const JobFiles& files) {
  std::vector<Path> paths;
  for (const auto& file : files) {
    paths.push_back(folder / file.first);
    if (path_exists(paths.back()))
      refuse("{} is there already, and nothing was written.\nName another folder.", to_text(paths.back()));
  }
  make_folder(folder);
  for (const auto& [name, contents] : files) replace_file(folder / name, contents, Durability::unflushed);
  return paths;
}

JobFiles draft_job(const Path& source, const std::string& options, const Path& folder) {
  RunSession session({}, {});
  const Entry named{
      .kind = Entry::Kind::text, .key = "source", .origin = "--from", .string = to_text(source.filename())};
  const Entry built_with{.kind = Entry::Kind::text,
                         .key = "options",
                         .origin = "--options",
                         .string = options_for_job_in(source.parent_path(), options)};
  const Job job{.file = source, .root = {.items = {named, built_with}}};
  Names names(job, {}, {});
  const ProgramSource program = load_sources(job, names).program;
  const auto kernels = session.lead().describe(program);
  session.lead().dismiss();
  if (kernels.empty()) refuse("{} has no kernel.", to_text(source));
  return {{"job.toml",
           job_template(way_from(folder, source), options_for_job_in(folder, options), program, kernels)}};
}

}  // namespace stint
