#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <sstream>

#include "shared/base/list_of.hpp"
#include "shared/base/nearest.hpp"
#include "shared/platform/files.hpp"
#include "supervisor/commands/choose_view.hpp"
#include "supervisor/commands/commands.hpp"
#include "supervisor/commands/description.hpp"
#include "supervisor/folder/run_files.hpp"
#include "supervisor/report/console.hpp"
#include "supervisor/report/version.hpp"

namespace stint {
namespace {

// Declares an option that sets `field` to `read(text, flag)`. If the option is given twice, the last one
// counts.
template <typename Field, typename Read>
CLI::Option* add_value(CLI::App& command, const std::string& flag, const std::string& type, Field& field,
                       Read read, const std::string& help) {
  return command
      .add_option_function<std::string>(
          flag, [&field, read, flag](const std::string& text) { field = read(text, flag); }, help)
      ->type_name(type)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
}

// Applies one of CLI11's unit readers.
template <typename T>
T with_unit(const CLI::Validator& units, std::string text, const std::string& flag,
            std::string_view example) {
  const auto given = text;
  T value{};
  try {
    if (units(text).empty() && CLI::detail::lexical_cast(text, value) && value > 0 && !given.starts_with('-'))
      return value;
  } catch (const CLI::ValidationError&) {
    // Its message does not name the flag.
  }
  refuse("{} cannot be \"{}\". It takes a positive value such as {}.", flag, given, example);
}

Seconds parse_time(const std::string& text, const std::string& flag) {
  const CLI::AsNumberWithUnit units(std::map<std::string, double>{
      {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}});
  return std::min<Seconds>(Seconds(with_unit<double>(units, text, flag, "20ms, 1.5s, 10min or 2h")),
                           1'000'000h);
}

std::pair<std::string, std::string> split_at_slash(const std::string& text, const std::string& flag,
                                                   std::string_view example) {
  const auto slash = text.find('/');
  if (slash == std::string::npos) refuse("{} cannot be \"{}\". Write it like {}.", flag, text, example);
  return {text.substr(0, slash), text.substr(slash + 1)};
}

std::uint64_t parse_count(const std::string& text, const std::string& flag) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || value >> 63 != 0) {
    refuse("{} takes a whole number there, and got \"{}\".", flag, text);
  }
  return value;
}

std::pair<std::uint64_t, std::uint64_t> parse_shard(const std::string& text, const std::string& flag) {
  const auto [index, count] = split_at_slash(text, flag, "0/4");
  const std::pair shard(parse_count(index, flag), parse_count(count, flag));
  if (shard.first >= shard.second) refuse("--shard K/N counts K from 0, so it must be less than N.");
  return shard;
}

Shape parse_shape(const std::string& text, const std::string& flag) {
  Shape shape;
  for (const auto& extent : CLI::detail::split(text, ',')) {
    const bool is_number = !extent.empty() && extent.find_first_not_of("0123456789") == std::string::npos;
    shape.push_back(is_number ? parse_count(extent, flag) : 0);
  }
  if (text.ends_with(',') || std::ranges::count(shape, 0) > 0)
    refuse("{} cannot be \"{}\". Write it like 512,512.", flag, text);
  return shape;
}

std::string as_text(const std::string& text, const std::string& flag) {
  if (text.empty()) refuse("{} cannot be empty.", flag);
  return text;
}

void add_watchdog_flag(CLI::App& command, Options& options) {
  add_value(
      command, "--watchdog", "TIME|none", options.settings.watchdog,
      [](const std::string& text, const std::string& flag) {
        return text == "none" ? Seconds() : parse_time(text, flag);
      },
      "The system's limit on one launch (default: detected)");
}

