#include "jobs/request.hpp"

#include <fmt/format.h>

#include "io/text.hpp"
#include "jobs/runner.hpp"
#include "jobs/settings_file.hpp"

namespace marey::jobs {

Parameters all_parameters(Job& job, RunOptions& options) {
  Parameters parameters = job.parameters();
  std::ranges::move(options.parameters(), std::back_inserter(parameters));
  // Those of the command line itself, and of `view`, `profile` and `batch`.
  std::set<std::string> names{"config", "quiet", "help",    "version", "screenshot", "status",    "paused",
                              "scale",  "sweep", "seconds", "items",   "write",      "scheduler", "compare"};
  for (const Parameter& parameter : parameters) {
    if (!names.insert(parameter.name).second)
      throw UsageError(
          fmt::format("{} cannot name a parameter '{}', which is taken", job.about().name, parameter.name));
  }
  return parameters;
}

const Parameter& find_parameter(const Parameters& parameters, const std::string& name,
                                const std::string& job) {
  const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
  if (parameter != parameters.end()) return *parameter;
  std::vector<std::string> known;
  for (const Parameter& other : parameters) known.push_back(other.name);
  throw UsageError(
      fmt::format("{} has no option '{}'; the nearest is '{}'", job, name, io::nearest_name(name, known)));
}

const Parameter* find_parameter(std::span<const Parameter> parameters, Parameter::Trait trait) {
  const auto found = std::ranges::find_if(parameters, [&](const Parameter& one) { return one.has(trait); });
  return found == parameters.end() ? nullptr : &*found;
}

std::vector<Path> named_inputs(const Parameters& parameters) {
  std::vector<Path> inputs;
  for (const Parameter& parameter : parameters) {
    if (parameter.has(Parameter::path) && !parameter.has(Parameter::output))
      std::ranges::copy(parameter.words(), std::back_inserter(inputs));
  }
  return inputs;
}

std::pair<std::unique_ptr<Job>, RunOptions> JobRequest::prepare() const {
  std::unique_ptr<Job> made = make();
  RunOptions options{.config = config};
  const Parameters parameters = all_parameters(*made, options);
  if (!config.empty()) {
    read_settings(config, parameters);
    try {
      std::ignore = options.engine_options();
    } catch (const UsageError& error) {
      throw io::file_error(config, error.what());
    }
  }
  for (const auto& [name, words] : given) find_parameter(parameters, name, job).assign(words);

  // To ask for the host alone overrides the file's pins too.
  const auto is_given = [&](const char* name, const char* word) {
    return given.contains(name) && given.at(name) == std::vector<std::string>{word};
  };
  if (!given.contains("pin") && (is_given("device", "none") || is_given("placement", "host")))
    options.pins.clear();
  return {std::move(made), std::move(options)};
}

void JobRequest::default_out(const std::vector<std::string>& words) {
  const Parameters parameters = make()->parameters();
  if (const Parameter* out = find_parameter(parameters, Parameter::main_output))
    given.try_emplace(out->name, words);
}

void JobRequest::run(JobListener& listener) const {
  const auto [made, options] = prepare();
  execute(*made, options, listener);
}

}  // namespace marey::jobs
