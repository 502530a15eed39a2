// What the three ways to call a job share.
#pragma once

#include <mutex>

#include "jobs/job_run.hpp"

namespace marey {

enum class CallKind { to_files, stream, processor };

/// Whether a call of that kind has a use for one of the job's parameters.
bool takes(const Job& job, CallKind kind, const Parameter& parameter);

/// Throws a UsageError for an option that is wrong, missing or of no use in such a call.
std::pair<std::unique_ptr<Job>, RunOptions> prepare_call(const std::string& job, const JobOptions& options,
                                                         CallKind kind);

/// Keeps notes and warnings from any thread for the caller's.
class Mailbox : public JobListener {
 public:
  explicit Mailbox(const JobOptions& options) : note_(options.note), warn_(options.warn) {}

  void note(const std::string& text) override { keep(note_, text); }
  void warn(const std::string& text) override { keep(warn_, text); }
  void pass_on();

 private:
  using Reader = std::function<void(const std::string&)>;
  void keep(const Reader& reader, const std::string& text);

  Reader note_, warn_;
  std::mutex mutex_;
  std::vector<std::pair<const Reader*, std::string>> letters_;
};

}  // namespace marey