// Declares the flags that `run`, `resume` and `check` share.
void add_job_flags(CLI::App& command, Options& options, bool with_set) {
  if (with_set)
    command.add_option("--set", options.sets, "Override a param")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
  command
      .add_option("--input", options.inputs,
                  with_set ? "Give a buffer its file" : "Say where the same data now is")
      ->type_name("NAME=FILE")
      ->allow_extra_args(false);
  Settings& settings = options.settings;
  add_value(command, "--device", "D", settings.device, as_text,
            "Number or part of a name from `stint devices`; a comma list; all");
  add_watchdog_flag(command, options);
  add_value(
      command, "--device-memory", "SIZE", settings.device_memory,
      [](const std::string& text, const std::string& flag) {
        return with_unit<std::uint64_t>(CLI::AsSizeValue(true), text, flag, "512MiB or 2GB");
      },
      "The most device memory to use");
}

constexpr const char* program_group = "For a program";

// Declares the flags of `exec` that `resume` also takes for a program.
void add_program_flags(CLI::App& command, Options& options) {
  const std::string group = program_group;
  command.add_option("--whole", options.whole_kernels, "Never cut this kernel's launches")
      ->type_name("KERNEL")
      ->allow_extra_args(false)
      ->group(group);
  command
      .add_flag("--inexact", options.inexact, "Go on when racing kernels give other bytes the second time")
      ->group(group);
  command
      .add_flag("--ignore-padding", options.ignores_padding,
                "For this resume, take uploads and structs with other bytes as unchanged")
      ->group(group);
  add_value(
      command, "--history", "SIZE", options.history_bytes,
      [](const std::string& text, const std::string& flag) {
        return text == "0"
                   ? 0
                   : with_unit<std::uint64_t>(CLI::AsSizeValue(true), text, flag, "512MiB or 20GB, or 0");
      },
      "The most to keep for `resume` (default: half the free disk; 0: none)")
      ->group(group);
  add_value(command, "--grace", "TIME", options.grace, parse_time,
            "How long the program has to end after a stop (default: 30s)")
      ->group(group);
  command.add_flag("--quiet", options.quiet, "Show only failures and warnings")->group(group);
  // Only `check` gives this, to the supervisors that it starts.
  command.add_flag("--rehearsal", options.is_rehearsal)->group("");
}

CLI::Option* add_suspend_flag(CLI::App& command, Settings& settings) {
  return command
      .add_option_function<std::vector<std::string>>(
          "--suspend", [&settings](const std::vector<std::string>& kernels) { settings.suspend = kernels; },
          "Stop inside this kernel's work-items from the start (default: once they prove long)")
      ->type_name("KERNEL|all")
      ->allow_extra_args(false);
}

// Declares the flags that `exec`, `run` and `resume` share.
void add_supervising_flags(CLI::App& command, Options& options) {
  Settings& settings = options.settings;
  add_value(command, "--slice", "TIME", settings.slice, parse_time,
            "How long a slice should take (default: 20ms)");
  add_suspend_flag(command, settings);
  add_value(command, "--checkpoint-every", "TIME", settings.checkpoint_every, parse_time,
            "Bounds what a reset or kill loses (default: 1s, or longer if that costs over 1%)");
  add_value(command, "--sync-every", "TIME", settings.sync_every, parse_time,
            "Bounds what a power cut loses (default: 60s)");
  add_value(
      command, "--reset-limit", "N/TIME|off", settings.reset_limit,
      [](const std::string& text, const std::string& flag) {
        if (text == "off") return ResetLimit();
        const auto [count, window] = split_at_slash(text, flag, "3/60s, or off");
        if (parse_count(count, flag) == 0) refuse("{} must allow at least one failure.", flag);
        return ResetLimit{parse_count(count, flag), parse_time(window, flag)};
      },
      "The most device failures in any window (default: 3/60s under a watchdog)");
  add_value(command, "--stop-after", "TIME", options.stop_after, parse_time,
            "Checkpoint and exit 75 after this long");
  command.add_flag("--queue", options.queue, "Wait until none of your other runs has the device");
  command.add_flag_function(
      "--allow-sleep", [&settings](std::int64_t given) { settings.allow_sleep = given > 0; },
      "Let the PC sleep when it is idle");
}

