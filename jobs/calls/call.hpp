// What the three ways to call a job share.
#pragma once

#include <mutex>

#include "jobs/request.hpp"

namespace marey::jobs {

enum class CallKind { to_files, stream, processor };

/// Whether a call of that kind has a use for one of the job's parameters.
bool takes(const Job::About& job, CallKind kind, const Parameter& parameter);

/// Throws a UsageError for an option that is wrong, missing or of no use in such a call.
std::pair<std::unique_ptr<Job>, RunOptions> prepare_call(const std::string& job, const JobOptions& options,
                                                         CallKind kind);

/// Keeps notes and warnings from any thread, until the caller's thread passes them on.
class MessageQueue : public JobListener {
 public:
  explicit MessageQueue(const JobOptions& options) : note_(options.note), warn_(options.warn) {}

  void note(const std::string& text) override { keep(note_, text); }
  void warn(const std::string& text) override { keep(warn_, text); }

  void pass_on();

 private:
  using Callback = std::function<void(const std::string&)>;

  void keep(const Callback& callback, const std::string& text);

  Callback note_, warn_;
  std::mutex mutex_;
  std::vector<std::pair<const Callback*, std::string>> messages_;
};

}  // namespace marey::jobs
