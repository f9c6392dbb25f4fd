#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/base/element_type.hpp"
#include "shared/base/error.hpp"
#include "shared/format/settings.hpp"

// Each function here is one command. It reads its options, calls an operation in a lower folder, and prints
// the answer. A failure is thrown as an Error, which main() prints.
namespace stint {

// This holds the whole command line. Each command reads only the fields that it declares in command_line.cpp.
struct Options {
  std::string target;  // This is the job file, run's folder, checkpoint or example.
  bool json = false;
  bool has_flags = false;          // The command line has a flag other than --json and --all.
  bool has_program_flags = false;  // It has one from the group that is only for a program.

  std::optional<std::string> dir;
  std::vector<std::string> sets;
  std::vector<std::string> inputs;
  Settings settings;
  std::optional<Seconds> stop_after;
  std::optional<std::pair<std::uint64_t, std::uint64_t>> shard;
  std::optional<std::uint64_t> steps;
  bool fresh = false;
  bool amend = false;
  bool queue = false;
  bool dry_run = false;
  bool replay = false;
  bool more = false;
  bool finish = false;
  bool force = false;
  bool check = false;
  bool all = false;
  bool as_manual_page = false;

  std::optional<std::string> buffer;
  std::optional<std::string> against;
  double tolerance = 0;
  std::optional<Shape> shape;
  std::optional<std::string> type;
  std::string out;
  bool follow = false;  // Both --follow and --watch set this.

  std::optional<std::string> from;
  std::string build_options;
  std::vector<std::string> folders;

  std::vector<std::string> program;  // These are the words after --.
  std::vector<std::string> flags;    // These are the words before it, but for the command and --json.
  bool is_rehearsal = false;
  std::vector<std::string> whole_kernels;
  bool inexact = false;
  bool ignores_padding = false;
  std::optional<std::uint64_t> history_bytes;
  std::optional<Seconds> grace;
  bool quiet = false;
};

ExitCode exec_command(const Options& options);
ExitCode run_command(const Options& options);
ExitCode resume_command(const Options& options);
ExitCode resume_all(const Options& options);
ExitCode stop_command(const Options& options);
ExitCode pause_command(const Options& options);
ExitCode set_command(const Options& options);
ExitCode import_command(const Options& options);
ExitCode status_command(const Options& options);
ExitCode log_command(const Options& options);
ExitCode clean_command(const Options& options);
ExitCode list_command(const Options& options);
ExitCode inspect_command(const Options& options);
ExitCode export_command(const Options& options);
ExitCode verify_command(const Options& options);
ExitCode check_command(const Options& options);
ExitCode check_program(const Options& options);
ExitCode devices_command(const Options& options);
ExitCode init_command(const Options& options);
ExitCode merge_command(const Options& options);

std::vector<std::string> example_names();

// Turns any failure of `stint exec` into one that cannot be taken for its program's.
Error as_exec_error(const Error& error);

// Reads the arguments, without the program's name, and does what they say.
ExitCode run_command_line(std::vector<std::string> arguments);

}  // namespace stint