// Declares the flags that only `run` and `resume` have.
void add_running_flags(CLI::App& command, Options& options) {
  add_supervising_flags(command, options);
  Settings& settings = options.settings;
  add_value(
      command, "--recheck", "PERCENT", settings.recheck_percent,
      [](const std::string& text, const std::string& flag) {
        double percent = 0;
        const bool read = CLI::detail::lexical_cast(text.substr(0, text.find_last_not_of('%') + 1), percent);
        if (!read || !(percent >= 0 && percent <= 100))
          refuse("{} takes a number from 0 to 100, and got \"{}\".", flag, text);
        return percent;
      },
      "Share of the work to do twice and compare (default: 0)");
  add_value(command, "--expect-rows", "N", settings.expect_rows, parse_count,
            "A stream that ends with fewer rows exits 75");
  command.add_flag("--replay", options.replay, "Standard input starts from its first row again");
}

struct Command {
  const char* name;
  ExitCode (*function)(const Options&);
  const char* summary;
  const char* example;
  void (*declare)(CLI::App&, Options&);
};

void add_target(CLI::App& command, Options& options, const char* name, const char* help) {
  command.add_option(name, options.target, help)->required()->type_name("");
}

// A command that only reads may leave this out.
void add_run_to_read(CLI::App& command, Options& options, const char* name, const std::string& help) {
  command.add_option(name, options.target, help + " (default: the one run here)")->type_name("");
}

void add_shape_flags(CLI::App& command, Options& options) {
  add_value(command, "--shape", "N,N...", options.shape, parse_shape,
            "Read the buffer as this shape, rows first");
  add_value(command, "--type", "TYPE", options.type, as_text,
            "Read it as this type, such as float or uchar4");
}

ExitCode help_command(const Options& options);
ExitCode completion_command(const Options& options);

CLI::Option* add_tolerance_flag(CLI::App& command, Options& options, const char* help) {
  return command.add_option("--tolerance", options.tolerance, help)
      ->type_name("X")
      ->check([](const std::string& text) { return text.starts_with('-') ? "it cannot be negative" : ""; });
}

