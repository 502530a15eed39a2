#include "jobs/calls/call.hpp"

#include <fmt/format.h>

#include "io/tensor_source.hpp"
#include "jobs/request.hpp"

namespace marey::jobs {

bool takes(const Job::About& job, CallKind kind, const Parameter& parameter) {
  if (kind == CallKind::to_files || job.handed_images.size() == 0) return true;
  if (parameter.has(Parameter::output)) return parameter.has(Parameter::diagnostic);
  return kind == CallKind::stream ||
         !(parameter.role == Parameter::Role::operand || parameter.has(Parameter::picks_frames));
}

std::pair<std::unique_ptr<Job>, RunOptions> prepare_call(const std::string& job, const JobOptions& options,
                                                         CallKind kind) {
  JobRequest request{job, options.words};
  if (const auto config = request.given.extract("config"))
    option::plain("config", request.config, "").assign(config.mapped());
  std::map<std::string, Tensor> tensors;
  for (const auto& [name, list] : options.tensors) {
    if (options.words.contains(name)) throw UsageError(name + " is given both in memory and as files");
    for (std::size_t i = 0; i < list.size(); ++i) {
      const std::string label = list.size() == 1 ? name : fmt::format("{} {}", name, i);
      tensors[request.given[name].emplace_back(io::tensor_name(label))] = list[i];
    }
  }

  auto prepared = request.prepare();
  auto& [made, shared] = prepared;
  const Job::About about = made->about();
  for (const Parameter& parameter : all_parameters(*made, shared)) {
    const std::string& name = parameter.name;
    const bool is_given = request.given.contains(name) && !request.given[name].empty();
    if (options.tensors.contains(name) &&
        (!parameter.has(Parameter::path) || parameter.has(Parameter::output)))
      throw UsageError(name + " cannot be an array");
    if (!takes(about, kind, parameter)) {
      if (!is_given) continue;
      throw UsageError(fmt::format("{} takes '{}' only when it {} files", job, name,
                                   parameter.has(Parameter::output) ? "writes" : "reads"));
    }
    if (!is_given && parameter.is_required() &&
        (kind == CallKind::to_files || !parameter.has(Parameter::output)))
      throw UsageError(fmt::format("{} needs '{}': {}", job, name, parameter.help));
  }
  shared.tensors = std::move(tensors);
  shared.destination = kind == CallKind::to_files ? Destination::files : Destination::memory;
  return prepared;
}

void MessageQueue::keep(const Callback& callback, const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (callback) messages_.emplace_back(&callback, text);
}

void MessageQueue::pass_on() {
  std::unique_lock lock(mutex_);
  const auto messages = std::exchange(messages_, {});
  lock.unlock();
  for (const auto& [callback, text] : messages) (*callback)(text);
}

}  // namespace marey::jobs
