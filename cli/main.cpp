#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/completion.hpp"
#include "cli/devices_command.hpp"
#include "cli/job_commands.hpp"
#include "jobs/job_run.hpp"
#include "jobs/score.hpp"

namespace marey::cli {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2, interrupted = 130 };

int run_program(int argc, char** argv) {
  CLI::App app("Motion analysis on any OpenCL device", "marey");
  app.set_version_flag("--version", "marey " + version());
  app.require_subcommand(0, 1);
  app.footer("`marey JOB --help` lists a job's options, with an example. To see it work:\n  marey demo");

  add_job_commands(app);
  add_view_command(app);
  add_tune_command(app);

  int status = done;
  bool as_json = false;
  bool check = false;
  CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices, or say why there are none");
  devices->add_flag("--json", as_json, "print JSON");
  devices->add_flag("--check", check, "run a known-answer test on each");
  devices->footer("Example:\n  marey devices --check");
  devices->callback([&] { status = print_devices(as_json, check) ? done : failed; });

  std::string result;
  std::string truth;
  DisparityTruth disparity;
  CLI::App* score = app.add_subcommand("score", "Compare joints, flow, disparity or masks with their truth");
  score
      ->add_option("result", result,
                   "joints as CSV or TRC, flow as .flo or KITTI PNG, disparity as PFM, or masks as a folder "
                   "or a video")
      ->required();
  score->add_option("--truth", truth, "the same, as it should be")->required();
  score
      ->add_option("--truth-scale", disparity.scale,
                   "what an image of true disparities was multiplied by; default 1, or 256 for 16 bits")
      ->check(CLI::PositiveNumber);
  score->add_option("--mask", disparity.mask, "score disparity only where this image is white");
  score->footer("Example:\n  marey score demo/joints.csv --truth demo/scene/truth.csv");
  score->callback([&] { fmt::print("{}\n", describe_score(result, truth, disparity)); });

  app.add_subcommand("completion", "Print the script with which bash completes marey's commands")
      ->footer("Example:\n  source <(marey completion)")
      ->callback([&] { fmt::print("{}", completion_script(app)); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (const auto unknown = describe_unknown_word(app); unknown && error.get_exit_code() != 0)
      throw UsageError(*unknown);
    return app.exit(error) == 0 ? done : wrong_usage;
  }
  if (!app.get_subcommands().empty()) return status;
  fmt::print(stderr, "{}", app.help());
  return wrong_usage;
}

int fail(const char* message, ExitStatus status) {
  std::fprintf(stderr, "marey: %s\n", message);
  return status;
}

}  // namespace
}  // namespace marey::cli

int main(int argc, char** argv) {
  using namespace marey::cli;
  try {
    return run_program(argc, argv);
  } catch (const marey::Interrupted& error) {
    return fail(error.what(), interrupted);
  } catch (const marey::UsageError& error) {
    return fail(error.what(), wrong_usage);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", failed);
  } catch (const std::exception& error) {
    return fail(error.what(), failed);
  }
}