const std::array all_commands{
    Command{"exec", exec_command, "Run an OpenCL program as it is, through resets and under the watchdog",
            "stint exec -- python3 fit.py data.npy",
            [](CLI::App& command, Options& options) {
              command.add_option("PROGRAM", options.program, "After --, the program and its arguments")
                  ->type_name("");
              add_value(command, "--dir", "DIR", options.dir, as_text,
                        "The run's folder (default: PROGRAM's name with .run, here)");
              command.add_flag("--fresh", options.fresh, "Start over, if the folder holds an unfinished run");
              add_program_flags(command, options);
              add_watchdog_flag(command, options);
              add_supervising_flags(command, options);
            }},
    Command{"run", run_command, "Run a job to its end, or go on with its run",
            "stint run heat.toml --set alpha=0.1",
            [](CLI::App& command, Options& options) {
              add_target(command, options, "JOB", "The job file");
              add_value(command, "--dir", "DIR", options.dir, as_text,
                        "The run's folder (default: JOB's name with .run)");
              command.add_flag("--fresh", options.fresh, "Start over, if the folder holds a run");
              command.add_flag("--amend", options.amend, "Go on from the run's state with the edited job")
                  ->excludes("--fresh");
              command.add_flag("--dry-run", options.dry_run,
                               "Show arguments, ranges and sizes, and run nothing");
              add_value(command, "--shard", "K/N", options.shard, parse_shard, "Do part K (from 0) of N");
              add_job_flags(command, options, true);
              add_running_flags(command, options);
            }},
    Command{"resume", resume_command, "Go on with a run, with the flags last used",
            "stint resume python3.run\n  stint resume heat.run --steps 200000\n  stint resume --all",
            [](CLI::App& command, Options& options) {
              command.add_option("DIR", options.target, "The run's folder")->type_name("");
              command.add_flag("--all", options.all, "Resume each of your interrupted runs, in a queue");
              add_value(command, "--steps", "N", options.steps, parse_count,
                        "Raise the count of steps, also of a finished run");
              command.add_flag("--more", options.more, "Take more rows of a stream, also in a finished run");
              add_job_flags(command, options, false);
              add_running_flags(command, options);
              add_program_flags(command, options);
            }},
    Command{"stop", stop_command, "End a run at a checkpoint, so that it can be resumed",
            "stint stop python3.run\n  stint stop render.run --finish",
            [](CLI::App& command, Options& options) {
              add_target(command, options, "DIR", "The run's folder");
              command.add_flag("--finish", options.finish,
                               "Have a job complete its step and write its results instead");
              command.add_flag("--force", options.force, "Stop even if a resume would have to do work again");
            }},
    Command{
        "pause", pause_command, "Free a run's device until `stint resume`", "stint pause render.run",
        [](CLI::App& command, Options& options) { add_target(command, options, "DIR", "The run's folder"); }},
    Command{"set", set_command, "Change params of a running or stopped job, from its next step on",
            "stint set heat.run alpha=0.1",
            [](CLI::App& command, Options& options) {
              add_target(command, options, "DIR", "The run's folder");
              command.add_option("PARAMS", options.sets, "Each is a NAME=VALUE")->required()->type_name("");
            }},
    Command{"import", import_command, "Replace a buffer of a running or stopped job, from its next step on",
            "stint import heat.run grid plate.npy",
            [](CLI::App& command, Options& options) {
              add_target(command, options, "DIR", "The run's folder");
              add_value(command, "BUFFER", "", options.buffer, as_text, "The buffer's name")->required();
              add_value(command, "FILE", "", options.from, as_text,
                        "Any file that the job's `file` could name")
                  ->required();
            }},
    Command{"status", status_command, "Show how a run stands", "stint status heat.run --watch",
            [](CLI::App& command, Options& options) {
              add_run_to_read(command, options, "DIR", "The run's folder");
              command.add_flag("--watch", options.follow, "Keep showing it while it runs");
            }},
    Command{"log", log_command, "Tell what has happened to a run", "stint log heat.run --follow",
            [](CLI::App& command, Options& options) {
              add_run_to_read(command, options, "DIR", "The run's folder");
              command.add_flag("--follow", options.follow, "Keep telling while it runs");
            }},
    Command{"list", list_command, "List your runs, with their state, progress and size", "stint list --json",
            [](CLI::App&, Options&) {}},
    Command{"clean", clean_command, "Delete what finished runs no longer need, but never results",
            "stint clean\n  stint clean --force old.run",
            [](CLI::App& command, Options& options) {
              command.add_option("DIR", options.folders, "The runs' folders (default: all of yours)")
                  ->type_name("");
              command.add_flag("--force", options.force,
                               "Delete the named runs, finished or not, but for their results");
            }},
    Command{"inspect", inspect_command, "Show what a checkpoint holds",
            "stint inspect heat.run --buffer grid --against right.npy --tolerance 1e-6",
            [](CLI::App& command, Options& options) {
              add_run_to_read(command, options, "DIR|FILE", "A run's folder, a checkpoint or a .npy file");
              add_value(command, "--buffer", "NAME", options.buffer, as_text, "Show this buffer's values");
              auto* against = add_value(command, "--against", "FILE", options.against, as_text,
                                        "Compare with a run, a checkpoint or a .npy file");
              add_tolerance_flag(command, options, "The largest absolute difference that counts as none")
                  ->needs(against);
              add_shape_flags(command, options);
            }},
    Command{"export", export_command, "Write one buffer of the newest checkpoint to a file",
            "stint export heat.run grid grid.png --follow\n"
            "  stint export python3.run blur.pixels now.png --shape 512,512 --type float",
            [](CLI::App& command, Options& options) {
              add_run_to_read(command, options, "DIR|FILE", "A run's folder, a checkpoint or a .npy file");
              add_value(command, "BUFFER", "", options.buffer, as_text,
                        "The buffer's name, as `stint inspect` shows it")
                  ->required();
              command
                  .add_option(
                      "OUT", options.out,
                      ".npy, .csv, .png, or anything else for raw values; - is CSV on standard output")
                  ->type_name("");
              command.add_flag("--follow", options.follow, "Write it again at each checkpoint");
              add_shape_flags(command, options);
            }},
    Command{"verify", verify_command, "Check every checksum", "stint verify heat.run",
            [](CLI::App& command, Options& options) {
              add_run_to_read(command, options, "DIR|FILE", "A run's folder or a checkpoint");
            }},
    Command{"check", check_command, "Tell whether a program or a job is safe to leave alone",
            "stint check -- python3 fit.py data.npy\n  stint check heat.toml",
            [](CLI::App& command, Options& options) {
              command
                  .add_option("JOB", options.target, "The job file; or after --, a program and its arguments")
                  ->type_name("");
              add_job_flags(command, options, true);
              add_value(command, "--stop-after", "TIME", options.stop_after, parse_time,
                        "How long the program runs the first time (default: 30s)")
                  ->group(program_group);
              add_suspend_flag(command, options.settings)->group(program_group);
              add_program_flags(command, options);
              add_tolerance_flag(command, options,
                                 "The largest absolute difference between floats that counts as none");
            }},
    Command{"devices", devices_command, "List the devices and their watchdogs", "stint devices --check",
            [](CLI::App& command, Options& options) {
              command.add_flag("--check", options.check,
                               "Also check that Stint works on each device's driver");
            }},
    Command{
        "init", init_command, "Write out an example, or draft a job for your kernels",
        "stint init mandelbrot\n  stint init --from blur.cl --options \"-DRADIUS=3 -I include\"",
        [](CLI::App& command, Options& options) {
          command.add_option("EXAMPLE", options.target, "Its name; leave it out for a list")->type_name("");
          add_value(command, "DIR", "", options.dir, as_text,
                    "Where to write (default: a folder of the example's name)");
          auto* from = add_value(command, "--from", "FILE.cl", options.from, as_text,
                                 "Draft job.toml for these kernels, beside them or in DIR");
          command.add_option("--options", options.build_options, "The build options that those kernels need")
              ->type_name("TEXT")
              ->needs(from);
        }},
    Command{"merge", merge_command, "Join finished shards into OUT/results",
            "stint merge all heat.shard-*.run",
            [](CLI::App& command, Options& options) {
              add_target(command, options, "OUT", "The folder to write");
              command.add_option("DIR", options.folders, "Every shard's folder")->required()->type_name("");
            }},
    Command{"completion", completion_command, "Print a script with which a shell completes Stint's commands",
            "stint completion bash",
            [](CLI::App& command, Options& options) {
              add_target(command, options, "SHELL", "bash, zsh or powershell");
            }},
    Command{"help", help_command, "List the commands, or describe one", "stint help exec",
            [](CLI::App& command, Options& options) {
              command.add_option("COMMAND", options.target, "The command to describe")->type_name("");
              command.add_flag("--man", options.as_manual_page, "Print the manual page, for man(1)");
            }},
};

