#include "cli/job_commands.hpp"

#include "cli/table_options.hpp"
#include "cli/terminal.hpp"
#include "engine/profile/profile.hpp"
#include "engine/tune/tune.hpp"

namespace marey::cli {
namespace {

constexpr auto shared_group = "Around any job";

/// Adds a command that hands `act` its options and the terminal.
template <class Act>
std::pair<CLI::App*, TableOptions*> add_command(CLI::App& app, const Job::About& about, const Act& act) {
  CLI::App* command = app.add_subcommand(about.name, about.summary)->footer("Example:\n  " + about.example);
  const auto options = std::make_shared<TableOptions>(*command);
  command->callback([=] {
    Terminal terminal(command->get_option("--quiet")->as<bool>());
    act(*command, *options, terminal);
  });
  return {command, options.get()};
}

void add_quiet(CLI::App& command, const std::string& group) {
  command.add_flag("--quiet")->description("print nothing but warnings and errors")->group(group);
}

void add_shared_options(CLI::App& command, TableOptions& options) {
  options.add(RunOptions().parameters(), shared_group);
  command.add_option("--config", "read settings from this file; options override it")
      ->type_name("F.toml")
      ->group(shared_group);
  add_quiet(command, shared_group);
}

JobRequest request_of(JobRequest::Make make, CLI::App& command, const TableOptions& options) {
  return {make, options.given(), command.get_option("--config")->as<std::string>()};
}

void add_job(CLI::App& app, JobRequest::Make make) {
  const auto job = make();
  const auto [command, options] =
      add_command(app, job->about(), [make](CLI::App& parsed, const TableOptions& given, Terminal& terminal) {
        request_of(make, parsed, given).run(terminal);
      });
  options->add(job->parameters());
  add_shared_options(*command, *options);
}

void add_profiled_job(CLI::App& profile, JobRequest::Make make) {
  const auto job = make();
  Job::About about = job->about();
  about.example.insert(about.example.find(' '), " profile");
  const auto [command, options] =
      add_command(profile, about, [make](CLI::App& parsed, const TableOptions& given, Terminal& terminal) {
        ProfileOptions own;
        JobRequest request = request_of(make, parsed, given);
        given.apply_to(own.parameters());
        for (const Parameter& parameter : own.parameters()) request.given.erase(parameter.name);
        profile_job(request, own, terminal);
      });
  Parameters parameters = job->parameters();
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.name == "out"; });
  options->add(parameters);
  options->add(ProfileOptions().parameters(), "Profiling");
  add_shared_options(*command, *options);
  command->get_option("--out")->take_last();  // A job's own may repeat.
}

}  // namespace

void add_job_commands(CLI::App& app) {
  constexpr std::array makers{make_corners_job, make_track_job,  make_motion_job, make_background_job,
                              make_flow_job,    make_filter_job, make_body_job,   make_hull_job,
                              make_rig_job,     make_demo_job};
  for (const auto make : makers) add_job(app, make);

  CLI::App* profile = app.add_subcommand("profile", "Time a job under each placement, and write a report");
  profile->require_subcommand(1)->footer(
      "Example:\n  marey profile demo --preset paper --sweep particles=50,100,200,400");
  for (const auto make : makers) {
    if (make != make_rig_job) add_profiled_job(*profile, make);
  }
}

void add_tune_command(CLI::App& app) {
  const Job::About about{
      "tune", "Find the fastest kernels for this machine's devices, and store their profiles", "marey tune"};
  const auto [command, options] =
      add_command(app, about, [](CLI::App& /*parsed*/, const TableOptions& given, Terminal& terminal) {
        TuneOptions own;
        given.apply_to(own.parameters());
        tune_devices(own, terminal);
      });
  options->add(TuneOptions().parameters());
  add_quiet(*command, "Options");
}

}  // namespace marey::cli
