#include "cli/job_commands.hpp"

#include "cli/table_options.hpp"
#include "cli/terminal.hpp"
#include "tools/batch/batch.hpp"
#include "tools/check/device_report.hpp"
#include "tools/profile/profile.hpp"
#include "tools/tune/tune.hpp"
#include "viewer/viewer.hpp"

namespace marey::cli {
namespace {

using jobs::JobRequest;
using jobs::KnownJob;

constexpr auto shared_group = "Around any job";

/// Gives a command its help, and a callback that hands `act` its options and the terminal.
template <class Act>
TableOptions& set_up(CLI::App& command, const std::string& summary, const std::string& example,
                     const Act& act) {
  command.description(summary)->footer(example.empty() ? "" : "Example:\n  " + example);
  const auto options = std::make_shared<TableOptions>(command);
  command.callback([=, &command] {
    Terminal terminal(command.get_option("--quiet")->as<bool>());
    act(*options, terminal);
  });
  return *options;
}

void add_quiet(CLI::App& command, const std::string& group) {
  command.add_flag("--quiet")->description("print nothing but warnings and errors")->group(group);
}

void add_shared_options(CLI::App& command, TableOptions& options, const KnownJob& job) {
  options.add(jobs::RunOptions().parameters(), shared_group);
  if (!job.about.has_overlay) command.get_option("--overlay")->group("");  // Hidden, and refused with a hint.
  command.add_option("--config", "read settings from this file; options override it")
      ->type_name("F.toml")
      ->group(shared_group);
  add_quiet(command, shared_group);
}

/// Sets the command's `own` parameters, and leaves the rest to the job.
jobs::JobRequest request_of(const KnownJob& job, CLI::App& command, const TableOptions& options,
                            const Parameters& own = {}) {
  jobs::JobRequest request{job.about.name, options.given(),
                           command.get_option("--config")->as<std::string>()};
  options.apply_to(own);
  for (const Parameter& parameter : own) request.given.erase(parameter.name);
  return request;
}

/// The job's own parameters. Throws if one has the name of a shared one.
Parameters parameters_of(Job& job) {
  jobs::RunOptions shared;
  jobs::all_parameters(job, shared);
  return job.parameters();
}

/// A command with `mode` after the program's name, and without its outputs.
std::string with_mode(std::string command, const char* mode) {
  if (command.empty()) return command;
  command.insert(std::min(command.find(' '), command.size()), std::string(" ") + mode);
  return command.substr(0, command.find(" --out"));
}

void open_viewer([[maybe_unused]] const jobs::JobRequest& request,
                 [[maybe_unused]] const viewer::ViewOptions& options, [[maybe_unused]] Terminal& terminal) {
#ifdef MAREY_HAS_VIEWER
  viewer::view(request, options, terminal);
#else
  throw Error("this marey was built without the viewer; docs/viewer.md lists the packages that it takes");
#endif
}

void add_view_commands(CLI::App& app) {
  CLI::App* view =
      app.add_subcommand("view", "Play a job in a window: see its results, tune it, and watch where it runs");
  view->require_subcommand(0, 1)->footer(
      "Example:\n  marey view motion drive.mp4\nWith no job, it opens the demo.");
  const auto options = std::make_shared<TableOptions>(*view);
  options->add(viewer::ViewOptions().parameters());
  view->callback([=] {
    if (!view->get_subcommands().empty()) return;
    viewer::ViewOptions own;
    options->apply_to(own.parameters());
    Terminal terminal(false);
    open_viewer({"demo"}, own, terminal);
  });
  for (const KnownJob& job : jobs::known_jobs())
    make_view_command(*view->add_subcommand(job.about.name), job, options.get());
}

}  // namespace

void make_run_command(CLI::App& command, const KnownJob& job) {
  TableOptions& options = set_up(command, job.about.summary, job.about.example,
                                 [job, &command](const TableOptions& given, Terminal& terminal) {
                                   request_of(job, command, given).run(terminal);
                                 });
  options.add(parameters_of(*job.make()));
  add_shared_options(command, options, job);
}

void make_profile_command(CLI::App& command, const KnownJob& job) {
  TableOptions& options =
      set_up(command, job.about.summary, with_mode(job.about.example, "profile"),
             [job, &command](const TableOptions& given, Terminal& terminal) {
               tools::ProfileOptions own;
               tools::profile_job(request_of(job, command, given, own.parameters()), own, terminal);
             });
  const auto made = job.make();
  Parameters parameters = parameters_of(*made);
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.has(Parameter::main_output); });
  options.add(parameters);
  options.add(tools::ProfileOptions().parameters(), "Profiling");
  add_shared_options(command, options, job);
  command.get_option("--out")->take_last();  // A job's own may repeat.
}