std::vector<std::string> command_names() {
  return list_of(all_commands, [](const Command& command) { return std::string(command.name); });
}

// The parser will fill `options`.
void declare_commands(CLI::App& app, Options& options) {
  app.name("stint");
  app.description("Stint runs long OpenCL programs and jobs through driver resets, crashes and reboots.");
  app.set_version_flag("--version", fmt::format("stint {}", stint_version()));
  app.require_subcommand(0, 1);
  app.allow_windows_style_options(false);
  app.get_formatter()->column_width(31);
  for (const auto& command : all_commands) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary)
                            ->footer(fmt::format("Example:\n  {}", command.example));
    command.declare(parser, options);
    // The standard output of `exec` belongs to the program, and the other two print no report.
    if (command.function != exec_command && command.function != help_command &&
        command.function != completion_command)
      parser.add_flag("--json", options.json, "Write JSON to standard output");
  }
  app.footer(
      "Example:\n  stint check -- python3 fit.py\n  stint exec -- python3 fit.py\n"
      "  stint init mandelbrot\n  stint run mandelbrot/job.toml");
}

Description describe_commands() {
  CLI::App app;
  Options unused;
  declare_commands(app, unused);
  Description stint{app.get_description()};
  for (const auto& command : all_commands) {
    auto& described = stint.commands.emplace_back(CommandDescription{command.name, command.summary});
    for (const auto& line : CLI::detail::split(command.example, '\n'))
      described.examples.push_back(CLI::detail::trim_copy(line));
    for (const auto* option : app.get_subcommand(command.name)->get_options()) {
      if (option->get_group().empty()) continue;  // It is hidden.
      const bool has_value = option->nonpositional() && option->get_expected_min() > 0;
      described.arguments.push_back({option->get_name(), has_value ? option->get_type_name() : "",
                                     option->get_description(), option->get_required(),
                                     option->get_expected_max() > 1});
    }
    if (command.function == help_command) described.words = command_names();
    if (command.function == completion_command) described.words = completed_shells();
    if (command.function == init_command) described.words = example_names();
  }
  return stint;
}

