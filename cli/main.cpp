#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <list>

#include "cli/devices_command.hpp"
#include "cli/terminal.hpp"
#include "engine/jobs/score.hpp"

namespace marey::cli {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2, interrupted = 130 };

/// A job as a subcommand, with an option for each row of its table.
class JobCommand {
 public:
  JobCommand(CLI::App& app, std::unique_ptr<Job> job) : job_(std::move(job)) {
    const Job::About about = job_->about();
    command_ = app.add_subcommand(about.name, about.summary);
    command_->footer("Example:\n  " + about.example);
    for (Parameter& parameter : job_->parameters()) add(std::move(parameter), "Options");
    for (Parameter& parameter : options_.parameters()) add(std::move(parameter), "Around any job");
    command_->add_option("--config", options_.config, "read settings from this file; options override it")
        ->type_name("F.toml")
        ->group("Around any job");
    command_->add_flag("--quiet", quiet_, "print nothing but errors")->group("Around any job");
    command_->callback([this] { run(); });
  }

 private:
  void add(Parameter parameter, const std::string& group) {
    using Role = Parameter::Role;
    const Parameter::Value value = parameter.get();
    const std::string values = parameter.describe_values();
    const std::string help = values.empty() ? parameter.help : fmt::format("{} ({})", parameter.help, values);
    const std::string name = (parameter.role == Role::operand ? "" : "--") + parameter.name;

    CLI::Option* option = nullptr;
    if (std::holds_alternative<bool>(value)) {
      option = command_->add_flag(name)->description(help)->take_last();
    } else {
      option = command_->add_option(name, help);
      option->type_name(parameter.role != Role::setting ? parameter.unit
                        : parameter.choices.empty()     ? "N"
                                                        : "NAME");
      if (!std::holds_alternative<std::vector<std::string>>(value)) {
        if (parameter.role == Role::setting) option->take_last();  // A second file is an error.
      } else if (parameter.unit.ends_with("...")) {
        option->expected(1, -1)->allow_extra_args()->take_all();
      } else {
        option->take_all();
      }
    }
    option->group(group)->required(parameter.role == Role::operand || parameter.role == Role::required_file);
    parameters_.push_back(std::move(parameter));
    given_.push_back(option);
  }

  void run() {
    if (!options_.config.empty()) read_settings(options_.config, parameters_);
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      if (given_[i]->count() > 0) parameters_[i].assign(given_[i]->reduced_results());
    }
    Terminal terminal(quiet_);
    JobRun::execute(*job_, options_, terminal);
  }

  std::unique_ptr<Job> job_;
  RunOptions options_;
  CLI::App* command_ = nullptr;
  Parameters parameters_;
  std::vector<CLI::Option*> given_;
  bool quiet_ = false;
};

int run_program(int argc, char** argv) {
  CLI::App app("Motion analysis on any OpenCL device", "marey");
  app.set_version_flag("--version", "marey " + version());
  app.require_subcommand(0, 1);

  std::list<JobCommand> jobs;
  for (const auto make :
       {make_corners_job, make_track_job, make_motion_job, make_background_job, make_flow_job,
        make_filter_job, make_body_job, make_hull_job, make_rig_job, make_demo_job})
    jobs.emplace_back(app, make());

  int status = done;
  bool as_json = false;
  bool check = false;
  CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices, or say why there are none");
  devices->add_flag("--json", as_json, "print JSON");
  devices->add_flag("--check", check, "run a known-answer test on each");
  devices->callback([&] { status = print_devices(as_json, check) ? done : failed; });

  std::string result;
  std::string truth;
  CLI::App* score = app.add_subcommand("score", "Compare joints, flow or masks with their truth");
  score
      ->add_option("result", result,
                   "joints as CSV or TRC, flow as .flo or KITTI PNG, or masks as a folder or a video")
      ->required();
  score->add_option("--truth", truth, "the same, as it should be")->required();
  score->footer("Example:\n  marey score demo/joints.csv --truth demo/scene/truth.csv");
  score->callback([&] { fmt::print("{}\n", describe_score(result, truth)); });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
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