void make_batch_command(CLI::App& command, const KnownJob& job, const GetCluster& get_cluster) {
  const std::string example =
      fmt::format("{} {} --out results",
                  with_mode(job.command.starts_with("marey ") ? job.command : job.about.name, "batch"),
                  job.about.batch_example.empty() ? "clips/*.mp4" : job.about.batch_example);
  TableOptions& options = set_up(
      command, job.about.summary, example, [=, &command](const TableOptions& given, Terminal& terminal) {
        tools::BatchOptions own;
        const jobs::JobRequest request = request_of(job, command, given, own.parameters());
        tools::run_batch(request, own, terminal, own.scheduler.empty() ? nullptr : get_cluster());
      });
  options.add(tools::BatchOptions().parameters(), "Batch");
  options.add(tools::parameters_in_batch(parameters_of(*job.make())));
  add_shared_options(command, options, job);
}

void make_view_command(CLI::App& command, const KnownJob& job, const TableOptions* before_job) {
  TableOptions& options =
      set_up(command, job.about.summary, with_mode(job.about.example, "view"),
             [=, &command](const TableOptions& given, Terminal& terminal) {
               viewer::ViewOptions own;
               if (before_job != nullptr) before_job->apply_to(own.parameters());
               open_viewer(request_of(job, command, given, own.parameters()), own, terminal);
             });
  // Outputs are only what the viewer offers to export to, so none is required.
  const auto made = job.make();
  Parameters parameters = parameters_of(*made);
  for (Parameter& parameter : parameters) {
    if (parameter.has(Parameter::output) && parameter.role == Parameter::Role::required_file)
      parameter.role = Parameter::Role::optional_file;
  }
  options.add(parameters);
  options.add(viewer::ViewOptions().parameters(), "Viewing");
  add_shared_options(command, options, job);
}

void add_job_commands(CLI::App& app, const GetCluster& get_cluster) {
  const std::vector<KnownJob> all = jobs::known_jobs();
  for (const KnownJob& job : all) make_run_command(*app.add_subcommand(job.about.name), job);

  CLI::App* batch =
      app.add_subcommand("batch", "Run a job over many clips or trials, here or on a Dask cluster");
  batch->require_subcommand(1)->footer("Example:\n  marey batch motion clips/*.mp4 --out results");
  CLI::App* profile = app.add_subcommand("profile", "Time a job under each placement, and write a report");
  profile->require_subcommand(1)->footer(
      "Example:\n  marey profile demo --preset paper --sweep particles=50,100,200,400");
  for (const KnownJob& job : all) {
    if (job.about.can_batch) make_batch_command(*batch->add_subcommand(job.about.name), job, get_cluster);
    if (job.about.can_profile) make_profile_command(*profile->add_subcommand(job.about.name), job);
  }
  add_view_commands(app);
}

void add_tune_command(CLI::App& app) {
  CLI::App& command = *app.add_subcommand("tune");
  const auto summary = "Find the fastest kernels for this machine's devices, and store their profiles";
  TableOptions& options =
      set_up(command, summary, "marey tune", [](const TableOptions& given, Terminal& terminal) {
        tools::TuneOptions own;
        given.apply_to(own.parameters());
        tools::tune_devices(own, terminal);
      });
  options.add(tools::TuneOptions().parameters());
  add_quiet(command, "Options");
}

void add_devices_command(CLI::App& app, const std::function<void()>& on_failed_check) {
  CLI::App& command = *app.add_subcommand("devices");
  TableOptions& options = set_up(command, "List the OpenCL devices, or say why there are none",
                                 "marey devices --check --report my-gpu.json",
                                 [=](const TableOptions& given, Terminal& terminal) {
                                   tools::DevicesOptions own;
                                   given.apply_to(own.parameters());
                                   if (!tools::report_devices(own, terminal)) on_failed_check();
                                 });
  options.add(tools::DevicesOptions().parameters());
  add_quiet(command, "Options");
}

}  // namespace marey::cli