ExitCode help_command(const Options& options) {
  if (options.as_manual_page) {
    print_answer(manual_page(describe_commands()));
    return ExitCode::done;
  }
  if (options.target.empty()) return run_command_line({"--help"});
  if (std::ranges::count(command_names(), options.target) == 0)
    refuse("There is no command '{}'. {}", options.target, suggestion(options.target, command_names()));
  return run_command_line({options.target, "--help"});
}

ExitCode completion_command(const Options& options) {
  print_answer(completion_script(describe_commands(), options.target));
  return ExitCode::done;
}

// Gives a command that only reads the one run in the current folder, if the command line names none.
void supply_run(const Command& command, const CLI::App& parser, Options& options) {
  if (command.function == export_command && parser.count("OUT") == 0) {
    const Path first = to_path(options.target);
    if (is_file(first) || holds_run({first})) refuse("OUT is required\nSee: stint export --help");
    options.out = *std::exchange(options.buffer, options.target);
    options.target = only_run_here();
  }
  const std::array readers{status_command, log_command, inspect_command, verify_command};
  const auto is_given = [](const CLI::Option* option) { return !option->nonpositional(); };
  if (std::ranges::count(readers, command.function) > 0 &&
      std::ranges::none_of(parser.parse_order(), is_given))
    options.target = only_run_here();
}

// Dropping a job file or a run's folder on the program gives just its path.
void supply_command(std::vector<std::string>& arguments) {
  const auto names = command_names();
  if (arguments.empty() || arguments[0].starts_with('-') ||
      std::ranges::find(names, arguments[0]) != names.end())
    return;
  const Path dropped = to_path(arguments[0]);
  if (!path_exists(dropped))
    refuse("There is no command or file '{}'. {}", arguments[0], suggestion(arguments[0], names));
  arguments.insert(arguments.begin(), is_folder(dropped) ? "resume" : "run");
}

// The parser must not see a program's arguments, because it gives some characters a meaning.
std::vector<std::string> take_program(std::vector<std::string>& arguments) {
  if (arguments.empty() || (arguments.front() != "exec" && arguments.front() != "check")) return {};
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return {};
  std::vector<std::string> program(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return program;
}

}  // namespace

ExitCode run_command_line(std::vector<std::string> arguments) {
  CLI::App app;
  Options options;
  declare_commands(app, options);
  supply_command(arguments);
  auto program = take_program(arguments);
  if (!program.empty()) {
    options.flags.assign(arguments.begin() + 1, arguments.end());
    std::erase(options.flags, "--json");
  }
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print_answer(text.str());
    return ExitCode::done;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    refuse("{}\nSee: stint {}--help", error.what(), chosen.empty() ? "" : chosen.front()->get_name() + " ");
  }
  if (app.got_subcommand("exec") && (program.empty() || !options.program.empty()))
    refuse(
        "Put -- between Stint's flags and the program.\nFor example: stint exec --quiet -- python3 fit.py");
  options.program = std::move(program);
  for (const auto& command : all_commands) {
    if (!app.got_subcommand(command.name)) continue;
    const CLI::App& parser = *app.get_subcommand(command.name);
    options.has_flags = std::ranges::any_of(parser.parse_order(), [](const auto* given) {
      return given->nonpositional() && given->get_name() != "--json" && given->get_name() != "--all";
    });
    options.has_program_flags = std::ranges::any_of(
        parser.parse_order(), [](const auto* given) { return given->get_group() == program_group; });
    supply_run(command, parser, options);
    return command.function(options);
  }
  refuse("{}", app.help());
}

}  // namespace stint
