#pragma once

#include <string>
#include <vector>

#include "shared/journal/stored/program_run.hpp"
#include "shared/store/run_layout.hpp"
#include "supervisor/report/monitor.hpp"

namespace stint {

// Holds copies of the files in a program's folder that have changed since its run began. A program that is
// started again may write over them before anyone knows whether it will make the same ones.
class SavedFiles {
 public:
  // Copies the files into a new folder of the run's, the smallest first, and names those that it leaves out.
  // The monitor must outlive this.
  SavedFiles(const RunLayout& run, const ProgramRun& program, Monitor& monitor);

  // This is empty if there are no copies.
  [[nodiscard]] const Path& folder() const { return folder_; }
  // The program has done again all that it had done, so no copy is needed.
  void drop();
  // Once the program has ended, this keeps the copies of the files that it has touched, and says where.
  void keep_what_has_changed();

 private:
  struct Copy {
    Path name;          // This leads from the program's folder to the file.
    std::string stamp;  // The file had this when it was copied.
  };

  bool try_copy(const Path& name);

  Path source_;
  Monitor& monitor_;
  Path folder_;
  std::vector<Copy> copies_;
};

}  // namespace stint
