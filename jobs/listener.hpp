#pragma once

#include "marey/engine.hpp"
#include "marey/jobs.hpp"

namespace marey::jobs {

/// How a running job reaches its user. The library itself never prints.
class JobListener {
 public:
  virtual ~JobListener() = default;
  /// Any thread may call this, `warn` and `wants_stop`.
  virtual void note(const std::string& /*text*/) {}
  /// Something failed or is in doubt, and the job goes on.
  virtual void warn(const std::string& /*text*/) {}
  /// `description` says what the job runs on.
  virtual void started(const Engine& /*engine*/, const std::string& description) { note(description); }
  /// Kernels are being compiled, which takes a while. Any thread may call this.
  virtual void building(const std::string& text) { note(text); }

  /// Gets the spans of all work, unless it is null.
  [[nodiscard]] virtual std::shared_ptr<Observer> observer() const { return nullptr; }
  /// One of the job's pipelines, before its first frame. The main one has no name.
  virtual void compiled(const std::string& /*name*/, Pipeline& /*pipeline*/) {}
  /// For a job whose result is text.
  virtual void say(const std::string& /*lines*/) {}
  virtual void receive(JobResult&& /*result*/) {}
  /// A figure of the report.
  virtual void figure(const std::string& /*name*/, double /*value*/) {}
  virtual void progress(std::int64_t /*done*/, std::optional<std::int64_t> /*total*/) {}
  [[nodiscard]] virtual bool wants_stop() const { return false; }
};

}  // namespace marey::jobs
