#include "engine/jobs/job_request.hpp"

#include <fmt/format.h>

namespace marey {

std::pair<std::unique_ptr<Job>, RunOptions> JobRequest::prepare() const {
  std::unique_ptr<Job> job = make();
  RunOptions options{.config = config};
  Parameters parameters = job->parameters();
  std::ranges::move(options.parameters(), std::back_inserter(parameters));
  if (!config.empty()) read_settings(config, parameters);
  for (const auto& [name, words] : given) {
    const auto parameter = std::ranges::find(parameters, name, &Parameter::name);
    if (parameter == parameters.end())
      throw UsageError(fmt::format("{} has no option '{}'", job->about().name, name));
    parameter->assign(words);
  }
  return {std::move(job), std::move(options)};
}

void JobRequest::run(JobListener& listener) const {
  const auto [job, options] = prepare();
  JobRun::execute(*job, options, listener);
}

}  // namespace marey
