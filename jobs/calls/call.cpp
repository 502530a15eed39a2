#include "jobs/calls/call.hpp"

#include <fmt/core.h>

#include "io/tensor_source.hpp"
#include "jobs/calls/routine.hpp"
#include "jobs/job_request.hpp"

namespace marey {

bool takes(const Job& job, CallKind kind, const Parameter& parameter) {
  if (kind == CallKind::to_files || dynamic_cast<const RoutineJob*>(&job) == nullptr) return true;
  const bool picks_frames =
      parameter.role == Parameter::Role::operand || parameter.name == "frames" || parameter.name == "live";
  return !parameter.is_output && !(kind == CallKind::processor && picks_frames);
}

std::pair<std::unique_ptr<Job>, RunOptions> prepare_call(const std::string& job, const JobOptions& options,
                                                         CallKind kind) {
  JobRequest request{find_job(job), options.words};
  if (const auto config = request.given.extract("config"))
    bound("config", request.config, "").assign(config.mapped());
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
  for (const Parameter& parameter : all_parameters(*made, shared)) {
    const std::string& name = parameter.name;
    const bool is_given = request.given.contains(name) && !request.given[name].empty();
    if (options.tensors.contains(name) && (!parameter.is_path || parameter.is_output))
      throw UsageError(name + " cannot be an array");
    if (!takes(*made, kind, parameter)) {
      if (!is_given) continue;
      throw UsageError(fmt::format("{} takes '{}' only when it {} files", job, name,
                                   parameter.is_output ? "writes" : "reads"));
    }
    if (!is_given && parameter.is_required() && (kind == CallKind::to_files || !parameter.is_output))
      throw UsageError(fmt::format("{} needs '{}': {}", job, name, parameter.help));
  }
  shared.tensors = std::move(tensors);
  shared.delivers = kind != CallKind::to_files;
  return prepared;
}

void Mailbox::keep(const Reader& reader, const std::string& text) {
  const std::lock_guard lock(mutex_);
  if (reader) letters_.emplace_back(&reader, text);
}

void Mailbox::pass_on() {
  std::unique_lock lock(mutex_);
  const auto letters = std::exchange(letters_, {});
  lock.unlock();
  for (const auto& [reader, text] : letters) (*reader)(text);
}

}  // namespace marey
