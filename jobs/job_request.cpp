#include "jobs/job_request.hpp"

namespace marey {

Parameters all_parameters(Job& job, RunOptions& options) {
  Parameters parameters = job.parameters();
  std::ranges::move(options.parameters(), std::back_inserter(parameters));
  return parameters;
}

std::vector<Path> named_inputs(const Parameters& parameters) {
  std::vector<Path> inputs;
  for (const Parameter& parameter : parameters) {
    if (parameter.is_path && !parameter.is_output)
      std::ranges::copy(parameter.words(), std::back_inserter(inputs));
  }
  return inputs;
}

std::pair<std::unique_ptr<Job>, RunOptions> JobRequest::prepare() const {
  std::unique_ptr<Job> job = make();
  RunOptions options{.config = config};
  const Parameters parameters = all_parameters(*job, options);
  if (!config.empty()) read_settings(config, parameters);
  for (const auto& [name, words] : given) find_parameter(parameters, name, job->about().name).assign(words);
  return {std::move(job), std::move(options)};
}

void JobRequest::run(JobListener& listener) const {
  const auto [job, options] = prepare();
  JobRun::execute(*job, options, listener);
}

}  // namespace marey
