#include "cli/job_commands.hpp"

#include "cli/table_options.hpp"
#include "cli/terminal.hpp"
#include "tools/batch/batch.hpp"
#include "tools/profile/profile.hpp"
#include "tools/tune/tune.hpp"
#include "viewer/viewer.hpp"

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

/// Sets the command's `own` parameters, and leaves the rest to the job.
JobRequest request_without(const Parameters& own, JobRequest::Make make, CLI::App& command,
                           const TableOptions& options) {
  JobRequest request = request_of(make, command, options);
  options.apply_to(own);
  for (const Parameter& parameter : own) request.given.erase(parameter.name);
  return request;
}

void open_viewer([[maybe_unused]] const JobRequest& request, [[maybe_unused]] const ViewOptions& options,
                 [[maybe_unused]] Terminal& terminal) {
#ifdef MAREY_HAS_VIEWER
  view(request, options, terminal);
#else
  throw Error("this marey was built without the viewer; docs/viewer.md lists the packages that it takes");
#endif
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
  about.example = about.example.substr(0, about.example.find(" --out"));
  const auto [command, options] =
      add_command(profile, about, [make](CLI::App& parsed, const TableOptions& given, Terminal& terminal) {
        ProfileOptions own;
        profile_job(request_without(own.parameters(), make, parsed, given), own, terminal);
      });
  Parameters parameters = job->parameters();
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.name == "out"; });
  options->add(parameters);
  options->add(ProfileOptions().parameters(), "Profiling");
  add_shared_options(*command, *options);
  command->get_option("--out")->take_last();  // A job's own may repeat.
}

void add_batched_job(CLI::App& batch, JobRequest::Make make) {
  const auto job = make();
  Job::About about = job->about();
  const Parameters parameters = parameters_in_batch(*job);
  const std::map<std::string, std::string> trials{
      {"body", "--rig calibration.toml --views '{}/cam*.mp4' --backgrounds empty?.mp4 --write '{name}.trc'"},
      {"hull", "--rig calibration.toml --views '{}/cam*.mp4' --backgrounds empty?.mp4"},
      {"register", "--a '{}/before.jpg' --b '{}/after.jpg'"},
      {"stereo", "--left '{}/left.mp4' --right '{}/right.mp4'"},
      {"depth", "--rig '{}/sparse/0' --views '{}/images'"},
      {"calibrate", "--views '{}/cam*.mp4' --board 9x6 --square 0.025"}};
  about.example = "marey batch " + about.name +
                  (trials.contains(about.name) ? " trials/* " + trials.at(about.name) : " clips/*.mp4") +
                  (make == make_filter_job ? " --apply grey sobel --write edges.mp4" : "") + " --out results";
  const auto [command, options] =
      add_command(batch, about, [make](CLI::App& parsed, const TableOptions& given, Terminal& terminal) {
        BatchOptions own;
        run_batch(request_without(own.parameters(), make, parsed, given), own, terminal);
      });
  options->add(BatchOptions().parameters(), "Batch");
  options->add(parameters);
  add_shared_options(*command, *options);
}

/// Outputs are only what the viewer offers to export to, so none is required.
void add_viewed_job(CLI::App& view, const TableOptions& before_job, JobRequest::Make make) {
  const auto job = make();
  Job::About about = job->about();
  about.example.insert(about.example.find(' '), " view");
  about.example = about.example.substr(0, about.example.find(" --out"));
  const auto [command, options] = add_command(
      view, about, [make, &before_job](CLI::App& parsed, const TableOptions& given, Terminal& terminal) {
        ViewOptions own;
        before_job.apply_to(own.parameters());
        open_viewer(request_without(own.parameters(), make, parsed, given), own, terminal);
      });
  Parameters parameters = job->parameters();
  for (Parameter& parameter : parameters) {
    if (parameter.is_output && parameter.role == Parameter::Role::required_file)
      parameter.role = Parameter::Role::optional_file;
  }
  options->add(parameters);
  options->add(ViewOptions().parameters(), "Viewing");
  add_shared_options(*command, *options);
}

}  // namespace

void add_job_commands(CLI::App& app) {
  for (const auto make : job_makers) add_job(app, make);

  CLI::App* batch =
      app.add_subcommand("batch", "Run a job over many clips or trials, here or on a Dask cluster");
  batch->require_subcommand(1)->footer("Example:\n  marey batch motion clips/*.mp4 --out results");
  for (const auto make : job_makers) {
    if (make != make_rig_job && make != make_demo_job) add_batched_job(*batch, make);
  }

  CLI::App* profile = app.add_subcommand("profile", "Time a job under each placement, and write a report");
  profile->require_subcommand(1)->footer(
      "Example:\n  marey profile demo --preset paper --sweep particles=50,100,200,400");
  for (const auto make : job_makers) {
    if (make != make_rig_job && make != make_calibrate_job) add_profiled_job(*profile, make);
  }
}

void add_view_command(CLI::App& app) {
  CLI::App* view =
      app.add_subcommand("view", "Play a job in a window: see its results, tune it, and watch where it runs");
  view->require_subcommand(0, 1)->footer(
      "Example:\n  marey view motion drive.mp4\nWith no job, it opens the demo.");
  const auto options = std::make_shared<TableOptions>(*view);
  options->add(ViewOptions().parameters());
  view->callback([=] {
    if (!view->get_subcommands().empty()) return;
    ViewOptions own;
    options->apply_to(own.parameters());
    Terminal terminal(false);
    open_viewer({make_demo_job}, own, terminal);
  });
  for (const auto make : job_makers) add_viewed_job(*view, *options, make);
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
