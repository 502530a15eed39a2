#include "cli/program.hpp"

#include <unistd.h>

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstring>

#include "cli/completion.hpp"
#include "cli/job_commands.hpp"
#include "io/text.hpp"
#include "jobs/run.hpp"
#include "tools/score/score.hpp"

namespace marey::cli {
namespace {

enum ExitStatus { showed_help = -1, done = 0, failed = 1, wrong_usage = 2, interrupted = 130 };

/// Parses the arguments that follow the program's name, which runs the command's callback.
int parse(CLI::App& app, std::vector<std::string> arguments) {
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    return done;
  } catch (const CLI::ParseError& error) {
    if (const auto unknown = describe_unknown_word(app); unknown && error.get_exit_code() != 0)
      throw UsageError(*unknown);
    return app.exit(error) == 0 ? showed_help : wrong_usage;
  }
}

/// Runs a program, and turns what it throws into a message and an exit status.
int guarded(const std::string& name, const std::function<int()>& program) {
  const auto fail = [&](const char* message, ExitStatus status) {
    std::fprintf(stderr, "%s: %s\n", name.c_str(), message);
    return status;
  };
  try {
    return std::max<int>(program(), done);
  } catch (const Interrupted& error) {
    return fail(error.what(), interrupted);
  } catch (const UsageError& error) {
    return fail(error.what(), wrong_usage);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", failed);
  } catch (const std::exception& error) {
    return fail(error.what(), failed);
  }
}

[[noreturn]] void hand_over_to_python(std::vector<std::string> arguments) {
  const char* named = std::getenv("MAREY_PYTHON");
  const std::string python = named != nullptr ? named : "python3";
  arguments.insert(arguments.begin(), {python, "-c", R"(import sys
try:
    import distributed, marey._cluster
except ImportError as error:
    sys.exit(f"marey: --scheduler takes Marey's Python package with its extra 'cluster': {error}")
sys.exit(marey._cluster.main(sys.argv[1:])))"});
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  throw io::file_error(
      python, fmt::format("{}; --scheduler takes Python, with Marey's package", std::strerror(errno)));
}

int run_marey(const std::vector<std::string>& arguments, const tools::Cluster& cluster) {
  CLI::App app("Motion analysis on any OpenCL device", "marey");
  app.set_version_flag("--version", "marey " + version());
  app.require_subcommand(0, 1);
  app.footer("`marey JOB --help` lists a job's options, with an example. To see it work:\n  marey demo");
  add_job_commands(app, [&] {
    if (!cluster) hand_over_to_python(arguments);
    return cluster;
  });
  add_tune_command(app);

  int status = done;
  add_devices_command(app, [&] { status = failed; });

  std::string result;
  std::string truth;
  tools::DisparityTruth disparity;
  int offset = 0;
  CLI::App* score = app.add_subcommand("score", "Compare joints, flow, disparity or masks with their truth");
  score
      ->add_option(
          "result", result,
          "joints as CSV or TRC, flow as .flo or KITTI PNG, disparity as PFM, or masks as an image, a folder "
          "or a video")
      ->required();
  score->add_option("--truth", truth, "the same, as it should be")->required();
  score
      ->add_option("--truth-scale", disparity.scale,
                   "what an image of true disparities was multiplied by; default 1, or 256 for 16 bits")
      ->check(CLI::PositiveNumber);
  score->add_option("--mask", disparity.mask, "score disparity only where this image is white");
  score->add_option("--offset", offset, "for masks: the truth's frame numbers less the result's");
  score->footer("Example:\n  marey score demo/joints.csv --truth demo/scene/truth.csv");
  score->callback([&] { fmt::print("{}\n", tools::describe_score(result, truth, disparity, offset)); });

  app.add_subcommand("completion", "Print the script with which bash completes marey's commands")
      ->footer("Example:\n  source <(marey completion)")
      ->callback([&] { fmt::print("{}", completion_script(app)); });

  if (const int parsed = parse(app, {arguments.begin() + 1, arguments.end()}); parsed != done) return parsed;
  if (!app.get_subcommands().empty()) return status;
  fmt::print(stderr, "{}", app.help());
  return wrong_usage;
}

int run_own_job(const jobs::KnownJob& job, std::vector<std::string> arguments) {
  const std::string& name = job.about.name;
  const std::string mode = arguments.empty() ? "" : arguments.front();
  const bool has_mode = mode == "view" || mode == "profile" || mode == "batch";
  CLI::App app("", has_mode ? name + " " + mode : name);
  if (mode == "view") {
    make_view_command(app, job);
  } else if (mode == "profile") {
    make_profile_command(app, job);
  } else if (mode == "batch") {
    make_batch_command(app, job, []() -> tools::Cluster {
      throw UsageError("--scheduler is for Marey's own jobs, which are all that a cluster's workers have");
    });
  } else {
    make_run_command(app, job);
    app.footer(
        app.get_footer() +
        fmt::format("\n\n`{0} view` plays it in a window, `{0} profile` times it, and `{0} batch` runs it "
                    "over many inputs.\nEach has its own --help.",
                    name));
  }
  return parse(app, {arguments.begin() + (has_mode ? 1 : 0), arguments.end()});
}

}  // namespace

int marey_main(const std::vector<std::string>& arguments, const tools::Cluster& cluster) {
  return guarded("marey", [&] { return run_marey(arguments, cluster); });
}

int own_job_main(const std::string& command, const std::vector<std::string>& arguments, const MakeJob& make) {
  std::string name = command;
  return guarded(name, [&] {
    name = make()->about().name;
    jobs::add_job(make, command.empty() ? name : command);
    return run_own_job(jobs::find_job(name), arguments);
  });
}

}  // namespace marey::cli

int marey::job_main(int argc, const char* const* argv, const MakeJob& make) {
  return cli::own_job_main(argc > 0 ? io::shell_word(argv[0]) : "", {argv + std::min(argc, 1), argv + argc},
                           make);
}
